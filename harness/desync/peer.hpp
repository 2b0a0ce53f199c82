#pragma once

#include <optional>
#include <string>

#include "harness/desync/protocol.hpp"
#include "harness/desync/variation.hpp"
#include "harness/subject/frozen_state.hpp"

namespace retick {

/// The other side of a hunt. It runs what it is sent, checks each turn against the driver's hashes, and keeps the
/// state at which they part. It never has to run a tick twice, so its bug need not be one that repeats.
class Peer final : private Observer {
public:
    Peer(const SystemList& systems, SessionOptions options, std::string device = {});

    /// A request that it cannot serve gets a refusal.
    Bytes answer(ByteSpan request);

private:
    Bytes serve(OpenRequest request);
    Bytes serve(const RunRequest& request);
    Bytes serve(const BoxesRequest& request) const;
    Bytes serve(const ChunksRequest& request) const;
    Bytes serve(const ValuesRequest& request) const;

    /// False when it ends with another hash than the driver's.
    bool run_tick(std::span<const std::uint64_t> expected);
    void before_turn(std::size_t system) override;
    void after_turn(std::size_t system) override;
    const FrozenState& parted_state(std::size_t field) const;

    const SystemList* systems_;
    SessionOptions options_;
    std::string device_;
    std::optional<ModeRun> variation_;
    std::optional<Source> source_;
    std::unique_ptr<Session> session_;
    std::size_t driver_turns_ = 0;
    /// How many of a tick's first turns are of the same systems on both sides.
    std::size_t common_turns_ = 0;

    std::span<const std::uint64_t> expected_;
    /// The turn since which this tick has differed, and the state after it.
    std::optional<std::size_t> differs_since_;
    Snapshot differing_;
    std::optional<FrozenState> parted_;
};

/// Answers the requests on standard input until it ends. From then on standard output goes to standard error.
void serve_standard_streams(Peer& peer);

}  // namespace retick
