#include "harness/golden/replay_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/golden/golden_probes.hpp"
#include "harness/golden/series.hpp"
#include "harness/io/self.hpp"
#include "harness/run/verify.hpp"

namespace retick {
namespace {

/// What is noted of each tick of one pass through a replay, which may use several subjects in turn.
class ReplayWatch {
public:
    ReplayWatch(const CheckRun& run, const Subject& subject)
        : run_(run), scenario_(subject.scenario()), expectations_(scenario_), series_(subject) {}

    void after_tick(const Subject& subject, std::optional<std::int64_t> first_difference) {
        if (run_.options.out) series_.add(subject, stopwatch_.seconds());
        expectations_.check(subject);
        run_.after_expectations(expectations_);
        tick_ = subject.tick();
        run_.before_tick(subject.next_tick(), share_done(subject), first_difference);
        stopwatch_ = {};
    }

    void report(CheckResult& result) const {
        result.ticks = tick_;
        if (run_.options.out) result.series = series_.to_json();
        report_expectations(expectations_, result);
    }

private:
    const CheckRun& run_;
    Scenario scenario_;
    Expectations expectations_;
    Series series_;
    Stopwatch stopwatch_;
    std::optional<std::int64_t> tick_;
};

/// What the probes read in some of the keyframes, the last among them.
ProbeSamples recorded_probes(const Replay& replay, const CheckOptions& options) {
    constexpr std::int64_t keyframes_max = 40;
    const std::unique_ptr<Subject> subject = options.factory->open(replay, {.threads = 1, .plain = true});
    ProbeSamples samples = ProbeSamples::of(subject->scenario());
    if (samples.curves.empty() || subject->cannot(Ability::load)) return samples;
    const std::vector<std::int64_t> ticks = replay.survey().keyframes;
    const std::int64_t stride = divide_up(std::ssize(ticks), keyframes_max);
    for (std::int64_t index = (std::ssize(ticks) - 1) % stride; index < std::ssize(ticks); index += stride) {
        subject->load(replay.keyframe_for(ticks[index]));
        samples.add(*subject);
    }
    return samples;
}

/// Runs the replay's inputs to their end, whatever its hashes say.
void go_on_to_the_end(const CheckRun& run, const Replay& replay, CheckResult& result) {
    const ProbeSamples before = recorded_probes(replay, run.options);
    const std::unique_ptr<Subject> subject = run.options.factory->open(replay, {.threads = run.options.threads});
    ProbeSamples after = ProbeSamples::of(subject->scenario());
    ReplayWatch watch(run, *subject);
    while (!subject->finished()) {
        subject->advance();
        watch.after_tick(*subject, result.first_difference);
        if (std::ranges::binary_search(before.ticks, subject->tick())) after.add(*subject);
    }
    watch.report(result);
    add_changes(result, before, after, subject->scenario());
}

}  // namespace

Timings check_replay(const CheckRun& run, CheckResult& result) {
    const Replay replay(run.item.path);
    if (!replay.complete()) {
        replay.survey();  // damage is the better message
        throw InputError(fmt::format("{0}, so it cannot serve as a test; `{1} trim` makes a complete one of its "
                                     "whole ticks, and `{1} extract` a scenario",
                                     incomplete_notice(replay), program_word()),
                         Origin(result.path));
    }
    std::optional<ReplayWatch> watch;
    const auto after_tick = [&](const Subject& subject) {
        if (!watch) watch.emplace(run, subject);
        watch->after_tick(subject, std::nullopt);
    };
    run.before_tick(replay.first_tick(), 0, std::nullopt);
    const Verdict verdict =
        verify(replay, *run.options.factory, {.threads = run.options.threads, .jobs = 1, .on_tick = after_tick});
    result.ticks_compared = verdict.ticks_compared;
    if (const auto model = std::ranges::find_if(run.others, &FreshRun::finished); model != run.others.end()) {
        const FreshRun::Answer answer = model->answer();
        for (const FreshRun& other : run.others) other.compare(answer, result);
    }
    if (verdict.mismatch && result.cause != Cause::flaky) {
        result.fail(Cause::simulation, verdict.headline(), verdict.mismatch->tick);
        result.first_difference = verdict.mismatch->tick;
        result.fields = verdict.mismatch->fields;
        result.moved = verdict.moved_rules;
        result.details = verdict.details();
        try {
            go_on_to_the_end(run, replay, result);
            watch.reset();
        } catch (const InputError& error) {
            // A refusal further on must not hide the difference.
            if (verdict.mismatch->refusal.empty()) result.details.emplace_back("stopped", error.what());
        }
    }
    if (watch) watch->report(result);
    if (result.cause == Cause::simulation && result.failed_expectations.is_null())
        result.exit_code = verdict.exit_code();
    return verdict.timings;
}

}  // namespace retick
