#include "harness/scenario/scenario.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "harness/game/verbs.hpp"
#include "harness/io/names.hpp"
#include "harness/scenario/frames.hpp"
#include "harness/scenario/keys.hpp"
#include "harness/scenario/mentions.hpp"
#include "sim/engine/data/checker.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

std::vector<Parameter> top_level_parameters(std::span<const std::string> system_names, bool is_game) {
    std::vector<Parameter> parameters{
        Parameter::text("name", "what its goldens are filed under").optional(),
        Parameter::integer("seed", 0, std::numeric_limits<std::int64_t>::max(), "", "of all random numbers")
            .otherwise(0),
        Parameter::integer("ticks", 0, ticks_max, "", "the last tick, at 60 a second: ticks = 600"),
        Parameter::any("systems", "the systems to turn on: systems = [\"water\"], or [] for none"),
        Parameter::any("world", "a table with the size in voxels: [world], then size = [64, 64, 32]"),
    };
    for (const char* key : {"data", "start", "extends", "matrix", "build", "input", "probe", "expect", "frame"}) {
        parameters.push_back(Parameter::any(key, "").optional());
    }
    if (is_game) {
        std::erase_if(parameters, [](const Parameter& each) {
            return each.name == "systems" || each.name == "world" || each.name == "data" || each.name == "build";
        });
        parameters.push_back(Parameter::text("game", "the name that the game gives RETICK_OPEN"));
        parameters.push_back(Parameter::any(std::string(game_settings_key), "").optional());
        return parameters;
    }
    for (const std::string& system : system_names) {
        // Its settings would go under the same key.
        if (std::ranges::count(parameters, lower_case(system), &Parameter::name) > 0) {
            throw InputError(fmt::format(
                "the system {} has the name of another system or of a key of scenarios; rename your own", system));
        }
        parameters.push_back(Parameter::any(system, "").optional());
    }
    return parameters;
}

/// Only the size of a game's picture is the harness's to choose.
std::vector<Frame> parse_game_frames(const Value& tables, std::int64_t last_tick) {
    std::vector<Value> looks;
    for (Value table : tables_of(tables, "frame")) {
        for (const char* key : {"name", "ticks"}) table.take(key);
        looks.push_back(check_game_look(table));
    }
    std::vector<Frame> frames = parse_frames(tables, last_tick);
    for (std::size_t index = 0; index < frames.size(); ++index) frames[index].look = looks[index];
    return frames;
}

void read_game(const Value& checked, Scenario& scenario) {
    try {
        scenario.game = checked_game_name(checked["game"].text(), "a game");
    } catch (const InputError& error) {
        checked["game"].refuse(std::string(error.what()) + "; the program to run is given with --program");
    }
    Value settings = Value::table();
    for (const std::string& key : checked[game_settings_key].keys()) settings.set(key, checked[game_settings_key][key]);
    scenario.config.systems = {};
    scenario.config.settings = Value::table({{std::string(game_settings_key), settings}});
}

/// Checking makes a copy, and the inputs may be most of the memory in use.
Value without_inputs(const Value& document) {
    Value rest = Value::table().from(document.origin());
    for (const std::string& key : document.keys()) {
        if (key != "input") rest.set(key, document[key]);
    }
    return rest;
}

/// Removes a key that must be there.
Value take_required(Value& table, std::string_view key, std::string_view what) {
    if (!table.has(key)) table.refuse(fmt::format("{}: the key \"{}\" is missing", what, key));
    return table.take(key);
}

/// A tick, or a range in text.
TickRange ticks_in(const Value& tick) {
    return tick.type() == Value::Type::text ? TickRange::parse(tick.text(), tick.origin())
                                            : TickRange{tick.integer(), tick.integer()};
}

/// They are counted before any is made, as one line can ask for a thousand million.
std::int64_t count_inputs(std::span<const Value> tables, std::int64_t last_tick) {
    std::int64_t count = 0;
    for (const Value& table : tables) {
        const Value& tick = table["tick"];
        if (tick.is_none()) table.refuse("[[input]]: the key \"tick\" is missing");
        const TickRange ticks = ticks_in(tick);
        if (ticks.first == 0) tick.refuse("inputs begin at tick 1; for tick 0, make this a [[build]] step");
        tick_within(Value(ticks[ticks.count() - 1]).from(tick.origin()), 1, last_tick);
        count += ticks.count();
        if (count > inputs_max)
            tick.refuse(fmt::format("with this input the scenario is over the limit of {} inputs; repeat it less often",
                                    inputs_max));
    }
    return count;
}

