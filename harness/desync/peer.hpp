#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "harness/desync/modes.hpp"
#include "harness/desync/protocol.hpp"
#include "harness/subject/factory.hpp"

namespace retick {

/// The other side of a hunt. It runs what it is sent, checks each turn against the driver's hashes, and keeps the
/// state at which they part. It never has to run a tick twice, so its bug need not be one that repeats.
class Peer {
public:
    /// The factory outlives this. `on_agreement` is called once the last tick has agreed, and may throw to refuse.
    explicit Peer(const SubjectFactory& factory, std::function<void()> on_agreement = {})
        : factory_(&factory), on_agreement_(std::move(on_agreement)) {}

    /// A request that it cannot serve gets a refusal.
    Bytes answer(ByteSpan request);

private:
    Bytes serve(OpenRequest request);
    Bytes serve(const RunRequest& request);
    Bytes serve(const BoxesRequest& request) const;
    Bytes serve(const ChunksRequest& request) const;
    Bytes serve(const ValuesRequest& request) const;
    Bytes serve(const DocumentRequest& request) const;
    Bytes serve(const StatesRequest& request);
    Bytes serve(const WritesRequest& request);
    Bytes serve(const LineRequest& request) const;
    Bytes serve(const MarksRequest& request);
    Bytes serve(const MarkStateRequest& request) const;

    void require_a_next_tick() const;
    /// What the mode has the harness do between ticks.
    void prepare_tick();
    /// Runs a tick. Where it ends with another hash than the driver's, this keeps its state and fills in the reply.
    void check_tick(std::span<const std::uint64_t> expected, RunReply& reply);
    const FrozenState& parted_state(std::size_t field) const;

    const SubjectFactory* factory_;
    std::function<void()> on_agreement_;
    const Mode* mode_ = nullptr;
    std::unique_ptr<Subject> subject_;
    std::unique_ptr<WriteWatcher> watcher_;
    std::size_t driver_turns_ = 0;
    /// How many of a tick's first turns are of the same systems on both sides.
    std::size_t common_turns_ = 0;
    /// The tick before which it next rolls back.
    std::int64_t next_rollback_ = 0;
    std::int64_t rollbacks_ = 0;
    std::shared_ptr<const FrozenState> parted_;
    std::vector<Mark> marks_;
};

/// Answers the requests on standard input until it ends. From then on standard output goes to standard error.
void serve_standard_streams(Peer& peer);

}  // namespace retick
