#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/cli/game_commands.hpp"
#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/run/condition.hpp"
#include "harness/run/expectations.hpp"
#include "harness/run/missing_thing.hpp"
#include "harness/scenario/document.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

std::vector<NamedProbe> probes_in_file(const Path& file) {
    std::vector<NamedProbe> probes = parse_probes(read_document(file)["probe"]);
    if (probes.empty())
        throw InputError("there is no [[probe]] table in this file; write one as in a scenario", Origin(file.string()));
    return probes;
}

/// One of `--probes-from`, else one of the source's own, else one of the `plain` ones that need no keys. It is yet to
/// be checked.
NamedProbe probe_to_watch(const std::string& name, const Arguments& arguments, const Scenario& scenario,
                          std::span<const std::string> plain) {
    std::vector<NamedProbe> probes;
    if (const auto file = arguments.text("--probes-from")) probes = probes_in_file(*file);
    std::ranges::copy(scenario.probes, std::back_inserter(probes));
    for (const std::string& probe : plain) probes.push_back({probe, Value::table({{"of", probe}})});
    auto found = std::ranges::find(probes, name, &NamedProbe::name);
    if (found == probes.end())
        found = std::ranges::find(probes, folded(name), [](const NamedProbe& probe) { return folded(probe.name); });
    if (found != probes.end()) return *found;
    std::vector<std::string> names;
    for (const NamedProbe& probe : probes) names.push_back(probe.name);
    throw InputError(fmt::format("there is no probe {}; {}; --probes-from adds others", toml_string(excerpt(name)),
                                 suggestion(name, names)),
                     scenario.origin);
}

std::vector<std::string> probes_without_keys(const Simulation& simulation) {
    std::vector<std::string> names;
    for (const SystemEntry& entry : simulation.systems()) {
        for (const Probe& probe : entry.probes) {
            if (std::ranges::none_of(probe.parameters, &Parameter::required)) names.push_back(probe.name);
        }
    }
    return names;
}

/// What a search has seen so far.
struct Findings {
    /// Where the condition first held, and the value there.
    std::optional<std::int64_t> tick;
    std::optional<Decimal> value;
    /// What the probe names, if that did not exist at that tick.
    std::optional<std::string> absent_kind;
    /// The range of the values up to there.
    std::optional<Decimal> least;
    std::optional<Decimal> greatest;
    /// The first of those ticks at which simulating did not give a replay's hash.
    std::optional<std::int64_t> first_bad_tick;

    void add(std::int64_t now, Decimal reading, const Condition& condition) {
        least = std::min(least.value_or(reading), reading);
        greatest = std::max(greatest.value_or(reading), reading);
        if (!condition.holds_for(reading)) return;
        tick = now;
        value = reading;
    }
};

/// Measures one probe at every tick, as no shortcut can know what happens between two that it looks at.
class TickSearch : public Findings {
public:
    TickSearch(Session& session, NamedProbe probe, Condition condition, bool follows_keyframes)
        : session_(session),
          probe_(std::move(probe)),
          condition_(std::move(condition)),
          follows_keyframes_(follows_keyframes) {}

    void run(TickRange ticks, const Console& console) {
        Progress progress(console, "find", ticks.count());
        session_.seek(ticks.first);
        // A reading of 0 may only mean a misspelt name, so the search goes on until the thing has been seen.
        for (look(); (!tick || !is_seen_) && session_.next_tick() <= ticks.last; look()) {
            session_.advance();
            progress.update(session_.simulation().tick() - ticks.first);
        }
        if (!is_seen_) refuse_name(probe_, *absent_kind, session_.source().scenario());
    }

private:
    void look() {
        const Simulation& simulation = session_.simulation();
        const std::int64_t now = simulation.tick();
        if (!tick && !session_.matches_recording()) {
            if (!first_bad_tick) first_bad_tick = now;
            rejoin_recording(now);
        }
        const std::optional<std::string> kind = missing_thing(simulation, probe_.probe);
        is_seen_ = is_seen_ || !kind;
        if (tick) return;
        absent_kind = kind;
        add(now, simulation.measure(probe_.probe), condition_);
    }

    /// So that each tick has the state that `inspect` shows for it.
    void rejoin_recording(std::int64_t now) {
        if (!follows_keyframes_ || now < next_keyframe_) return;
        const std::optional<Keyframe> keyframe = session_.source().replay()->keyframe_from(now);
        next_keyframe_ = keyframe ? keyframe->tick : ticks_max + 1;
        if (next_keyframe_ == now) session_.load(*keyframe);
    }

    Session& session_;
    NamedProbe probe_;
    Condition condition_;
    bool follows_keyframes_;
    bool is_seen_ = false;
    std::int64_t next_keyframe_ = 0;
};

