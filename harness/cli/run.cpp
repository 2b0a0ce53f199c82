#include <fmt/core.h>

#include <csignal>
#include <limits>

#include "harness/cli/commands.hpp"
#include "harness/cli/game_commands.hpp"
#include "harness/export/probe_table.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/run/expectations.hpp"
#include "harness/run/notes.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// The files of `--hashes` and `--probes`, which get a line for each tick.
class Traces {
public:
    Traces(const Arguments& arguments, const Scenario& scenario) : scenario_(scenario) {
        if (arguments.has("--hashes")) hashes_.emplace(*arguments.text("--hashes"));
        if (!arguments.has("--probes")) return;
        std::vector<std::string> names;
        for (const NamedProbe& probe : scenario.probes) names.push_back(probe.name);
        probes_ = ProbeTable::open(*arguments.text("--probes"), std::move(names));
    }

    /// Of a Simulation or a Subject.
    template <class Measured>
    void add(const Measured& simulation, std::uint64_t hash) {
        if (hashes_) hashes_->write(fmt::format("{} {}\n", simulation.tick(), hex(hash)));
        if (!probes_) return;
        std::vector<Decimal> values;
        for (const NamedProbe& probe : scenario_.probes) values.push_back(simulation.measure(probe.probe));
        probes_->add(simulation.tick(), values);
    }

    void commit() {
        if (hashes_) hashes_->commit();
        if (probes_) probes_->commit();
    }

private:
    const Scenario& scenario_;
    std::optional<AtomicFile> hashes_;
    std::unique_ptr<ProbeTable> probes_;
};

Overrides overrides_of(const Arguments& arguments) {
    Overrides overrides{arguments.texts("--set"), arguments.integer("--ticks", 0, ticks_max)};
    if (const auto seed = arguments.integer("--seed", 0, std::numeric_limits<std::int64_t>::max())) {
        overrides.settings.push_back(fmt::format("seed={}", *seed));
    }
    return overrides;
}

/// Says that a replay's run has left its recording, and returns the exit code for that.
ExitCode report_departure(const Invocation& invocation, const Replay& replay, std::int64_t tick) {
    const Console& console = invocation.console;
    const std::vector<std::string> moved = invocation.subjects()->moved_rules(replay);
    console.fail(fmt::format("{} tick {} differs from the recording{}; `{} verify {}{}` says how",
                             console.painted("FAIL", Console::Colour::red), tick,
                             moved.empty() ? "" : fmt::format(", under other rules ({})", join(moved)), program_word(),
                             path_word(replay.path().string()), invocation.program_words()));
    return moved.empty() ? ExitCode::failure : ExitCode::other_rules;
}

/// How a run ended.
struct RunEnd {
    const Scenario& scenario;
    /// Null for a scenario.
    const Replay* replay = nullptr;
    std::optional<std::int64_t> first_bad_tick;
    std::uint64_t hash = 0;
    /// Not known for a game.
    std::optional<int> threads;
    const Timings& timings;
    double wall_s = 0;
};

/// Of a Simulation or a Subject.
template <class Measured>
Outcome report(const Invocation& invocation, Measured& simulation, const Expectations& expectations,
               const RunEnd& end) {
    const Console& console = invocation.console;
    const Scenario& scenario = end.scenario;
    const std::string hash = hex(end.hash);
    const Json timings = end.timings.to_json(end.wall_s);
    console.say(fmt::format("{}  tick {}, hash {}, in {:.2f} s", scenario.name, simulation.tick(), hash, end.wall_s));
    console.say("     " + timings_line(timings));

    Json probes = Json::object();
    for (const NamedProbe& probe : scenario.probes) {
        const Decimal value = simulation.measure(probe.probe);
        probes.set(probe.name, value);
        console.say(fmt::format("     {} = {}", probe.name, value.to_string()));
    }
    for (const auto& failure : expectations.failures()) {
        console.fail(
            fmt::format("{} {}", console.painted("FAIL", Console::Colour::red), expectations.describe(failure)));
    }

    for (const std::string& line : expectations.unmet_names()) console.warn(line, scenario.origin);
    if (expectations.skipped() > 0) {
        console.warn(
            fmt::format("skipped {} outside the ticks that ran", counted(expectations.skipped(), "expectation")),
            scenario.origin);
    }

    ExitCode exit_code = expectations.failures().empty() ? ExitCode::success : ExitCode::failure;
    if (end.first_bad_tick)
        exit_code = worst(exit_code, report_departure(invocation, *end.replay, *end.first_bad_tick));
    return {Json::object({{"name", scenario.name},
                          {"passed", exit_code == ExitCode::success},
                          {"ticks", simulation.tick()},
                          {"final_hash", hash},
                          {"threads", end.threads},
                          {"probes", probes},
                          {"failed_expectations", expectations.failures_json()},
                          {"skipped_expectations", expectations.skipped()},
                          {"first_bad_tick", end.first_bad_tick},
                          {"counters", simulation.counters()},
                          {"timings", timings}}),
            exit_code};
}

