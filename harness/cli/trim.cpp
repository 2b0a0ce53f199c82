#include "harness/cli/trim.hpp"

#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/run/notes.hpp"
#include "harness/run/rewrite.hpp"

namespace retick {
namespace {

/// Damage at the very start does not stop a range that begins at a later keyframe.
std::optional<std::string> flaw_of(const Replay& replay) {
    try {
        const Replay sound = replay.sound_part();
        return sound.complete() ? std::nullopt : std::optional(incomplete_notice(sound));
    } catch (const InputError&) {
        return "this replay is damaged in its first tick";
    }
}

Outcome run_trim(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    refuse_faults(invocation, "trim copies hashes as they are");
    const TickRange ticks = TickRange::parse(*arguments.text("--ticks"));
    if (ticks.step != 1) throw InputError("a replay has every tick of its range; give --ticks FROM:TO without a step");
    const Path out = output_path(arguments, ".rtk", "REPLAY");
    const Replay replay(*arguments.text("REPLAY"));
    const std::optional<std::string> flaw = flaw_of(replay);
    std::vector<std::int64_t> noted_ticks;
    for (const Note& note : write_trimmed(invocation, replay, ticks, out)) noted_ticks.push_back(note.tick);
    if (flaw) invocation.console.warn(*flaw, Origin(replay.path().string()));
    invocation.console.say(fmt::format("{}  ticks {} to {}", out.string(), ticks.first, ticks.last));
    return {Json::object({{"path", out.string()},
                          {"first_tick", ticks.first},
                          {"ticks", ticks.last},
                          {"complete", !flaw},
                          {"notes_left_out", noted_ticks}})};
}

}  // namespace

std::vector<Note> write_trimmed(const Invocation& invocation, const Replay& replay, TickRange ticks, const Path& out) {
    Playback playback(replay.path(), *invocation.systems,
                      {.run = invocation.session.run, .games = invocation.session.games});
    trim(playback, ticks, out, invocation.console);
    return warn_of_notes_outside(replay, ticks, invocation.console);
}

CliCommand trim_command() {
    return {
        .name = "trim",
        .about = "Copy a range of a replay's ticks as a replay of its own",
        .options = {replay_option,
                    {"--ticks", "FROM:TO", "The ticks to keep, which keep their numbers", CliOption::Count::required},
                    {"--out", "FILE.rtk", "The new replay", CliOption::Count::required}},
        .examples = "  retick trim soak.rtk --ticks 8400:9100 --out bug.rtk",
        .run = run_trim,
    };
}

}  // namespace retick
