#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/io/quoting.hpp"
#include "harness/replay/state_codec.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// Of a long list, this many from each end are shown to people.
constexpr std::size_t shown_at_each_end = 5;

std::vector<std::string> abridged(std::vector<std::string> items, bool all) {
    if (all || items.size() <= 2 * shown_at_each_end + 1) return items;
    items.erase(items.begin() + shown_at_each_end + 1, items.end() - shown_at_each_end);
    items[shown_at_each_end] = "...";
    return items;
}

std::string size_text(std::uint64_t bytes) {
    const auto size = static_cast<double>(bytes);
    return size < 1e6 ? fmt::format("{:.1f} kB", size / 1e3) : fmt::format("{:.1f} MB", size / 1e6);
}

/// Text from the file, without anything that a terminal would act on.
std::string plain(std::string_view text) {
    const std::string quoted = toml_string(text);
    return quoted.substr(1, quoted.size() - 2);
}

void print_summary(const Invocation& invocation, const Replay& replay, const Survey& survey) {
    const ReplayHeader& header = replay.header();
    const auto line = [&](std::string_view label, const std::string& text) {
        invocation.console.say(fmt::format("{:<11}{}", label, text));
    };
    const std::string game = game_of(header);
    if (!game.empty()) forget_tick_rate();
    line("scenario",
         fmt::format("{}, seed {}, {}", header.scenario["name"].to_string(), header.scenario["seed"].to_string(),
                     game.empty() ? header.scenario["world"]["size"].to_string() + " voxels"
                                  : "of the game " + toml_string(game)));
    line("ticks", replay.has_ticks()
                      ? fmt::format("from tick {} to {}", replay.first_tick(), tick_and_time(replay.last_tick()))
                      : "none");
    line("complete", replay.complete()
                         ? "yes"
                         : fmt::format("no; it is incomplete, and tick {} never finished", replay.last_tick() + 1));
    line("build", header.build.has("description") ? plain(header.build["description"].text()) : "unknown");
    std::vector<std::string> rules;
    for (const RulesVersion& each : header.rules) rules.push_back(fmt::format("{} {}", each.system, each.version));
    line("rules", plain(join(rules)));
    const std::vector<std::string> moved = moved_rules(replay, *invocation.systems);
    if (!moved.empty()) line("moved", plain(join(moved)));
    line("file", fmt::format("format {}, {}: hashes {}, keyframes {}, imports {}", replay.format_version(),
                             size_text(replay.file_bytes()), size_text(survey.hash_bytes),
                             size_text(survey.keyframe_bytes), size_text(survey.asset_bytes)));
    std::vector<std::string> keyframes;
    for (const std::int64_t tick : survey.keyframes) keyframes.push_back(std::to_string(tick));
    line("keyframes",
         fmt::format("{}: {}", keyframes.size(), join(abridged(keyframes, invocation.arguments.has("--all")))));
}

void print_lists(const Invocation& invocation, const Replay& replay, const Survey& survey,
                 std::span<const Input> inputs) {
    const Console& console = invocation.console;
    std::vector<std::string> lines;
    for (const Input& input : inputs) {
        lines.push_back(fmt::format("tick {:<7} peer {}  {}{}", input.tick, input.peer, input.command.to_string(),
                                    input.tick > replay.last_tick() ? "  (never finished)" : ""));
    }
    console.say(fmt::format("{:<11}{}", "inputs", survey.inputs));
    for (const std::string& line : abridged(lines, invocation.arguments.has("--all"))) console.say("  " + line);
    console.say(fmt::format("{:<11}{}", "notes", survey.notes.size()));
    for (const Note& note : survey.notes) {
        console.say(fmt::format("  tick {:<7} {}{}", note.tick, note.author.empty() ? "" : plain(note.author) + ": ",
                                toml_string(note.text)));
    }
}

Json info_json(const Invocation& invocation, const Replay& replay, const Survey& survey,
               std::span<const Input> inputs) {
    const ReplayHeader& header = replay.header();
    Json systems = Json::list();
    for (const RulesVersion& rules : header.rules) {
        systems.append(Json::object({{"name", rules.system}, {"rules_version", rules.version}}));
    }
    Json input_list = Json::list();
    for (const Input& input : inputs) {
        input_list.append(Json::object(
            {{"tick", input.tick}, {"peer", input.peer}, {"sequence", input.sequence}, {"command", input.command}}));
    }
    Json notes = Json::list();
    for (const Note& note : survey.notes) {
        notes.append(Json::object({{"tick", note.tick}, {"text", note.text}, {"author", note.author}}));
    }
    const bool has_ticks = replay.has_ticks();
    return Json::object(
        {{"name", header.scenario["name"]},
         {"first_tick", replay.first_tick()},
         {"ticks", has_ticks ? Json(replay.last_tick()) : Json()},
         {"final_hash", has_ticks ? Json(hex(replay.read_from(replay.last_tick())->digest.sums.hash)) : Json()},
         {"complete", replay.complete()},
         {"unfinished_tick", replay.complete() ? Json() : Json(replay.last_tick() + 1)},
         {"format_version", replay.format_version()},
         {"hash_version", header.hash_version},
         {"build", header.build},
         {"seed", header.scenario["seed"]},
         {"world", header.scenario["world"]},
         {"game", header.scenario["game"]},
         {"systems", systems},
         {"moved_rules", moved_rules(replay, *invocation.systems)},
         {"fields", fields_as_value(header.fields)},
         {"keyframes", survey.keyframes},
         {"inputs", input_list},
         {"notes", notes},
         {"bytes", Json::object({{"file", replay.file_bytes()},
                                 {"hashes", survey.hash_bytes},
                                 {"keyframes", survey.keyframe_bytes},
                                 {"imports", survey.asset_bytes}})}});
}

Outcome info(const Invocation& invocation) {
    const Replay replay(*invocation.arguments.text("REPLAY"));
    std::vector<Input> inputs;
    const bool lists_all = invocation.console.json || invocation.arguments.has("--all");
    const Survey survey = replay.survey([&](const Input& input) {
        // Enough are kept for the list to be abridged.
        if (!lists_all && inputs.size() > 2 * shown_at_each_end + 1) inputs.erase(inputs.begin() + shown_at_each_end);
        inputs.push_back(input);
    });
    if (invocation.console.json) return {info_json(invocation, replay, survey, inputs)};
    print_summary(invocation, replay, survey);
    print_lists(invocation, replay, survey, inputs);
    return {};
}

}  // namespace

CliCommand info_command() {
    return {
        .name = "info",
        .about = "Show what a replay holds, and check it for damage",
        .options = {replay_option, {"--all", "", "List every input and keyframe"}},
        .examples = "  retick info bug.rtk",
        .run = info,
    };
}

}  // namespace retick
