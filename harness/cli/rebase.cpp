#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/run/rewrite.hpp"

namespace retick {
namespace {

Outcome run_rebase(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    refuse_faults(invocation, "rebase would make the fault the truth");
    const Path out = output_path(arguments, ".rtk", "REPLAY");
    const Replay replay = Replay(*arguments.text("REPLAY")).sound_part();
    if (!replay.complete()) invocation.console.warn(incomplete_notice(replay), Origin(replay.path().string()));
    const RecordOptions options = record_options(arguments, {replay.header().keyframe_ticks});
    const std::unique_ptr<const SubjectFactory> factory = invocation.subjects();
    std::optional<std::int64_t> changed;
    if (invocation.program) {
        SubjectRun run(factory->open(replay), replay);
        changed = rebase(run, out, options.keyframe_ticks);
    } else {
        const Source source(replay, *invocation.systems);
        Session session(source, invocation.session);
        changed = rebase(session, out, options, invocation.console);
    }
    invocation.console.say(fmt::format("{}  {}", out.string(),
                                       changed ? "hashes change from " + tick_and_time(*changed) : "no hash changes"));
    return {Json::object({{"path", out.string()},
                          {"ticks", replay.last_tick()},
                          {"complete", replay.complete()},
                          {"first_changed_tick", changed},
                          {"moved_rules", factory->moved_rules(replay)}})};
}

}  // namespace

CliCommand rebase_command() {
    return {
        .name = "rebase",
        .about = "Record a replay's inputs again under today's rules",
        .options = {replay_option,
                    {"--out", "FILE.rtk", "The new replay", CliOption::Count::required},
                    keyframes_option},
        .examples = "  retick rebase old.rtk --out new.rtk",
        .run = run_rebase,
    };
}

}  // namespace retick
