#include "harness/desync/synctest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace retick {
namespace {

/// A quarter, half and three quarters of the way, but never past a fault, which must still fire.
std::set<std::int64_t> ticks_to_join_at(const Scenario& scenario, std::span<const Fault> faults) {
    constexpr int parts = 4;
    const std::int64_t first = scenario.first_tick();
    std::int64_t latest = scenario.ticks;
    for (const Fault& fault : faults) latest = std::min(latest, std::max(first, fault.tick() - 1));
    std::set<std::int64_t> ticks;
    for (int part = 1; part < parts; ++part) {
        ticks.insert(std::min(latest, first + (scenario.ticks - first) * part / parts));
    }
    return ticks;
}

std::optional<Desync> first_desync(Reference& plain, const Mode& mode, const SynctestOptions& options) {
    const auto run = [&](std::optional<Start> join) {
        ProcessChannel channel(fmt::format("exec env {} {}{}", mode.environment, own_program(), options.peer_options),
                               options.patience_s);
        return hunt(plain, channel, {.mode = std::string(mode.name), .join = std::move(join)}).desync;
    };
    if (mode.kind != Mode::Kind::late_join) return run(std::nullopt);
    for (const std::int64_t tick : ticks_to_join_at(plain.scenario(), options.faults)) {
        const std::shared_ptr<const FrozenState> frozen = plain.revisit({tick});
        if (auto desync = run(Start{tick, {frozen, &frozen->state()}})) {
            desync->notes.push_back(fmt::format("it joined with the state of tick {}", tick));
            return desync;
        }
    }
    return std::nullopt;
}

}  // namespace

Details ModeResult::details() const {
    Details all = desync ? details_of(*desync, "plain", fmt::format("with {}", mode->name)) : Details();
    all.emplace_back("suspect", mode->suspect);
    return all;
}

ModeResult test_mode(Reference& plain, const Mode& mode, const SynctestOptions& options) {
    // Every mode needs all of it, and it cannot go on once it has gone back.
    while (!plain.finished()) plain.extend();
    ModeResult result{&mode};
    try {
        result.desync = first_desync(plain, mode, options);
    } catch (const PeerLost& lost) {
        if (lost.cause() == PeerLost::Cause::foreign) throw;
        result.loss = {lost.cause() == PeerLost::Cause::hung ? "timeout" : "crash", lost.what()};
    }
    // A state that arrives different has had no turn, so its owner is all that can be named.
    if (result.desync && result.desync->system.empty() && !result.desync->fields.empty()) {
        result.desync->system = plain.simulation().state().find(result.desync->fields[0].field)->info().owner;
    }
    return result;
}

}  // namespace retick
