#include "harness/scenario/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/import/import.hpp"
#include "harness/io/console.hpp"
#include "harness/io/guard.hpp"
#include "harness/io/names.hpp"
#include "harness/scenario/data_names.hpp"
#include "harness/scenario/document.hpp"
#include "harness/scenario/key_case.hpp"
#include "harness/scenario/keys.hpp"
#include "sim/engine/data/checker.hpp"
#include "sim/engine/data/text.hpp"
#include "sim/engine/data/toml.hpp"
#include "sim/engine/data/toml_spelling.hpp"
#include "sim/engine/schedule/key_migration.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick {
namespace {

/// Reads the files that a scenario names, and keeps their warnings in it.
FileLoader importer_for(Scenario& scenario) {
    // An input with a range of ticks names its file again for each.
    return [&scenario, read = std::map<std::string, Bytes>()](std::string_view format, const Value& name,
                                                              const Value& arguments) mutable {
        const ReadingSources reading;
        const Path path = path_from(name);
        const std::string request = fmt::format("{} {} {}", format, arguments.to_string(), path.string());
        if (const auto known = read.find(request); known != read.end()) return known->second;
        const Warn warn = [&](const std::string& message) {
            scenario.warnings.push_back(located(message, Origin(path.string())));
        };
        try {
            return read[request] = import_file(format, path, arguments, warn);
        } catch (const InputError& error) {
            name.refuse(located(error.what(), error.origin()));
        }
    };
}

/// `data` is a table, a file, or a list of either, each laid over those before it.
void lay_data(Value& merged, const Value& data, const SystemList& systems, KeyMigration& migration) {
    if (data.type() == Value::Type::list) {
        for (const Value& part : data.items()) lay_data(merged, part, systems, migration);
        return;
    }
    Value table = data.type() == Value::Type::text ? read_toml(path_from(data)) : data;
    migration.upgrade_data(table);
    merged.merge(spelt_to_lay_over(merged, std::move(table), systems));
}

using TomlParser = Value (*)(std::string_view, const Origin&);

Value parse_setting_value(std::string_view text, const Origin& origin, TomlParser parse) {
    try {
        return parse(fmt::format("value = {}", text), origin)["value"];
    } catch (const InputError&) {
        const std::optional<Decimal> number = Decimal::parse(text);  // such as .5, which TOML refuses
        return number ? Value(*number) : Value(std::string(text));
    }
}

/// `a.b=1` as the table `{a = {b = 1}}`.
Value parse_setting(std::string_view setting, TomlParser parse = parse_toml) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos) {
        throw InputError(fmt::format("--set {} has no value; write KEY=VALUE, such as water.damping=0", setting));
    }
    const Origin origin(fmt::format("--set {}", setting.substr(0, equals)));
    return under_dotted_key(setting.substr(0, equals),
                            parse_setting_value(setting.substr(equals + 1), origin, parse).from(origin));
}

/// A table that is copied from a data file into a scenario needs a longer name, which no near spelling would suggest.
void refuse_stray_data(const Value& document, const SystemList& systems) {
    const Value built_in = built_in_data(systems);
    const std::vector<std::string> names = system_names(systems);
    for (const std::string& key : document.keys()) {
        if (!built_in.has(key) || std::ranges::count(names, key) > 0) continue;
        document[key].refuse(fmt::format("{0} is data; in a scenario, write data.{0}", key));
    }
}

void apply_change(Value& document, Value change, const SystemList& systems, KeyMigration& migration) {
    lower_keys(change);
    Value data = document.take("data");
    lay_data(data, change.take("data"), systems, migration);
    document.set("data", std::move(data));
    migration.upgrade_document(change);
    document.merge(change.from(document.origin()));
}

void apply_settings(Value& document, std::span<const std::string> settings, const SystemList& systems,
                    KeyMigration& migration) {
    for (const std::string& setting : settings) apply_change(document, parse_setting(setting), systems, migration);
}

Combination only_combination(const Value& matrix, const SpeltPath& path, std::span<const std::string> settings) {
    Value all_set;
    for (const std::string& setting : settings) all_set.merge(parse_setting(setting));
    std::vector<Combination> combinations = combinations_of(matrix, path, all_set);
    if (combinations.size() > 1) throw SeveralScenarios(path, std::move(combinations), matrix.origin());
    return combinations.front();
}

void add_warnings(Scenario& scenario, const std::vector<Notice>& warnings) {
    for (const Notice& warning : warnings) scenario.warnings.push_back(located(warning.message, warning.origin));
}

}  // namespace

std::vector<std::string> system_names(const SystemList& systems) {
    std::vector<std::string> names;
    for (const SystemType& type : systems) names.emplace_back(type.info.name);
    return names;
}

