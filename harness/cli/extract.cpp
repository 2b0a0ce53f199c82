#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/scenario/save.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

Outcome extract(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    refuse_faults(invocation, "extract simulates nothing");
    const Path out = output_path(arguments, ".toml", "REPLAY");
    const Source source(Replay(*arguments.text("REPLAY")), *invocation.systems);
    const Replay& replay = *source.replay();
    const Origin& origin = source.scenario().origin;

    std::string comment = fmt::format("Extracted from a replay of {}.", toml_string(source.scenario().name));
    for (const Note& note : replay.survey().notes)
        comment += fmt::format("\nTick {}: {}", note.tick, toml_string(note.text));
    const Scenario scenario = source.whole_scenario();
    std::vector<std::string> files;
    for (const Path& file : save_scenario(scenario, source.systems(), out, comment)) {
        invocation.console.say(files.emplace_back(file.string()));
    }
    if (source.last_tick() > replay.last_tick()) {
        invocation.console.warn(incomplete_notice(replay) + "; the scenario ends with the tick that never finished",
                                origin);
    }
    if (const auto moved = moved_rules(replay, source.systems()); !moved.empty()) {
        invocation.console.warn(
            fmt::format("the rules have moved ({}), so the scenario may give other hashes", join(moved)), origin);
    }
    return {Json::object(
        {{"path", out.string()}, {"files", files}, {"ticks", scenario.ticks}, {"inputs", scenario.inputs.size()}})};
}

}  // namespace

CliCommand extract_command() {
    return {
        .name = "extract",
        .about = "Write a replay as a scenario that can be edited and checked",
        .options = {replay_option,
                    {"--out", "FILE.toml", "The scenario. Its models go into data/ beside it",
                     CliOption::Count::required}},
        .examples = "  retick extract bug.rtk --out scenarios/bug-1234.toml",
        .run = extract,
    };
}

}  // namespace retick
