#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/engine/state/state.hpp"

namespace retick {

class History;

/// An immutable copy of a state. Snapshots of one state share the chunks that did not change between them, so they
/// are cheap to keep and to copy. One may outlive its state, and be handed to another thread.
class Snapshot {
public:
    /// The tick at which it was taken.
    std::int64_t tick() const { return tick_; }

private:
    friend class Snapshots;
    struct Hold;

    std::int64_t tick_ = 0;
    std::shared_ptr<const Hold> hold_;
};

/// Takes and restores the snapshots of one state, each at the cost of what changed.
class Snapshots {
public:
    /// The state outlives this, and gains no more fields.
    explicit Snapshots(State& state);

    Snapshot take(std::int64_t tick);
    /// The snapshot may come from another state with the same fields.
    void restore(const Snapshot& snapshot);

    /// How many bytes have been copied so far.
    std::uint64_t bytes_copied() const { return bytes_copied_; }

private:
    State* state_;
    std::shared_ptr<History> history_;
    /// Where the history stands in each field.
    std::vector<Cursor> recorded_;
    /// The snapshot that was last taken or restored, and where each field stood then.
    Snapshot base_;
    std::vector<Cursor> at_base_;
    std::vector<ChunkId> changed_;
    std::uint64_t bytes_copied_ = 0;
};

}  // namespace retick
