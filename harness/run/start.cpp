#include "harness/run/start.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/io/self.hpp"
#include "harness/replay/state_codec.hpp"
#include "harness/run/session.hpp"
#include "harness/scenario/data_names.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

Start start_from(const Source& source, const Value& tick, std::vector<std::string>& warnings) {
    // One thread, because a process that has loaded a scenario may go on to fork.
    Session session(source, {.run = {.threads = 1}});
    session.seek(tick.integer());
    const std::int64_t keyframe = source.replay()->keyframe_for(tick.integer()).tick;
    if (keyframe != tick.integer() && !session.matches_recording()) {
        tick.refuse(
            fmt::format("start: this build does not arrive at the recorded state of tick {}; start from the "
                        "keyframe at tick {}, or from a copy made by `{} rebase`",
                        tick.integer(), keyframe, program_word()));
    }
    require_whole(session.load_report(), *source.replay(), session.simulation());
    std::ranges::move(warnings_of(session.load_report()), std::back_inserter(warnings));
    return {tick.integer(), clone_state(session.simulation().state())};
}

void inherit(Value& document, const Scenario& recorded, const SystemList& systems) {
    for (const char* key : {"world", "build"}) {
        if (document.has(key)) document[key].refuse(fmt::format("start takes the place of {0}; remove {0}", key));
    }
    Value inherited = Value::table({{"seed", recorded.config.seed},
                                    {"systems", recorded.config.systems},
                                    {"world", recorded.config.world},
                                    {"data", recorded.config.data}});
    for (const Value& name : (document.has("systems") ? document["systems"] : recorded.config.systems).items()) {
        const std::string system = lower_case(name.text());
        if (std::ranges::count(recorded.config.systems.items(), Value(system)) == 0) {
            name.refuse(
                fmt::format("the replay has no state for a system {}; remove it from systems", name.to_string()));
        }
        inherited.set(system, recorded.config.settings[system]);
    }
    for (const SystemType& type : systems) {
        if (type.info.always_on) inherited.set(type.info.name, recorded.config.settings[type.info.name]);
    }
    document.set("data", spelt_to_lay_over(recorded.config.data, document["data"], systems));
    inherited.merge(document);
    document = std::move(inherited);
}

}  // namespace

void refuse_what_comes_before(const Scenario& scenario, const Value& ticks) {
    const std::int64_t first = scenario.first_tick();
    const auto require = [&](bool holds, std::string_view what, const Origin& origin) {
        if (holds) return;
        throw InputError(fmt::format("{} comes before the start; ticks keep the replay's numbers, so this scenario "
                                     "begins with the state after tick {}",
                                     what, first),
                         origin);
    };
    require(scenario.ticks >= first, "the last tick", ticks.origin());
    for (const Input& input : scenario.inputs) require(input.tick > first, "this input", input.command.origin());
    for (const Expectation& expectation : scenario.expectations) {
        require(expectation.ticks.first >= first, "this expectation", expectation.origin);
    }
    for (const Frame& frame : scenario.frames) {
        require(frame.ticks.empty() || frame.ticks.front() >= first, "a frame of " + frame.name, scenario.origin);
    }
}

Scenario parse_started_scenario(Value document, const Path& file, const Value& tick, const std::string& default_name,
                                const SystemList& systems) {
    const Source source(Replay(file), systems);
    inherit(document, source.scenario(), systems);
    Scenario scenario = parse_scenario(document, default_name, system_names(systems));
    scenario.config.assets = source.scenario().config.assets;
    scenario.start = start_from(source, tick, scenario.warnings);
    refuse_what_comes_before(scenario, document["ticks"]);
    return scenario;
}

}  // namespace retick
