#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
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

/// One of `--probes-from`, else one of the source's own, else one of the systems' that needs no keys.
NamedProbe probe_to_watch(const std::string& name, const Arguments& arguments, Session& session) {
    Simulation& simulation = session.simulation();
    std::vector<NamedProbe> probes;
    if (const auto file = arguments.text("--probes-from")) probes = probes_in_file(*file);
    std::ranges::copy(session.source().scenario().probes, std::back_inserter(probes));
    for (const SystemEntry& entry : simulation.systems()) {
        for (const Probe& probe : entry.probes) {
            if (std::ranges::any_of(probe.parameters, &Parameter::required)) continue;
            probes.push_back({probe.name, Value::table({{"of", probe.name}})});
        }
    }
    auto found = std::ranges::find(probes, name, &NamedProbe::name);
    if (found == probes.end())
        found = std::ranges::find(probes, folded(name), [](const NamedProbe& probe) { return folded(probe.name); });
    if (found != probes.end()) return {found->name, simulation.check_probe(found->probe)};
    std::vector<std::string> names;
    for (const NamedProbe& probe : probes) names.push_back(probe.name);
    throw InputError(fmt::format("there is no probe {}; {}; --probes-from adds others", toml_string(excerpt(name)),
                                 suggestion(name, names)),
                     session.source().scenario().origin);
}

/// Measures one probe at every tick, as no shortcut can know what happens between two that it looks at.
class TickSearch {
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
        const Decimal reading = simulation.measure(probe_.probe);
        least = std::min(least.value_or(reading), reading);
        greatest = std::max(greatest.value_or(reading), reading);
        if (!condition_.holds_for(reading)) return;
        tick = now;
        value = reading;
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

void warn_of_doubts(const TickSearch& search, const Source& source, const Console& console) {
    const Origin& origin = source.scenario().origin;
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
    const Replay* replay = source.replay();
    if (replay == nullptr || replay->complete() || search.tick) return;
    if (source.last_tick() >= replay->last_tick()) replay->require_sound_end();
    console.warn(incomplete_notice(*replay), origin);
}

Outcome find_tick(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Console& console = invocation.console;
    const Condition condition = Condition::parse(*arguments.text("--when"));
    const Source source = Source::open(*arguments.text("SOURCE"), *invocation.systems,
                                       {arguments.texts("--set"), arguments.integer("--ticks", 0, ticks_max)});
    source.require_tick(source.first_tick());
    const std::int64_t last = source.last_whole_tick();
    const TickRange ticks{arguments.integer("--from", source.first_tick(), last).value_or(source.first_tick()), last};
    Session session(source, invocation.session);
    session.require_faults_to_fit();
    TickSearch search(session, probe_to_watch(condition.probe, arguments, session), condition,
                      invocation.session.faults.empty());
    search.run(ticks, console);
    warn_of_doubts(search, source, console);

    const std::string& name = source.scenario().name;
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