void warn_of_doubts(const Findings& search, const Scenario& scenario, const Replay* replay, const Console& console) {
    const Origin& origin = scenario.origin;
    if (search.tick && search.absent_kind) {
        console.warn(fmt::format("there is no such {} at tick {}, so the probe reads 0; --from begins later",
                                 *search.absent_kind, *search.tick),
                     origin);
    }
    if (search.first_bad_tick) {
        console.warn(fmt::format("tick {} differs from the recording, so from there on only its keyframes have the "
                                 "recorded values; `{} verify {}` says how",
                                 *search.first_bad_tick, program_word(), path_word(origin.file())),
                     origin);
    }
    if (replay == nullptr || replay->complete() || search.tick) return;
    if (scenario.ticks >= replay->last_tick()) replay->require_sound_end();
    console.warn(incomplete_notice(*replay), origin);
}

Outcome report_findings(const Findings& search, const Condition& condition, const std::string& name, TickRange ticks,
                        const Console& console) {
    if (search.tick) {
        console.say(fmt::format("{}  {} first at {}, where it is {}", name, condition.to_string(),
                                tick_and_time(*search.tick), search.value->to_string()));
    } else {
        console.fail(fmt::format("{}  {} at no tick from {} to {}; it stays within {} to {}", name,
                                 condition.to_string(), ticks.first, ticks.last, search.least->to_string(),
                                 search.greatest->to_string()));
    }
    return {Json::object({{"name", name},
                          {"tick", search.tick},
                          {"value", search.value},
                          {"least", search.least},
                          {"greatest", search.greatest},
                          {"ticks_searched", search.tick.value_or(ticks.last) - ticks.first + 1},
                          {"first_bad_tick", search.first_bad_tick}}),
            search.tick ? ExitCode::success : ExitCode::failure};
}

Outcome find_in_game(const Invocation& invocation, const Condition& condition, const Overrides& overrides) {
    const Arguments& arguments = invocation.arguments;
    OpenedGame game(invocation, overrides);
    SubjectRun& run = game.run;
    const Scenario& scenario = run.subject().scenario();
    const GameDescription described = game.factory.describe(scenario);
    const Value probe =
        check_game_probe(described, probe_to_watch(condition.probe, arguments, scenario, described.probes).probe);
    const std::int64_t first = scenario.first_tick();
    run.require_tick(first);
    const TickRange ticks{arguments.integer("--from", first, run.last_whole_tick()).value_or(first),
                          run.last_whole_tick()};
    Findings search;
    for (std::int64_t tick = ticks.first; tick <= ticks.last && !search.tick; ++tick) {
        tick == ticks.first ? run.seek(tick) : run.advance();
        if (!search.first_bad_tick && !run.matches_recording()) search.first_bad_tick = tick;
        search.add(tick, run.subject().measure(probe), condition);
    }
    warn_of_doubts(search, scenario, run.replay(), invocation.console);
    return report_findings(search, condition, scenario.name, ticks, invocation.console);
}

Outcome find_tick(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Console& console = invocation.console;
    const Condition condition = Condition::parse(*arguments.text("--when"));
    const Overrides overrides{arguments.texts("--set"), arguments.integer("--ticks", 0, ticks_max)};
    if (invocation.program) return find_in_game(invocation, condition, overrides);
    const Source source = Source::open(*arguments.text("SOURCE"), *invocation.systems, overrides);
    source.require_tick(source.first_tick());
    const std::int64_t last = source.last_whole_tick();
    const TickRange ticks{arguments.integer("--from", source.first_tick(), last).value_or(source.first_tick()), last};
    Session session(source, invocation.session);
    session.require_faults_to_fit();
    NamedProbe probe =
        probe_to_watch(condition.probe, arguments, source.scenario(), probes_without_keys(session.simulation()));
    probe.probe = session.simulation().check_probe(probe.probe);
    TickSearch search(session, {probe.name, probe.probe}, condition, invocation.session.faults.empty());
    search.run(ticks, console);
    warn_of_doubts(search, source.scenario(), source.replay(), console);
    return report_findings(search, condition, source.scenario().name, ticks, console);
}

}  // namespace

CliCommand find_command() {
    return {
        .name = "find",
        .about = "Find the first tick at which a probe meets a condition",
        .options = {source_option,
                    {"--when", "'NAME OP NUMBER'",
                     "The condition. OP is <, <=, >, >=, == or !=", CliOption::Count::required},
                    {"--probes-from", "FILE.toml", "More [[probe]] tables, which go before the source's own"},
                    {"--from", "T", "Begin at tick T, which in a replay is reached through its keyframes"},
                    {"--ticks", "N", "End at tick N"},
                    {"--set", "KEY=VALUE", "Change a key of the scenario", CliOption::Count::any}},
        .examples =
            "  retick find scenarios/trench.toml --when 'pond < 8'\n"
            "  retick find bug.rtk --when 'cellar > 0' --probes-from cellar.toml",
        .run = find_tick,
        .takes_each_of_a_matrix = true,
    };
}

}  // namespace retick
