#include <fmt/core.h>

#include <limits>

#include "harness/cli/commands.hpp"
#include "harness/io/quoting.hpp"
#include "harness/run/expectations.hpp"

namespace retick {
namespace {

/// The files of `--hashes` and `--probes`, which get a line for each tick.
class Traces {
public:
    Traces(const Arguments& arguments, const Scenario& scenario) : scenario_(scenario) {
        if (arguments.has("--hashes")) hashes_.emplace(*arguments.text("--hashes"));
        if (!arguments.has("--probes")) return;
        probes_.emplace(*arguments.text("--probes"));
        probes_->write("tick");
        for (const NamedProbe& probe : scenario.probes) probes_->write("," + csv_cell(probe.name));
        probes_->write("\n");
    }

    void add(const Simulation& simulation, std::uint64_t hash) {
        if (hashes_) hashes_->write(fmt::format("{} {}\n", simulation.tick(), hex(hash)));
        if (!probes_) return;
        probes_->write(std::to_string(simulation.tick()));
        for (const NamedProbe& probe : scenario_.probes)
            probes_->write("," + simulation.measure(probe.probe).to_string());
        probes_->write("\n");
    }

    void commit() {
        if (hashes_) hashes_->commit();
        if (probes_) probes_->commit();
    }

private:
    const Scenario& scenario_;
    std::optional<AtomicFile> hashes_;
    std::optional<AtomicFile> probes_;
};

Overrides overrides_of(const Arguments& arguments) {
    Overrides overrides{arguments.texts("--set"), arguments.integer("--ticks", 0, ticks_max)};
    if (const auto seed = arguments.integer("--seed", 0, std::numeric_limits<std::int64_t>::max())) {
        overrides.settings.push_back(fmt::format("seed={}", *seed));
    }
    return overrides;
}

Outcome report(const Console& console, Session& session, const Expectations& expectations, double wall_s) {
    Simulation& simulation = session.simulation();
    const Scenario& scenario = session.source().scenario();
    const std::string hash = hex(simulation.hash().sums().hash);
    const Json timings = session.timings().to_json(wall_s);
    console.say(fmt::format("{}  tick {}, hash {}, in {:.2f} s", scenario.name, simulation.tick(), hash, wall_s));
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
    Json counters = Json::object();
    for (const auto& [name, count] : simulation.counters()) counters.set(name, count);

    const bool passed = expectations.failures().empty();
    return {Json::object({{"name", scenario.name},
                          {"passed", passed},
                          {"ticks", simulation.tick()},
                          {"final_hash", hash},
                          {"threads", simulation.threads()},
                          {"probes", probes},
                          {"failed_expectations", expectations.failures_json()},
                          {"counters", counters},
                          {"timings", timings}}),
            passed ? ExitCode::success : ExitCode::failure};
}

Outcome run(const Invocation& invocation) {
    const Stopwatch stopwatch;
    const Arguments& arguments = invocation.arguments;
    const Source source = Source::open(*arguments.text("SOURCE"), *invocation.systems, overrides_of(arguments));
    Session session(source, invocation.session);
    session.require_faults_to_fit();
    Expectations expectations(source.scenario());
    Traces traces(arguments, source.scenario());
    for (Progress progress(invocation.console, source.scenario().name, source.last_tick()); !session.finished();) {
        const std::uint64_t hash = session.advance().sums().hash;
        traces.add(session.simulation(), hash);
        expectations.check(session.simulation());
        progress.update(session.simulation().tick());
    }
    traces.commit();
    return report(invocation.console, session, expectations, stopwatch.seconds());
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
                    {"--hashes", "FILE", "Write the hash of every tick"},
                    {"--probes", "FILE.csv", "Write every probe on every tick"}},
        .examples = "  retick run scenarios/trench.toml --set water.damping=0 --probes levels.csv",
        .run = run,
    };
}

}  // namespace retick
