#include "harness/desync/fuzzer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/io/child.hpp"
#include "harness/io/console.hpp"
#include "harness/run/expectations.hpp"
#include "harness/run/timings.hpp"
#include "harness/subject/lost.hpp"

namespace retick {
namespace {

constexpr std::string_view ledger_probe = "ledger.error";
constexpr std::string_view invariant_suffix = ".violations";
/// A mode is one stage, and may take this many times as long as the run that it repeats.
constexpr double mode_slowdown_max = 50;

/// How far a run has come, as the one number that outlives its crash.
struct Stage {
    enum class Kind : std::uint8_t { tick, rehearsal, mode };
    static constexpr int kinds = 3;

    Kind kind = Kind::tick;
    /// Of the tick, the rehearsal, or the mode among all modes.
    std::int64_t number = 0;

    std::int64_t packed() const { return number * kinds + static_cast<int>(kind); }
    static Stage of(std::int64_t packed) { return {static_cast<Kind>(packed % kinds), packed / kinds}; }
};

/// Rendering needs a device, and every other mode includes what `repeat` does.
const Mode& mode_for(std::uint64_t seed, const Subject& subject) {
    std::vector<const Mode*> modes;
    for (const Mode& mode : all_modes()) {
        if (mode.variation == Variation::render || &mode == &repeat_mode() || mode.obstacle_in(subject)) continue;
        modes.push_back(&mode);
    }
    return modes.empty() ? repeat_mode() : *modes[seed % modes.size()];
}

FuzzFailure broken_invariant(const Subject& subject, const Expectations::Failure& failure) {
    const std::string& probe = subject.scenario().probes[failure.expectation->probe].name;
    FuzzFailure broken{probe == ledger_probe ? "ledger" : "invariant", failure.tick,
                       fmt::format("{} is {} at {}", probe, failure.value.to_string(), tick_and_time(failure.tick))};
    for (const std::string& line : subject.imbalances()) broken.details.emplace_back("ledger", line);
    return broken;
}

struct Plan {
    const SubjectFactory& factory;
    const Scenario& scenario;
    std::uint64_t seed = 0;
    const Path& replay;
    const FuzzOptions& options;
    std::optional<std::int64_t> fatal_rehearsal;
};

FuzzRun play(const Plan& plan, std::atomic<std::int64_t>& progress) {
    progress = Stage{Stage::Kind::tick, plan.scenario.first_tick()}.packed();
    const std::unique_ptr<Subject> subject = plan.factory.open(plan.scenario, {.threads = plan.options.threads});
    subject->record(plan.replay, 0);
    Player player(*subject, plan.seed, [&](std::int64_t rehearsal) {
        progress = Stage{Stage::Kind::rehearsal, rehearsal}.packed();
        return rehearsal != plan.fatal_rehearsal;
    });
    Expectations invariants(plan.scenario);
    while (!subject->finished() && invariants.failures().empty()) {
        const Stage tick{Stage::Kind::tick, subject->next_tick()};
        const bool is_first = subject->next_tick() == subject->first_tick();
        const std::vector<Input> inputs = is_first ? std::vector<Input>() : player.next_inputs();
        progress = tick.packed();
        is_first ? subject->advance() : subject->advance_with(inputs);
        invariants.check(*subject);
    }
    subject->finish_recording();
    if (invariants.failures().empty()) return {player.tallies()};
    FuzzFailure failure = broken_invariant(*subject, invariants.failures()[0]);
    if (plan.options.fired_faults) failure.fired_faults = plan.options.fired_faults();
    return {player.tallies(), std::move(failure)};
}

FuzzRun play_again_in_a_mode(const Plan& plan, std::atomic<std::int64_t>& progress) {
    progress = Stage{Stage::Kind::mode}.packed();
    ModeTester tester(plan.factory, plan.factory.load(plan.replay), plan.options.synctest);
    const Mode& mode = mode_for(plan.seed, tester.plain());
    progress = Stage{Stage::Kind::mode, &mode - all_modes().data()}.packed();
    const ModeResult result = tester.test(mode);
    if (result.passed()) return {};
    return {.failure = FuzzFailure{.cause = result.cause(),
                                   .tick = result.desync ? std::optional(result.desync->tick) : std::nullopt,
                                   .headline = fmt::format("{}: {}", result.mode->name, result.headline()),
                                   .details = result.details(),
                                   .mode = std::string(result.mode->name),
                                   .system = result.desync ? result.desync->system : "",
                                   .plain_differs = result.plain_differs}};
}

Json to_json(const FuzzRun& run) {
    Json tallies = Json::object();
    for (const auto& [verb, tally] : run.tallies) tallies.set(verb, std::vector{tally.given, tally.effective});
    if (!run.failure) return Json::object({{"tallies", tallies}});
    const FuzzFailure& failure = *run.failure;
    Json details = Json::list();
    for (const auto& [label, text] : failure.details) details.append(std::vector{label, text});
    return Json::object({{"tallies", tallies},
                         {"cause", failure.cause},
                         {"tick", failure.tick},
                         {"headline", failure.headline},
                         {"details", details},
                         {"mode", failure.mode},
                         {"system", failure.system},
                         {"fired_faults", failure.fired_faults},
                         {"plain_differs", failure.plain_differs}});
}

FuzzRun run_from(const Json& json) {
    if (!json["bad_input"].is_null()) throw InputError(json["bad_input"].text());
    if (!json["environment"].is_null()) throw EnvironmentError(json["environment"].text());
    FuzzRun run;
    for (const std::string& verb : json["tallies"].keys()) {
        const std::vector<Json> counts = json["tallies"][verb].items();
        run.tallies[verb] = {counts[0].integer(), counts[1].integer()};
    }
    if (json["cause"].is_null()) return run;
    Details details;
    for (const Json& line : json["details"].items()) details.emplace_back(line.texts()[0], line.texts()[1]);
    run.failure = {
        json["cause"].text(),    json["tick"].is_null() ? std::nullopt : std::optional(json["tick"].integer()),
        json["headline"].text(), details,
        json["mode"].text(),     json["system"].text()};
    if (!json["fired_faults"].is_null()) run.failure->fired_faults = json["fired_faults"].texts();
    run.failure->plain_differs = json["plain_differs"].flag();
    return run;
}

/// It has hung when one stage takes `timeout_s`.
ChildResult play_in_child(const Plan& plan, FuzzRun (*part)(const Plan&, std::atomic<std::int64_t>&),
                          double timeout_s) {
    const auto work = [&](std::atomic<std::int64_t>& progress) {
        try {
            return to_json(part(plan, progress)).to_string();
        } catch (const SubjectLost& lost) {
            const FuzzFailure failure{lost.is_hang() ? "timeout" : "crash", lost.tick(), lost.what()};
            return to_json({.failure = failure}).to_string();
        } catch (...) {
            const Problem problem = current_problem();
            const bool is_bad_input = problem.exit_code == ExitCode::bad_input;
            // A checked command must not be refused once it runs, so that is a crash like any other.
            if (is_bad_input && Stage::of(progress).kind != Stage::Kind::mode) throw;
            return Json::object({{is_bad_input ? "bad_input" : "environment", problem.message}}).to_string();
        }
    };
    Child child(work, timeout_s);
    child.renew_on_progress();
    return child.finish();
}

FuzzFailure loss_of(const ChildResult& child, const Plan& plan) {
    const Stage stage = Stage::of(child.progress);
    const bool crashed = child.end == ChildResult::End::crashed;
    FuzzFailure failure{.cause = crashed ? "crash" : "timeout"};
    std::string where = "while it drew a command";
    if (stage.kind == Stage::Kind::tick) {
        failure.tick = stage.number;
        where = "in " + tick_and_time(stage.number);
    } else if (stage.kind == Stage::Kind::mode) {
        failure.mode = all_modes()[stage.number].name;
        where = "while it ran again for " + failure.mode;
    }
    failure.headline = crashed ? fmt::format("crashed {}: {}", where, child.cause)
                               : fmt::format("hung {}, or needs more than --timeout {}", where, plan.options.timeout_s);
    return failure;
}

}  // namespace

Scenario with_invariants(const SubjectFactory& factory, Scenario scenario) {
    scenario.probes.clear();
    scenario.expectations.clear();
    scenario.frames.clear();
    const std::unique_ptr<Subject> subject = factory.open(scenario, {.threads = 1});
    subject->require_faults_to_fit();
    for (const Signature& probe : subject->vocabulary().probes) {
        if (probe.name != ledger_probe && !probe.name.ends_with(invariant_suffix)) continue;
        scenario.expectations.push_back({scenario.probes.size(), {scenario.first_tick(), scenario.ticks}, 0, 0});
        scenario.probes.push_back({probe.name, Value::table({{"of", probe.name}})});
    }
    factory.resolve(scenario);
    return scenario;
}

FuzzRun fuzz_once(const SubjectFactory& factory, const Scenario& scenario, std::uint64_t seed, const Path& replay,
                  const FuzzOptions& options) {
    Plan plan{factory, scenario, seed, replay, options};
    const auto result_of = [&](const ChildResult& child) {
        return child.end == ChildResult::End::finished ? run_from(Json::parse(child.output))
                                                       : FuzzRun{.failure = loss_of(child, plan)};
    };
    const Stopwatch playing;
    ChildResult child = play_in_child(plan, play, options.timeout_s);
    if (const Stage stage = Stage::of(child.progress); stage.kind == Stage::Kind::rehearsal) {
        // No replay holds a rehearsal, so the command that ended it is now given for real.
        plan.fatal_rehearsal = stage.number;
        const ChildResult again = play_in_child(plan, play, options.timeout_s);
        if (again.end != ChildResult::End::finished) child = again;
    }
    FuzzRun run = result_of(child);
    // In a process of its own, where the first run has left no trace in a static.
    const double mode_timeout_s = options.timeout_s > 0 ? options.timeout_s + mode_slowdown_max * playing.seconds() : 0;
    if (!run.failure) run.failure = result_of(play_in_child(plan, play_again_in_a_mode, mode_timeout_s)).failure;
    return run;
}

}  // namespace retick
