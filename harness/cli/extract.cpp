#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/outside/game_files.hpp"
#include "harness/run/notes.hpp"
#include "harness/run/save.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

Outcome extract(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    refuse_faults(invocation, "extract simulates nothing");
    const Path out = output_path(arguments, ".toml", "REPLAY");
    const Replay replay = Replay(*arguments.text("REPLAY")).sound_part();
    const bool is_game = !game_of(replay.header()).empty();
    const Scenario scenario = is_game ? game_scenario_of(replay) : Source(replay, *invocation.systems).whole_scenario();
    const Origin& origin = scenario.origin;

    std::string comment = fmt::format("Extracted from a replay of {}.", toml_string(scenario.name));
    if (!replay.complete()) comment += fmt::format("\nWarning: {}.", incomplete_notice(replay));
    comment += notes_as_comment(replay);
    std::vector<std::string> files;
    for (const Path& file : is_game ? save_game_scenario(scenario, out, comment)
                                    : save_scenario(scenario, *invocation.systems, out, comment)) {
        invocation.console.say(files.emplace_back(file.string()));
    }
    for (const std::string& warning : scenario.warnings) invocation.console.warn(warning, origin);
    if (!replay.complete()) {
        const bool has_crash = scenario.ticks > replay.last_tick();
        invocation.console.warn(fmt::format("{}; the scenario ends with {}", incomplete_notice(replay),
                                            has_crash ? "the tick that never finished" : "that tick"),
                                origin);
    }
    if (const auto moved = moved_rules(replay, *invocation.systems); !moved.empty()) {
        invocation.console.warn(
            fmt::format("the rules have moved ({}), so the scenario may give other hashes", join(moved)), origin);
    }
    return {Json::object({{"path", out.string()},
                          {"files", files},
                          {"ticks", scenario.ticks},
                          {"inputs", scenario.inputs.size()},
                          {"complete", replay.complete()}})};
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
