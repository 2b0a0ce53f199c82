#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "sim/engine/schedule/setup.hpp"
#include "sim/engine/schedule/workers.hpp"
#include "sim/engine/state/state.hpp"

namespace retick {

/// The chunks that have work under one rule. It is a pure cache: a new one asks about every chunk and comes to the
/// same answer.
class AwakeSet {
public:
    AwakeSet(const State& state, const SleepRule& rule);

    /// Asks again wherever a watched field changed within reach, and returns the chunks in order.
    std::span<const ChunkId> update(const std::function<bool(ChunkId)>& has_work, Workers& workers);
    /// Every chunk, for when sleep is off.
    std::span<const ChunkId> all();
    /// What `update` last returned.
    std::span<const ChunkId> latest() const { return awake_; }
    const Layout& layout() const { return layout_; }

private:
    struct Watch {
        const Field* field = nullptr;
        Cursor cursor;
    };

    void collect_dirty();
    void mark_dirty_near(const Layout& source, ChunkId chunk);
    void mark_dirty(const Box& cells);

    /// Of the sleeping grid, with one layer if it is 2D.
    Layout layout_;
    int reach_;
    std::vector<Watch> watches_;
    bool started_ = false;
    std::vector<ChunkId> awake_;
    std::vector<ChunkId> all_;
    /// The chunks to ask about, as a list and as a flag for each chunk.
    std::vector<ChunkId> dirty_;
    std::vector<std::uint8_t> dirty_flags_;
    std::vector<ChunkId> changed_;
};

}  // namespace retick
