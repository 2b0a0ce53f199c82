#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/io/encoding.hpp"

namespace retick {
namespace {

Outcome note(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Replay replay(*arguments.text("REPLAY"));
    const Note added{
        arguments.integer("--tick", 0, ticks_max).value_or(std::max(replay.first_tick(), replay.last_tick())),
        *arguments.text("TEXT"), arguments.text("--author").value_or("")};
    if (added.text.empty()) throw InputError("the note is empty; give its text after the replay's name");
    if (!is_utf8(added.text + ' ' + added.author)) throw InputError("the note is not UTF-8; set the terminal to that");
    replay.add_note(added);
    invocation.console.say(fmt::format("{}  has a new note at {}", replay.path().string(), tick_and_time(added.tick)));
    return {Json::object({{"path", replay.path().string()}, {"tick", added.tick}})};
}

}  // namespace

CliCommand note_command() {
    return {
        .name = "note",
        .about = "Add a note to a replay. No hash changes",
        .options = {replay_option,
                    {"TEXT", "", "What the note says", CliOption::Count::required},
                    {"--tick", "T", "The tick that it is about (default: the last)"},
                    {"--author", "NAME", "Who wrote it"}},
        .examples = "  retick note bug.rtk --tick 412 'water climbs the east wall'",
        .run = note,
    };
}

}  // namespace retick