std::vector<Input> parse_inputs(const Value& list, std::int64_t last_tick) {
    std::vector<Input> inputs;
    inputs.reserve(count_inputs(tables_of(list, "input"), last_tick));
    for (Value table : tables_of(list, "input")) {
        const TickRange ticks = ticks_in(table.take("tick"));
        for (std::int64_t index = 0; index < ticks.count(); ++index)
            inputs.push_back({.tick = ticks[index], .command = table});
    }
    std::ranges::stable_sort(inputs, {}, &Input::tick);
    for (std::uint32_t index = 0; index < inputs.size(); ++index) inputs[index].sequence = index;
    return inputs;
}

/// Where each probe is among the scenario's, by name.
using ProbeIndex = std::map<std::string, std::size_t>;

std::vector<NamedProbe> index_probes(const Value& tables, ProbeIndex& index) {
    std::vector<NamedProbe> probes;
    for (Value table : tables_of(tables, "probe")) {
        const Value name = take_required(table, "name", "[[probe]]");
        if (!index.emplace(name.text(), probes.size()).second) {
            name.refuse(fmt::format("two probes are named {}; rename one", name.to_string()));
        }
        probes.push_back({name.text(), std::move(table)});
    }
    return probes;
}

std::size_t probe_named(const Value& name, const Scenario& scenario, const ProbeIndex& index) {
    if (const auto exact = index.find(name.text()); exact != index.end()) return exact->second;
    std::vector<std::string> names;
    for (const NamedProbe& probe : scenario.probes) names.push_back(probe.name);
    if (const auto alike = index_of_name(names, name.text())) return *alike;
    name.refuse(fmt::format("no [[probe]] is named {}; {}", excerpt(name.to_string()), suggestion(name.text(), names)));
}

Expectation parse_expectation(const Value& table, const Scenario& scenario, const ProbeIndex& probes) {
    const Decimal limit = std::numeric_limits<std::int64_t>::max();
    const std::vector<Parameter> parameters{
        Parameter::text("probe", "the name of a [[probe]]"),
        Parameter::any("tick", "a tick, or a range such as \"0:600\""),
        Parameter::number("min", -limit, limit, "", "the least value that passes").optional(),
        Parameter::number("max", -limit, limit, "", "the greatest value that passes").optional(),
    };
    const Value checked = Checker().check(table, parameters, "[[expect]]");
    Expectation expectation{.probe = probe_named(checked["probe"], scenario, probes), .origin = table.origin()};

    const Value& tick = checked["tick"];
    expectation.ticks = ticks_in(tick);
    tick_within(Value(expectation.ticks.last).from(tick.origin()), 0, scenario.ticks);

    if (checked.has("min")) expectation.min = checked["min"].number();
    if (checked.has("max")) expectation.max = checked["max"].number();
    if (!expectation.min && !expectation.max) table.refuse("[[expect]] could never fail; give it min, max or both");
    if (expectation.min.value_or(-limit) > expectation.max.value_or(limit)) {
        table.refuse("[[expect]] could never pass, as min is above max; swap them");
    }
    return expectation;
}

Value to_table(const Expectation& expectation, const Scenario& scenario) {
    const TickRange& ticks = expectation.ticks;
    const std::string range = fmt::format("{}:{}:{}", ticks.first, ticks.last, ticks.step);
    return Value::table({{"probe", scenario.probes[expectation.probe].name},
                         {"tick", ticks.first == ticks.last ? Value(ticks.first) : Value(range)},
                         {"min", expectation.min ? Value(*expectation.min) : Value()},
                         {"max", expectation.max ? Value(*expectation.max) : Value()}});
}

Value with_key(Value table, std::string_view key, Value value) {
    table.set(key, std::move(value));
    return table;
}

/// Adds `[[key]]` with a table for each item, unless there are none.
template <class Item, class ToTable>
void add_tables(Value& document, std::string_view key, const std::vector<Item>& items, ToTable to_table) {
    Value tables = Value::list();
    for (const Item& item : items) tables.append(to_table(item));
    if (!items.empty()) document.set(key, std::move(tables));
}

}  // namespace

std::span<const Input> Scenario::inputs_at(std::int64_t tick) const {
    return std::ranges::equal_range(inputs, tick, {}, &Input::tick);
}

void Scenario::end_at(std::int64_t tick) {
    if (tick < ticks && !probes.empty()) {
        Mentions later;
        for (const Input& input : inputs) {
            if (input.tick > tick) later.add(input.command);
        }
        for (NamedProbe& probe : probes) probe.may_name_nothing |= later.could_bring(probe.probe);
    }
    ticks = tick;
    std::erase_if(inputs, [&](const Input& input) { return input.tick > tick; });
    skipped_expectations += static_cast<std::int64_t>(
        std::erase_if(expectations, [&](const Expectation& each) { return each.ticks.first > tick; }));
    for (Expectation& expectation : expectations) expectation.ticks.last = std::min(expectation.ticks.last, tick);
    for (Frame& frame : frames) std::erase_if(frame.ticks, [&](std::int64_t at) { return at > tick; });
}

