#include "harness/run/verify.hpp"

#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/report/summary.hpp"
#include "harness/run/differences.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr int jobs_max = 256;

void print_verdict(const Invocation& invocation, const Replay& replay, const Verdict& verdict, double wall_s) {
    const Console& console = invocation.console;
    const std::string path = replay.path().string();
    if (!verdict.mismatch) {
        console.say(fmt::format("{} {}  {} compared in {:.2f} s", console.painted("ok  ", Console::Colour::green), path,
                                counted(verdict.ticks_compared, "tick"), wall_s));
        if (!verdict.moved_rules.empty()) {
            console.warn(fmt::format("it matches, though the rules have moved: {}", join(verdict.moved_rules)),
                         Origin(path));
        }
        return;
    }
    auto lines = verdict.details();
    lines.emplace_back("repeat",
                       fmt::format("{} verify {}{}", program_word(), path_word(path), invocation.repeated_options));
    if (!verdict.moved_rules.empty()) {
        lines.emplace_back("accept", fmt::format("{} rebase {} --out NEW.rtk{}", program_word(), path_word(path),
                                                 invocation.program_words()));
    }
    console.fail(fmt::format("{} {}  {}{}", console.painted("FAIL", Console::Colour::red), path, verdict.headline(),
                             detail_lines(lines)));
}

Json verdict_json(const Replay& replay, const Verdict& verdict, double wall_s) {
    const std::optional<Mismatch>& mismatch = verdict.mismatch;
    return Json::object({{"passed", !mismatch},
                         {"complete", replay.complete()},
                         {"ticks", replay.has_ticks() ? Json(replay.last_tick()) : Json()},
                         {"ticks_compared", verdict.ticks_compared},
                         {"first_bad_tick", mismatch ? Json(mismatch->tick) : Json()},
                         {"fields", mismatch ? Json(mismatch->fields) : Json()},
                         {"place", mismatch && mismatch->region ? region_json(*mismatch->region) : Json()},
                         {"cells_tick", mismatch ? Json(mismatch->keyframe) : Json()},
                         {"cells", mismatch ? cells_json(mismatch->cells) : Json()},
                         {"floats", mismatch ? Json(mismatch->floats) : Json()},
                         {"moved_rules", verdict.moved_rules},
                         {"stretches", verdict.stretches},
                         {"jobs", verdict.jobs},
                         {"timings", verdict.timings.to_json(wall_s)}});
}

Outcome run_verify(const Invocation& invocation) {
    const Stopwatch stopwatch;
    const Arguments& arguments = invocation.arguments;
    VerifyOptions options{.threads = invocation.session.run.threads,
                          .jobs = static_cast<int>(arguments.integer("--jobs", 1, jobs_max).value_or(0)),
                          .shard = arguments.shard()};
    const Replay replay(*arguments.text("REPLAY"));
    const Verdict verdict = [&] {
        Progress progress(invocation.console, "verify",
                          (replay.last_tick() - replay.first_tick()) / options.shard.of + 1);
        std::int64_t done = 0;
        options.on_tick = [&](const Subject&) { progress.update(++done); };
        return verify(replay, *invocation.subjects(), options);
    }();
    if (!replay.complete()) invocation.console.warn(incomplete_notice(replay), Origin(replay.path().string()));
    print_verdict(invocation, replay, verdict, stopwatch.seconds());
    return {verdict_json(replay, verdict, stopwatch.seconds()), verdict.exit_code()};
}

}  // namespace

CliCommand verify_command() {
    return {
        .name = "verify",
        .about = "Simulate a replay again, and compare every tick",
        .options = {replay_option,
                    {"--jobs", "N", "Verify N stretches between keyframes at once (default: one for each core)"},
                    {"--out", "DIR", "Where a shard leaves its result, for merge"},
                    shard_option},
        .examples = "  retick verify bug.rtk\n  retick verify soak.rtk --jobs 8 --shard 2/4",
        .run = run_verify,
    };
}

}  // namespace retick