/// Skips ahead through a replay's keyframes: as `--from` says, or else up to `--break` if no earlier tick is wanted.
void skip_ahead(Session& session, Expectations& expectations, const Arguments& arguments,
                std::optional<std::int64_t> break_tick) {
    const Source& source = session.source();
    std::optional<std::int64_t> from = arguments.integer("--from", 0, ticks_max);
    if (from && break_tick && *break_tick <= *from) throw InputError("--break must come after --from; raise it");
    const bool wants_every_tick = arguments.has("--record") || arguments.has("--hashes") || arguments.has("--probes");
    if (!from && break_tick > source.first_tick() && source.replay() != nullptr && !wants_every_tick) {
        from = std::min(*break_tick - 1, source.last_whole_tick());
    }
    if (from) {
        source.require_tick(*from);
        // A scenario has no keyframes, so each of its ticks is there to tell a name that never exists.
        while (source.replay() == nullptr && session.next_tick() < *from) {
            session.advance();
            expectations.pass_over(session.simulation());
        }
        session.seek(*from);
    } else if (source.replay() != nullptr) {
        source.replay()->survey();  // a run of all of it must not pass over damage in a keyframe that it never loads
    }
}

void trap_before(std::int64_t tick, const Console& console) {
    console.warn(
        fmt::format("stopping before tick {} with SIGTRAP; run this under a debugger, as in `gdb --args`", tick));
    std::raise(SIGTRAP);
}

/// A run that turns out to be bad usage must leave no replay.
void require_faults_to_have_fired(const Invocation& invocation, Recorder* recorder) {
    for (const Fault& fault : invocation.session.faults) {
        if (fault.fired()) continue;
        if (recorder != nullptr) recorder->discard();
        throw fault.never_fires("the field has no record at that place in that tick");
    }
}

bool wants_recording(const Arguments& arguments) {
    if (!arguments.has("--record") && arguments.has(keyframes_option.name))
        throw InputError("--keyframes is for a recording; add --record FILE.rtk");
    return arguments.has("--record");
}

/// Gives a recording the notes of the replay that is run, if it is one.
void carry_notes(const Invocation& invocation, const Replay* replay, const Scenario& scenario, Recorder* recorder) {
    if (replay == nullptr || recorder == nullptr) return;
    const TickRange ticks{invocation.arguments.integer("--from", 0, ticks_max).value_or(0), scenario.ticks};
    copy_notes(*replay, ticks, *recorder);
    warn_of_notes_outside(*replay, ticks, invocation.console);
}

void warn_if_incomplete(const Replay* replay, const Scenario& scenario, const Console& console) {
    if (replay == nullptr || replay->complete()) return;
    if (scenario.ticks >= replay->last_tick()) replay->require_sound_end();
    if (!replay->has_damaged_end()) console.warn(incomplete_notice(*replay), scenario.origin);
}

