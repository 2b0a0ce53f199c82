#include "harness/desync/fuzzer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/io/child.hpp"
#include "harness/run/expectations.hpp"

namespace retick {
namespace {

constexpr std::string_view ledger_probe = "ledger.error";
constexpr std::string_view invariant_suffix = ".violations";

/// How far a run has come, as the one number that outlives its crash.
struct Stage {
    enum class Kind : std::uint8_t { tick, rehearsal, mode };
    static constexpr int kinds = 3;

    Kind kind = Kind::tick;
    /// Of the tick or the rehearsal.
    std::int64_t number = 0;

    std::int64_t packed() const { return number * kinds + static_cast<int>(kind); }
    static Stage of(std::int64_t packed) { return {static_cast<Kind>(packed % kinds), packed / kinds}; }
};

/// Rendering needs a device, and every other mode includes what `repeat` does.
const Mode& mode_for(std::uint64_t seed) {
    std::vector<const Mode*> modes;
    for (const Mode& mode : all_modes()) {
        if (mode.kind != Mode::Kind::render && mode.kind != Mode::Kind::repeat) modes.push_back(&mode);
    }
    return *modes[seed % modes.size()];
}

FuzzFailure broken_invariant(Session& session, const Expectations::Failure& failure) {
    const std::string& probe = session.source().scenario().probes[failure.expectation->probe].name;
    FuzzFailure broken{probe == ledger_probe ? "ledger" : "invariant", failure.tick,
                       fmt::format("{} is {} at {}", probe, failure.value.to_string(), tick_and_time(failure.tick))};
    for (const Ledger::Balance& balance : session.simulation().balances()) {
        if (balance.counted == balance.booked) continue;
        broken.details.emplace_back(
            "ledger", fmt::format("{}: {} counted, {} booked", balance.substance, balance.counted, balance.booked));
    }
    return broken;
}

std::optional<FuzzFailure> failure_in_mode(const Source& recorded, const Mode& mode, const FuzzOptions& options) {
    Reference plain(recorded.whole_scenario(), recorded.systems(), {.run = {.threads = 1}});
    const ModeResult result = test_mode(plain, mode, options.synctest);
    if (result.passed()) return std::nullopt;
    return FuzzFailure{result.cause(),
                       result.desync ? std::optional(result.desync->tick) : std::nullopt,
                       fmt::format("{}: {}", mode.name, result.headline()),
                       result.details(),
                       std::string(mode.name),
                       result.desync ? result.desync->system : ""};
}

struct Plan {
    const Source& source;
    std::uint64_t seed = 0;
    const Path& replay;
    const FuzzOptions& options;
    std::optional<std::int64_t> fatal_rehearsal;
};

FuzzRun play(const Plan& plan, std::atomic<std::int64_t>& progress) {
    Session session(plan.source, plan.options.session);
    session.record(plan.replay, {.keyframe_ticks = 0});
    Player player(session, plan.seed, [&](std::int64_t rehearsal) {
        progress = Stage{Stage::Kind::rehearsal, rehearsal}.packed();
        return rehearsal != plan.fatal_rehearsal;
    });
    Expectations invariants(plan.source.scenario());
    while (!session.finished() && invariants.failures().empty()) {
        const Stage tick{Stage::Kind::tick, session.next_tick()};
        const bool is_first = session.next_tick() == plan.source.first_tick();
        const std::vector<Input> inputs = is_first ? std::vector<Input>() : player.next_inputs();
        progress = tick.packed();
        is_first ? session.advance() : session.advance_with(inputs);
        invariants.check(session.simulation());
    }
    session.finish_recording();
    if (!invariants.failures().empty()) return {player.tallies(), broken_invariant(session, invariants.failures()[0])};

    progress = Stage{Stage::Kind::mode}.packed();
    const Source recorded(Replay(plan.replay), plan.source.systems());
    return {player.tallies(), failure_in_mode(recorded, mode_for(plan.seed), plan.options)};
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
                         {"system", failure.system}});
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
    return run;
}

ChildResult play_in_child(const Plan& plan) {
    const auto work = [&](std::atomic<std::int64_t>& progress) {
        progress = Stage{Stage::Kind::tick, plan.source.first_tick()}.packed();
        try {
            return to_json(play(plan, progress)).to_string();
        } catch (...) {
            const Problem problem = current_problem();
            const bool is_bad_input = problem.exit_code == ExitCode::bad_input;
            // A checked command must not be refused once it runs, so that is a crash like any other.
            if (is_bad_input && Stage::of(progress).kind != Stage::Kind::mode) throw;
            return Json::object({{is_bad_input ? "bad_input" : "environment", problem.message}}).to_string();
        }
    };
    return run_in_child(work, plan.options.timeout_s);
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
        failure.mode = mode_for(plan.seed).name;
        where = "while it ran again for " + failure.mode;
    }
    failure.headline = crashed ? fmt::format("crashed {}: {}", where, child.cause)
                               : fmt::format("hung {}, or needs more than --timeout {}", where, plan.options.timeout_s);
    return failure;
}

}  // namespace

Scenario with_invariants(Scenario scenario, const SystemList& systems) {
    scenario.probes.clear();
    scenario.expectations.clear();
    scenario.frames.clear();
    const Simulation simulation(scenario.config, {.threads = 1}, systems);
    for (const SystemEntry& entry : simulation.systems()) {
        for (const Probe& probe : entry.probes) {
            if (probe.name != ledger_probe && !probe.name.ends_with(invariant_suffix)) continue;
            scenario.expectations.push_back({scenario.probes.size(), {scenario.first_tick(), scenario.ticks}, 0, 0});
            scenario.probes.push_back({probe.name, Value::table({{"of", probe.name}})});
        }
    }
    resolve(scenario, systems);
    return scenario;
}

FuzzRun fuzz_once(const Source& source, std::uint64_t seed, const Path& replay, const FuzzOptions& options) {
    Plan plan{source, seed, replay, options};
    ChildResult child = play_in_child(plan);
    if (const Stage stage = Stage::of(child.progress); stage.kind == Stage::Kind::rehearsal) {
        // No replay holds a rehearsal, so the command that ended it is now given for real.
        plan.fatal_rehearsal = stage.number;
        const ChildResult again = play_in_child(plan);
        if (again.end != ChildResult::End::finished) child = again;
    }
    if (child.end == ChildResult::End::finished) return run_from(Json::parse(child.output));
    return {.failure = loss_of(child, plan)};
}

}  // namespace retick