Scenario load_scenario(const Path& given, const Overrides& overrides, const SystemList& systems,
                       const StartParser& parse_started) {
    const ReadingSources reading;
    const SpeltPath spelt = SpeltPath::of(given);
    const Path& path = spelt.file;
    Value document = read_document(path);
    refuse_a_game(document);
    const Combination combination = only_combination(document.take("matrix"), spelt, overrides.settings);
    KeyMigration migration(systems);
    migration.upgrade_settings(document);
    Value data;
    lay_data(data, document["data"], systems, migration);
    document.set("data", std::move(data));
    for (const std::string& key : combination.values.keys())
        apply_change(document, under_dotted_key(key, combination.values[key]), systems, migration);
    apply_settings(document, overrides.settings, systems, migration);
    refuse_stray_data(document, systems);
    Scenario scenario;
    if (document.has("start")) {
        const Value start = check_start(document.take("start"));
        scenario = parse_started(document, path_from(start["replay"]), start["tick"], path.stem().string(), systems);
    } else {
        scenario = parse_scenario(document, path.stem().string(), system_names(systems));
    }
    scenario.name = combination.name_for(scenario.name);
    scenario.matrix = combination.values;
    add_warnings(scenario, migration.warnings());
    if (overrides.keep_written) scenario.written = std::make_shared<const Scenario>(scenario);
    resolve(scenario, systems, importer_for(scenario));
    scenario.outside_files = outside_of(path, reading.files());
    if (overrides.ticks) scenario.end_at(*overrides.ticks);
    return scenario;
}

Scenario with_settings(const Scenario& scenario, std::span<const std::string> settings, const SystemList& systems) {
    const std::vector<std::string> names = system_names(systems);
    Value document = to_document(scenario);
    KeyMigration migration(systems);
    apply_settings(document.from(scenario.origin), settings, systems, migration);
    Scenario changed = parse_scenario(document, scenario.name, names);
    changed.config.assets = scenario.config.assets;
    changed.start = scenario.start;
    changed.warnings = scenario.warnings;
    add_warnings(changed, migration.warnings());
    changed.skipped_expectations = scenario.skipped_expectations;
    for (NamedProbe& probe : changed.probes) {
        const auto before = std::ranges::find(scenario.probes, probe.name, &NamedProbe::name);
        probe.may_name_nothing = before != scenario.probes.end() && before->may_name_nothing;
    }
    resolve(changed, systems, importer_for(changed));
    return changed;
}

std::vector<ListedScenario> list_scenarios(const Path& path) {
    const SpeltPath spelt = SpeltPath::of(path);
    const Value document = read_document(spelt.file);
    const std::string name = document.has("name") ? file_safe_name(document["name"]) : spelt.file.stem().string();
    std::vector<ListedScenario> listed;
    for (const Combination& each : combinations_of(document["matrix"], spelt))
        listed.push_back({each.name_for(name), spelt.file, each});
    return listed;
}

void resolve(Scenario& scenario, const SystemList& systems, FileLoader load_file) {
    Simulation simulation(scenario.config, {.threads = 1, .load_file = std::move(load_file)}, systems);
    for (Value& step : scenario.build) step = simulation.check_command(step);
    for (Input& input : scenario.inputs) input.command = simulation.check_command(input.command);
    for (NamedProbe& probe : scenario.probes) probe.probe = simulation.check_probe(probe.probe);
    scenario.config = simulation.config();
    add_warnings(scenario, simulation.migration_warnings());
}

Value check_start(const Value& start) {
    const std::vector<Parameter> parameters{
        Parameter::text("replay", "the path of a replay"),
        Parameter::integer("tick", 0, ticks_max, "", "the tick whose state the scenario begins with"),
    };
    return Checker().check(start, parameters, "start");
}

std::vector<std::string> outside_of(const Path& scenario, const std::vector<Path>& files) {
    std::error_code ignored;
    const Path folder = std::filesystem::canonical(std::filesystem::absolute(scenario).parent_path(), ignored);
    std::set<Path> seen;
    std::vector<std::string> outside;
    for (const Path& file : files) {
        const Path real = std::filesystem::canonical(file, ignored);
        if (file == scenario || real.empty() || !seen.insert(real).second) continue;
        if (std::ranges::mismatch(folder, real).in1 != folder.end()) outside.push_back(file.string());
    }
    return outside;
}

Value with_plain_settings(Value document, std::span<const std::string> settings) {
    for (const std::string& setting : settings) {
        Value change = parse_setting(setting);
        Value spelt = parse_setting(setting, parse_toml_spelling_floats);
        lower_keys(change);
        lower_keys(spelt);
        change = with_exact_floats(std::move(change), spelt);
        document.merge(change.from(document.origin()));
    }
    return document;
}

std::pair<Value, Combination> read_plain_document(const Path& given, std::span<const std::string> settings) {
    const SpeltPath spelt = SpeltPath::of(given);
    Value document = read_document(spelt.file);
    Combination combination = only_combination(document.take("matrix"), spelt, settings);
    for (const std::string& key : combination.values.keys()) {
        Value change = under_dotted_key(key, combination.values[key]);
        lower_keys(change);
        document.merge(change.from(document.origin()));
    }
    return {with_plain_settings(std::move(document), settings), std::move(combination)};
}

}  // namespace retick