Outcome run_game(const Invocation& invocation) {
    const Stopwatch stopwatch;
    const Arguments& arguments = invocation.arguments;
    if (arguments.has("--break"))
        throw InputError(
            "--break cannot stop a game; start it under gdbserver, and break where retick_tick has that tick");
    OpenedGame game(invocation, overrides_of(arguments));
    SubjectRun& run = game.run;
    if (const auto from = arguments.integer("--from", 0, ticks_max)) {
        run.seek(*from);
    } else if (run.replay() != nullptr) {
        run.replay()->survey();
    }
    Subject& subject = run.subject();
    const Scenario& scenario = subject.scenario();
    warn_if_incomplete(run.replay(), scenario, invocation.console);
    Expectations expectations(scenario);
    Traces traces(arguments, scenario);
    Recorder* const recorder = wants_recording(arguments) ? &subject.record(*arguments.text("--record"),
                                                                            record_options(arguments).keyframe_ticks)
                                                          : nullptr;
    carry_notes(invocation, run.replay(), scenario, recorder);

    std::optional<std::int64_t> first_bad_tick;
    const auto observe = [&] {
        traces.add(subject, subject.hash());
        if (!first_bad_tick && !run.matches_recording()) first_bad_tick = subject.tick();
        expectations.check(subject);
    };
    if (subject.next_tick() > subject.first_tick()) observe();
    for (Progress progress(invocation.console, scenario.name, scenario.ticks); !subject.finished();) {
        subject.advance();
        observe();
        progress.update(subject.tick());
    }
    require_faults_to_have_fired(invocation, recorder);
    traces.commit();
    subject.finish_recording();
    return report(invocation, subject, expectations,
                  {scenario, run.replay(), first_bad_tick, subject.hash(), {}, subject.timings(), stopwatch.seconds()});
}

Outcome run_source(const Invocation& invocation) {
    if (invocation.program) return run_game(invocation);
    const Stopwatch stopwatch;
    const Arguments& arguments = invocation.arguments;
    const Console& console = invocation.console;
    const Source source = Source::open(*arguments.text("SOURCE"), *invocation.systems, overrides_of(arguments));
    const auto break_tick = arguments.integer("--break", source.first_tick(), source.last_tick());
    warn_if_incomplete(source.replay(), source.scenario(), console);
    Session session(source, invocation.session);
    session.require_faults_to_fit();
    Expectations expectations(source.scenario());
    Traces traces(arguments, source.scenario());
    skip_ahead(session, expectations, arguments, break_tick);
    Recorder* const recorder =
        wants_recording(arguments) ? &session.record(*arguments.text("--record"), record_options(arguments)) : nullptr;
    carry_notes(invocation, source.replay(), source.scenario(), recorder);

    std::optional<std::int64_t> first_bad_tick;
    const auto observe = [&] {
        Simulation& simulation = session.simulation();
        traces.add(simulation, simulation.hash().sums().hash);
        if (!first_bad_tick && !session.matches_recording()) first_bad_tick = simulation.tick();
        try {
            expectations.check(simulation);
        } catch (const InputError&) {
            if (recorder != nullptr) recorder->discard();
            throw;
        }
    };
    if (session.next_tick() > source.first_tick()) observe();
    for (Progress progress(console, source.scenario().name, source.last_tick()); !session.finished();) {
        if (session.next_tick() == break_tick) trap_before(session.next_tick(), console);
        session.advance();
        observe();
        progress.update(session.simulation().tick());
    }
    require_faults_to_have_fired(invocation, recorder);
    traces.commit();
    session.finish_recording();
    Simulation& simulation = session.simulation();
    return report(invocation, simulation, expectations,
                  {source.scenario(), source.replay(), first_bad_tick, simulation.hash().sums().hash,
                   simulation.threads(), session.timings(), stopwatch.seconds()});
}

}  // namespace

CliCommand run_command() {
    return {
        .name = "run",
        .about = "Simulate, and check the scenario's expectations. Needs no Vulkan",
        .options = {source_option,
                    {"--ticks", "N", "End at tick N, and skip whatever comes later"},
                    {"--seed", "S", "Use this seed"},
                    {"--set", "KEY=VALUE", "Change a key of the scenario, such as water.damping=0",
                     CliOption::Count::any},
                    {"--record", "FILE.rtk", "Write a replay"},
                    keyframes_option,
                    {"--from", "T", "Begin at tick T, which in a replay is reached through its keyframes"},
                    {"--break", "T", "Trap into a debugger before tick T"},
                    {"--hashes", "FILE", "Write the hash of every tick"},
                    {"--probes", "FILE.csv|FILE.npz", "Write every probe on every tick"}},
        .examples =
            "  retick run scenarios/trench.toml --set water.damping=0 --ticks 600 --probes levels.csv\n"
            "  retick run scenarios/trench.toml --record trench.rtk\n"
            "  gdb --args retick run crash.rtk --break 9000 --threads 1",
        .run = run_source,
        .takes_each_of_a_matrix = true,
    };
}

}  // namespace retick
