#include "harness/run/keyframes.hpp"

#include <fmt/core.h>

#include "sim/engine/data/text.hpp"

namespace retick {

RulesVersions versions_of(const Replay& replay) {
    RulesVersions versions;
    for (const RulesVersion& rules : replay.header().rules) versions.emplace(rules.system, rules.version);
    return versions;
}

bool loads_as_stored(const Replay& replay, const Simulation& simulation, const SystemList& systems) {
    return loads_as_stored(simulation, systems, replay.header().fields, versions_of(replay));
}

LoadReport load_keyframe(const Replay& replay, const Keyframe& keyframe, Simulation& simulation,
                         const SystemList& systems) {
    if (loads_as_stored(replay, simulation, systems)) {
        replay.load(keyframe, simulation.state());
        simulation.set_tick(keyframe.tick);
        return {};
    }
    const State stored = replay.state_of(keyframe);
    try {
        return load_state(simulation, systems, stored, versions_of(replay), keyframe.tick);
    } catch (const InputError& error) {
        throw InputError(error.what(), Origin(replay.path().string()));
    }
}

std::vector<std::string> warnings_of(const LoadReport& report) {
    std::vector<std::string> warnings = report.notices;
    std::vector<std::string> lost;
    for (const Loss& loss : report.losses) lost.push_back(loss.what);
    if (!lost.empty()) {
        warnings.push_back(fmt::format("today's systems have no place for {}, which is left out", join(lost)));
    }
    return warnings;
}

void require_whole(const LoadReport& report, const Replay& replay, const Simulation& simulation) {
    for (const Loss& loss : report.losses) {
        if (!simulation.view().is_on(loss.owner)) continue;
        throw InputError(fmt::format("going on from this replay would lose {}; the system {} needs a migration that "
                                     "says what becomes of it",
                                     loss.what, loss.owner),
                         Origin(replay.path().string()));
    }
}

}  // namespace retick
