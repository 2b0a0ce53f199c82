#include "harness/scenario/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/import/import.hpp"
#include "harness/io/console.hpp"
#include "harness/io/guard.hpp"
#include "harness/io/names.hpp"
#include "harness/scenario/data_names.hpp"
#include "harness/scenario/key_case.hpp"
#include "harness/scenario/keys.hpp"
#include "sim/engine/data/checker.hpp"
#include "sim/engine/data/text.hpp"
#include "sim/engine/data/toml.hpp"
#include "sim/engine/schedule/key_migration.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick {
namespace {

Value read_toml(const Path& path) {
    const ReadingSources reading;
    return parse_toml(read_text(path), Origin(path.string()));
}

/// The file that a value names, from the folder of the file that the value stands in. Windows' separators work too.
Path path_from(const Value& name) {
    std::string text = name.text();
    std::ranges::replace(text, '\\', '/');
    Path path;
    try {
        path = find_path(Path(name.origin().file()).parent_path(), text);
    } catch (const InputError& error) {
        name.refuse(error.what());
    }
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) {
        name.refuse(
            fmt::format("there is no file {}; paths start from the folder of the file that names them", path.string()));
    }
    return path;
}

/// Reads the files that a scenario names, and keeps their warnings in it.
FileLoader importer_for(Scenario& scenario) {
    return [&scenario](std::string_view format, const Value& name, const Value& arguments) {
        const ReadingSources reading;
        const Path path = path_from(name);
        const Warn warn = [&](const std::string& message) {
            scenario.warnings.push_back(located(message, Origin(path.string())));
        };
        try {
            return import_file(format, path, arguments, warn);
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

Value parse_setting_value(std::string_view text, const Origin& origin) {
    try {
        return parse_toml(fmt::format("value = {}", text), origin)["value"];
    } catch (const InputError&) {
        const std::optional<Decimal> number = Decimal::parse(text);  // such as .5, which TOML refuses
        return number ? Value(*number) : Value(std::string(text));
    }
}

/// `a.b=1` as the table `{a = {b = 1}}`.
Value parse_setting(std::string_view setting) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos) {
        throw InputError(fmt::format("--set {} has no value; write KEY=VALUE, such as water.damping=0", setting));
    }
    const Origin origin(fmt::format("--set {}", setting.substr(0, equals)));
    Value value = parse_setting_value(setting.substr(equals + 1), origin);
    std::vector<std::string_view> keys = split(setting.substr(0, equals), '.');
    std::ranges::reverse(keys);
    for (const std::string_view key : keys) value = Value::table({{std::string(key), value.from(origin)}});
    return value.from(origin);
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

void apply_settings(Value& document, std::span<const std::string> settings, const SystemList& systems,
                    KeyMigration& migration) {
    for (const std::string& setting : settings) {
        Value change = parse_setting(setting);
        lower_keys(change);
        migration.upgrade_document(change);
        change.set("data", spelt_to_lay_over(document["data"], change["data"], systems));
        document.merge(change.from(document.origin()));
    }
}

Value check_start(const Value& start) {
    const std::vector<Parameter> parameters{
        Parameter::text("replay", "the path of a replay"),
        Parameter::integer("tick", 0, ticks_max, "", "the tick whose state the scenario begins with"),
    };
    return Checker().check(start, parameters, "start");
}

void add_warnings(Scenario& scenario, const std::vector<Notice>& warnings) {
    for (const Notice& warning : warnings) scenario.warnings.push_back(located(warning.message, warning.origin));
}

/// Those of the files that do not lie in or below the scenario's folder, once links are followed.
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

}  // namespace

std::vector<std::string> system_names(const SystemList& systems) {
    std::vector<std::string> names;
    for (const SystemType& type : systems) names.emplace_back(type.info.name);
    return names;
}

Scenario load_scenario(const Path& path, const Overrides& overrides, const SystemList& systems,
                       const StartParser& parse_started) {
    const ReadingSources reading;
    Value document = read_toml(path);
    lower_keys(document);
    KeyMigration migration(systems);
    migration.upgrade_settings(document);
    Value data;
    lay_data(data, document["data"], systems, migration);
    document.set("data", std::move(data));
    apply_settings(document, overrides.settings, systems, migration);
    refuse_stray_data(document, systems);
    Scenario scenario;
    if (document.has("start")) {
        const Value start = check_start(document.take("start"));
        scenario = parse_started(document, path_from(start["replay"]), start["tick"], path.stem().string(), systems);
    } else {
        scenario = parse_scenario(document, path.stem().string(), system_names(systems));
    }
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

std::string scenario_name(const Path& path) {
    Value document = read_toml(path);
    lower_keys(document);
    return document.has("name") ? file_safe_name(document["name"]) : path.stem().string();
}

void resolve(Scenario& scenario, const SystemList& systems, FileLoader load_file) {
    Simulation simulation(scenario.config, {.threads = 1, .load_file = std::move(load_file)}, systems);
    for (Value& step : scenario.build) step = simulation.check_command(step);
    for (Input& input : scenario.inputs) input.command = simulation.check_command(input.command);
    for (NamedProbe& probe : scenario.probes) probe.probe = simulation.check_probe(probe.probe);
    scenario.config = simulation.config();
    add_warnings(scenario, simulation.migration_warnings());
}

}  // namespace retick
