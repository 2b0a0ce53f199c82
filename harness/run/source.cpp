#include "harness/run/source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/io/self.hpp"
#include "harness/replay/state_codec.hpp"
#include "harness/run/keyframes.hpp"
#include "harness/run/start.hpp"
#include "sim/engine/data/text.hpp"
#include "sim/engine/schedule/key_migration.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick {
namespace {

/// Probes only look at the state, so an old replay can do without those that no longer exist.
void drop_unknown_probes(Scenario& scenario, const SystemList& systems) {
    Simulation simulation(scenario.config, {.threads = 1}, systems);
    for (std::size_t index = scenario.probes.size(); index-- > 0;) {
        try {
            simulation.check_probe(scenario.probes[index].probe);
        } catch (const InputError& error) {
            scenario.warnings.push_back(fmt::format("the probe {} and its expectations are left out: {}",
                                                    toml_string(scenario.probes[index].name), error.what()));
            scenario.probes.erase(scenario.probes.begin() + static_cast<std::ptrdiff_t>(index));
            scenario.skipped_expectations += static_cast<std::int64_t>(
                std::erase_if(scenario.expectations, [&](const Expectation& each) { return each.probe == index; }));
            for (Expectation& each : scenario.expectations) each.probe -= each.probe > index ? 1 : 0;
        }
    }
}

/// A replay cannot be mended, and may have been stopped before the input that makes what a probe names. So it fails
/// for such a probe only when it ran to its end and an expectation rests on it.
void excuse_probes(Scenario& scenario, std::int64_t last_tick) {
    std::vector<bool> is_judged(scenario.probes.size());
    for (const Expectation& expectation : scenario.expectations) is_judged[expectation.probe] = true;
    for (std::size_t index = 0; index < is_judged.size(); ++index)
        scenario.probes[index].may_name_nothing |= !is_judged[index] || last_tick < scenario.ticks;
}

Scenario scenario_of(const Replay& replay, const SystemList& systems) {
    Value document = replay.header().scenario;
    refuse_a_game(document);
    const std::vector<std::string> moved = moved_rules(replay, systems);
    try {
        KeyMigration(systems).upgrade_recorded(document, versions_of(replay));
        if (!moved.empty()) drop_the_unknown(document, systems);
        Scenario scenario = parse_scenario(document, "replay", system_names(systems));
        scenario.config.assets = replay.assets();
        if (!moved.empty()) drop_unknown_probes(scenario, systems);
        if (!replay.header().built) scenario.begin_at(replay.first_tick());
        // Keyframes can be shown without the build steps, so those are checked only when they are about to run.
        std::vector<Value> build = std::exchange(scenario.build, {});
        const std::vector<std::string> warnings = scenario.warnings;
        resolve(scenario, systems);
        // A replay spells out every default, and nobody can edit it, so its old keys are nothing to warn of.
        scenario.warnings = warnings;
        scenario.build = std::move(build);
        const std::int64_t last_tick = last_tick_to_run(replay, scenario.ticks);
        excuse_probes(scenario, last_tick);
        scenario.end_at(last_tick);
        if (replay.has_damaged_end()) scenario.warnings.push_back(incomplete_notice(replay));
        return scenario;
    } catch (const InputError& error) {
        if (moved.empty()) throw;
        throw InputError(fmt::format("this replay was recorded under other rules ({}), and today's refuse it: {}",
                                     join(moved), error.what()),
                         Origin(replay.path().string()));
    }
}

/// They are counted before any is kept, so that too many cost no memory.
void require_inputs_to_fit(const Replay& replay, std::int64_t last_tick) {
    std::int64_t count = 0;
    const auto add = [&](const std::vector<Input>& inputs) {
        count += std::ssize(inputs);
        if (count <= inputs_max) return;
        throw InputError(fmt::format("by tick {} this replay has over {} inputs, the limit for a command that holds "
                                     "them all; cut out a part with `{} trim`",
                                     inputs.front().tick, inputs_max, program_word()),
                         Origin(replay.path().string()));
    };
    if (replay.has_ticks()) {
        for (TickReader reader = replay.read_from(replay.first_tick()); reader->tick < last_tick && reader.next();)
            add(reader->inputs);
    }
    if (last_tick > replay.last_tick()) add(replay.unfinished_inputs());
}

}  // namespace

std::int64_t last_tick_to_run(const Replay& replay, std::int64_t planned) {
    const bool crashed = !replay.complete() && !replay.is_salvaged() && replay.last_tick() != planned;
    return replay.last_tick() + (crashed ? 1 : 0);
}

std::vector<Input> all_inputs_of(const Replay& replay, std::int64_t last_tick) {
    require_inputs_to_fit(replay, last_tick);
    std::vector<Input> inputs;
    if (replay.has_ticks()) {
        for (TickReader reader = replay.read_from(replay.first_tick()); reader->tick < last_tick && reader.next();)
            inputs.insert(inputs.end(), reader->inputs.begin(), reader->inputs.end());
    }
    if (last_tick > replay.last_tick()) std::ranges::copy(replay.unfinished_inputs(), std::back_inserter(inputs));
    return inputs;
}

