#include "harness/cli/lockstep_outcome.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"

namespace retick {
namespace {

void tell_of_drops_and_losses(const Console& console, const LockstepStatus& status, Json& json) {
    Json dropped = Json::list();
    for (const Drop& drop : status.dropped) {
        console.warn(fmt::format("peer {} was dropped after tick {}, as it {}", drop.peer, drop.tick, drop.reason));
        dropped.append(Json::object({{"peer", drop.peer}, {"tick", drop.tick}, {"reason", drop.reason}}));
    }
    std::int64_t total = 0;
    Json by_peer = Json::list();
    for (const auto& [peer, count] : status.inputs_lost) {
        console.warn(fmt::format("{} of peer {}'s inputs {} lost: given, and never applied", count, peer,
                                 count == 1 ? "was" : "were"));
        by_peer.append(Json::object({{"peer", peer}, {"inputs", count}}));
        total += count;
    }
    json.set("dropped", dropped);
    json.set("inputs_lost", total);
    json.set("inputs_lost_by_peer", by_peer);
}

/// Returns whether none failed.
bool tell_of_hosts_expectations(const Console& console, Lockstep& host, Json& json) {
    const Expectations& expectations = *host.expectations();
    for (const auto& failure : expectations.failures()) {
        console.fail(
            fmt::format("{} {}", console.painted("FAIL", Console::Colour::red), expectations.describe(failure)));
    }
    const std::int64_t skipped = host.expectations_skipped();
    if (skipped > 0) {
        console.warn(
            fmt::format("skipped {} of the scenario's expectations, which reach past its end here or past the "
                        "first input that is not its own",
                        skipped));
    }
    json.set("failed_expectations", expectations.failures_json());
    json.set("skipped_expectations", skipped);
    return expectations.failures().empty();
}

void tell_of_peers_desync(const Console& console, const std::string& name, const LockstepStatus& status, Json& json) {
    const Disagreement& desync = status.desync;
    const std::string replay = status.desync_replay.string();
    console.fail(fmt::format("{} {}  {}\n     replay  {}\n     cells   give it and another peer's to {} diff",
                             console.painted("FAIL", Console::Colour::red), name, describe(desync), replay,
                             program_word()));
    json.set("ticks", desync.tick);
    json.set(
        "desync",
        Json::object({{"tick", desync.tick}, {"fields", desync.fields}, {"peers", desync.peers}, {"replay", replay}}));
}

}  // namespace

Outcome lockstep_outcome(const Console& console, Lockstep& lockstep) {
    const LockstepStatus& status = lockstep.status();
    if (status.phase == LockstepStatus::Phase::failed) {
        Json json = Json::object({{"error", error_json(status.problem.message, {})}});
        tell_of_drops_and_losses(console, status, json);
        std::fputs(fmt::format("error: {}\n", status.problem.message).c_str(), stderr);
        return {json, status.problem.exit_code};
    }
    Session& session = *lockstep.session();
    const std::string& name = session.source().scenario().name;
    Json json = Json::object(
        {{"name", name},
         {"peer", status.peer},
         {"first_tick", session.source().first_tick()},
         {"ticks", status.agreed_tick},
         {"final_hash", Json()},
         {"desync", Json()},
         {"traffic", Json::object({{"bytes_sent", status.bytes_sent}, {"bytes_received", status.bytes_received}})}});
    tell_of_drops_and_losses(console, status, json);
    const bool is_as_expected =
        lockstep.expectations() == nullptr || tell_of_hosts_expectations(console, lockstep, json);
    if (status.phase == LockstepStatus::Phase::desynced) {
        tell_of_peers_desync(console, name, status, json);
        return {json, ExitCode::failure};
    }
    const std::string hash = hex(session.simulation().hash().sums().hash);
    console.say(fmt::format("{}  tick {}, hash {}, as peer {}", name, status.agreed_tick, hash, status.peer));
    json.set("final_hash", hash);
    return {json, is_as_expected ? ExitCode::success : ExitCode::failure};
}

}  // namespace retick