void Scenario::begin_at(std::int64_t tick) {
    build.clear();
    std::erase_if(inputs, [&](const Input& input) { return input.tick <= tick; });
    for (Expectation& expectation : expectations) {
        TickRange& range = expectation.ticks;
        if (range.first < tick) range.first += divide_up(tick - range.first, range.step) * range.step;
    }
    skipped_expectations += static_cast<std::int64_t>(
        std::erase_if(expectations, [](const Expectation& each) { return each.ticks.first > each.ticks.last; }));
    for (NamedProbe& probe : probes) probe.may_name_nothing = true;
    for (Frame& frame : frames) std::erase_if(frame.ticks, [&](std::int64_t at) { return at < tick; });
}

std::vector<std::string> embedding_notices(const Scenario& scenario) {
    std::vector<std::string> notices;
    for (const std::string& file : scenario.outside_files) {
        notices.push_back(
            fmt::format("embedding {}, which is outside the scenario's folder; whoever gets this run "
                        "gets what it uses of that file",
                        file));
    }
    return notices;
}

Scenario parse_scenario(const Value& document, const std::string& default_name,
                        std::span<const std::string> system_names) {
    const Value checked =
        Checker().check(without_inputs(document), top_level_parameters(system_names, document.has("game")), "scenario");
    // These are known, so that a misspelling of one is mended, but they are done with when a file is read.
    for (const char* key : {"extends", "matrix"}) {
        if (checked.has(key)) checked[key].refuse(fmt::format("{} can only be given in a scenario's file", key));
    }
    Scenario scenario{
        .name = file_safe_name(checked.has("name") ? checked["name"] : Value(default_name).from(document.origin())),
        .origin = document.origin(),
        .ticks = checked["ticks"].integer(),
        .config = {.seed = static_cast<std::uint64_t>(checked["seed"].integer()),
                   .world = checked["world"],
                   .systems = checked["systems"],
                   .data = checked["data"]},
    };
    for (const std::string& system : system_names) scenario.config.settings.set(system, checked[system]);
    if (checked.has("game")) read_game(checked, scenario);
    for (const Value& step : tables_of(checked["build"], "build")) scenario.build.push_back(step);
    scenario.inputs = parse_inputs(document["input"], scenario.ticks);
    ProbeIndex probes;
    scenario.probes = index_probes(checked["probe"], probes);
    for (const Value& table : tables_of(checked["expect"], "expect")) {
        scenario.expectations.push_back(parse_expectation(table, scenario, probes));
    }
    scenario.frames = (scenario.game.empty() ? parse_frames : parse_game_frames)(checked["frame"], scenario.ticks);
    return scenario;
}

std::vector<NamedProbe> parse_probes(const Value& tables) {
    ProbeIndex index;
    return index_probes(tables, index);
}

Value to_document(const Scenario& scenario) {
    Value document = Value::table({{"name", scenario.name},
                                   {"seed", scenario.config.seed},
                                   {"ticks", scenario.ticks},
                                   {"systems", scenario.config.systems},
                                   {"world", scenario.config.world},
                                   {"data", scenario.config.data}});
    if (!scenario.game.empty()) document.set("game", scenario.game);
    document.merge(scenario.config.settings);
    add_tables(document, "build", scenario.build, [](const Value& step) { return step; });
    add_tables(document, "input", scenario.inputs,
               [](const Input& input) { return with_key(input.command, "tick", input.tick); });
    add_tables(document, "probe", scenario.probes,
               [](const NamedProbe& probe) { return with_key(probe.probe, "name", probe.name); });
    add_tables(document, "expect", scenario.expectations,
               [&](const Expectation& expectation) { return to_table(expectation, scenario); });
    add_tables(document, "frame", scenario.frames, [](const Frame& frame) {
        return with_key(with_key(frame.look, "name", frame.name), "ticks",
                        Value::list({frame.ticks.begin(), frame.ticks.end()}));
    });
    return document;
}

void refuse_a_game(const Value& document) {
    if (!document.has("game")) return;
    document["game"].refuse(fmt::format("this is a run of the game {}; say how to start it with --program 'COMMAND'",
                                        excerpt(document["game"].to_string())));
}

Frame default_game_frame() {
    return {.name = "picture", .look = check_game_look({})};
}

Value check_game_look(const Value& look) {
    constexpr int picture_side_max = 16384;
    const std::vector<Parameter> parameters{
        Parameter::numbers("size", 2, 1, picture_side_max, "pixels", "width and height")
            .otherwise(Value::list({640, 360}))};
    Value checked = Checker().check(look, parameters, "a game's [[frame]]");
    checked["size"].point();  // which refuses a fraction
    return checked;
}

}  // namespace retick