void drop_the_unknown(Value& document, const SystemList& systems) {
    KeyMigration(systems).upgrade_document(document);
    const Simulation everything = simulation_of_everything(systems);
    const auto drop_keys = [](Value table, const auto& is_known) {
        for (const std::string& key : std::vector(table.keys().begin(), table.keys().end())) {
            if (!is_known(key)) table.take(key);
        }
        return table;
    };
    const Value recorded = document.take("systems");
    Value kept = Value::list();
    for (const Value& name : recorded.items()) {
        const Value settings = document.take(name.text());
        const auto entry = std::ranges::find(everything.systems(), name.text(),
                                             [](const SystemEntry& known) { return known.info.name; });
        if (entry == everything.systems().end()) continue;
        kept.append(name);
        document.set(name.text(), drop_keys(settings, [&](const std::string& key) {
                         return std::ranges::count(entry->settings, key, &Parameter::name) > 0;
                     }));
    }
    document.set("systems", kept);
    const Value built_in = built_in_data(systems);
    document.set("data", drop_keys(document["data"], [&](const std::string& key) {
                     return built_in.has(key) || everything.config().data.has(key);
                 }));
}

std::vector<std::string> moved_rules(const Replay& replay, const SystemList& systems) {
    std::vector<std::string> moved;
    const ReplayHeader& header = replay.header();
    if (header.hash_version != hash_version) {
        moved.push_back(fmt::format("hash version {} -> {}", header.hash_version, hash_version));
    }
    // Only a game itself knows its version.
    if (!game_of(header).empty()) return moved;
    for (const RulesVersion& then : header.rules) {
        const auto type =
            std::ranges::find(systems, then.system, [](const SystemType& known) { return known.info.name; });
        // The scheduler's own system, which is the first, is in no list.
        const int own_version = &then == header.rules.data() ? SystemInfo().rules_version : 0;
        const int now = type != systems.end() ? type->info.rules_version : own_version;
        if (now == then.version) continue;
        moved.push_back(
            fmt::format("{} rules {} -> {}", then.system, then.version, now != 0 ? std::to_string(now) : "none"));
    }
    return moved;
}

Source::Source(Scenario scenario, const SystemList& systems) : scenario_(std::move(scenario)), systems_(&systems) {}

Source::Source(Replay replay, const SystemList& systems)
    : scenario_(scenario_of(replay, systems)), replay_(std::move(replay)), systems_(&systems) {}

Source Source::open(const Path& path, const SystemList& systems, const Overrides& overrides) {
    const Overrides but_ticks{.settings = overrides.settings, .keep_written = overrides.keep_written};
    Source source = is_replay(path) ? Source(Replay(path), systems)
                                    : Source(load_scenario(path, but_ticks, systems, parse_started_scenario), systems);
    if (source.replay_ && !overrides.settings.empty()) {
        source = {with_settings(source.whole_scenario(), overrides.settings, systems), systems};
    }
    if (overrides.ticks) {
        if (*overrides.ticks < source.first_tick()) source.require_tick(*overrides.ticks);
        if (source.replay_) excuse_probes(source.scenario_, *overrides.ticks);
        source.scenario_.end_at(*overrides.ticks);
    }
    return source;
}

Scenario Source::whole_scenario() const {
    Scenario scenario = scenario_;
    if (!replay_) return scenario;
    scenario.inputs = all_inputs_of(*replay_, last_tick());
    if (!is_built()) {
        Simulation simulation(scenario.config, {.threads = 1}, *systems_);
        const LoadReport report = load_keyframe(*replay_, replay_->keyframe_for(first_tick()), simulation, *systems_);
        require_whole(report, *replay_, simulation);
        std::ranges::move(warnings_of(report), std::back_inserter(scenario.warnings));
        scenario.start = {first_tick(), clone_state(simulation.state())};
    }
    scenario.end_at(last_tick());
    resolve(scenario, *systems_);
    return scenario;
}

void Source::require_tick(std::int64_t tick) const {
    if (replay_) replay_->require_tick(tick);
    if (tick >= first_tick() && tick <= last_tick()) return;
    throw InputError(fmt::format("there is no tick {}; choose one from {} to {}", tick, first_tick(), last_tick()),
                     scenario_.origin);
}

std::vector<Input> Source::inputs_at(std::int64_t tick) const {
    if (!replay_) {
        const std::span<const Input> inputs = scenario_.inputs_at(tick);
        return {inputs.begin(), inputs.end()};
    }
    if (tick <= first_tick() || tick > replay_->last_tick() + 1) return {};
    TickReader reader = replay_->read_from(tick - 1);
    return reader.next() ? reader->inputs : replay_->unfinished_inputs();
}

}  // namespace retick
