#include "sim/engine/schedule/configure.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/text.hpp"
#include "sim/engine/schedule/wakefulness.hpp"

namespace retick {
namespace {

constexpr int side_max = 4096;
constexpr int height_max = 1024;
constexpr std::int64_t voxels_max = std::int64_t{1} << 32;

constexpr SystemInfo commands_info{.name = "commands",
                                   .about = "Applies each tick's inputs, in the order given",
                                   .phase = Phase::commands,
                                   .always_on = true};

World make_world(const Value& checked) {
    const World world{checked["size"].point(), checked["voxel"].number(), checked["gravity"].number()};
    if (world.size.z > height_max || world.bounds().volume() > voxels_max) {
        checked["size"].refuse(
            fmt::format("[world]: size: {} is too large; keep it within {} voxels high and {} in all",
                        checked["size"].to_string(), height_max, voxels_max));
    }
    return world;
}

void check_system_list(const SystemList& known_systems) {
    std::vector<std::string> names{std::string(commands_info.name)};
    for (const SystemType& type : known_systems) {
        const SystemInfo& info = type.info;
        if (std::ranges::count(names, lower_case(info.name)) > 0)
            throw InputError(fmt::format("two systems are named {}; rename your own", info.name));
        if (info.period < 1)
            throw InputError(
                fmt::format("the system {} has a period of {}; give it 1 or more", info.name, info.period));
        names.push_back(lower_case(info.name));
    }
}

/// The systems that are on, in the order in which they run. The order in the scenario does not matter.
SystemList choose_systems(const Value& names, const SystemList& known_systems) {
    std::vector<std::string> known{std::string(commands_info.name)};
    for (const SystemType& type : known_systems) known.emplace_back(type.info.name);
    std::vector<std::string> wanted;
    for (const Value& name : names.items()) wanted.push_back(choose(name, known, "system"));

    SystemList chosen{{commands_info}};
    for (const SystemType& type : known_systems) {
        if (type.info.always_on || std::ranges::count(wanted, type.info.name) > 0) chosen.push_back(type);
    }
    std::ranges::stable_sort(chosen, {}, [](const SystemType& type) { return type.info.phase; });
    return chosen;
}

void refuse_unknown_settings(const Engine& engine) {
    for (const std::string& system : engine.given.settings.keys()) {
        const Value& table = engine.given.settings[system];
        const auto entry =
            std::ranges::find(engine.systems, system, [](const SystemEntry& on) { return on.info.name; });
        if (entry == engine.systems.end()) {
            table.refuse(fmt::format("[{0}] has settings, but that system is off; add \"{0}\" to systems", system));
        }
        std::vector<std::string> known;
        for (const Parameter& parameter : entry->settings) known.push_back(parameter.name);
        for (const std::string& key : table.keys()) {
            if (std::ranges::count(known, key) > 0) continue;
            if (built_in_data(engine.known_systems)[system].has(key)) {
                table[key].refuse(
                    fmt::format("{0}.{1} is data, not a setting; in a scenario, write data.{0}.{1}", system, key));
            }
            table[key].refuse(
                fmt::format("[{}]: unknown key {}; {}", system, toml_string(excerpt(key)), suggestion(key, known)));
        }
    }
}

void refuse_unknown_data(const Engine& engine, const Value& data) {
    for (const std::string& table : data.keys()) {
        if (engine.config.data.has(table)) continue;
        const Value built_in = built_in_data(engine.known_systems);
        if (built_in.has(table)) continue;
        data[table].refuse(fmt::format("no system reads the data table {}; {}", toml_string(excerpt(table)),
                                       suggestion(table, built_in.keys())));
    }
}

}  // namespace

const std::vector<Parameter>& world_parameters() {
    static const std::vector<Parameter> parameters{
        Parameter::numbers("size", 3, 1, side_max, "voxels", "the world's size: east, north and up"),
        Parameter::number("voxel", "0.005", 4, "m", "the side of a voxel").otherwise("0.05"),
        Parameter::number("gravity", 0, 50, "m/s²", "the pull of gravity").otherwise("9.81"),
    };
    return parameters;
}

void configure(Engine& engine, Config config, const SystemList& known_systems) {
    check_system_list(known_systems);
    engine.known_systems = known_systems;
    engine.config.seed = config.seed;
    engine.config.assets = std::move(config.assets);
    engine.config.settings = Value::table();
    engine.config.world = Checker().check(config.world, world_parameters(), "[world]");
    engine.world = make_world(engine.config.world);
    engine.key_migration = KeyMigration(known_systems);
    engine.key_migration.upgrade_settings(config.settings);
    engine.key_migration.upgrade_data(config.data);
    engine.given.settings = std::move(config.settings);
    engine.given.data = built_in_data(known_systems);
    engine.given.data.merge(config.data);

    // All entries exist before any system is made, so that each can ask which others are on.
    const SystemList chosen = choose_systems(config.systems, known_systems);
    for (const SystemType& type : chosen) {
        engine.systems.push_back({.info = type.info});
        engine.config.systems.append(std::string(type.info.name));
        engine.key_migration.rewrite_data(type.info.name, engine.given.data);
    }
    engine.shared[typeid(Wakefulness)] = std::make_shared<const Wakefulness>(engine);
    engine.counters.resize(chosen.size());
    engine.systems.front().probes.push_back(
        {.name = "ledger.error",
         .about = "Matter counted in the state minus matter booked, in its smallest unit; 0 unless something is broken",
         .measure = [&engine](const View& view, const Value& /*arguments*/) { return engine.ledger.error(view); }});
    for (std::size_t index = 1; index < chosen.size(); ++index) {
        Setup setup(engine, index);
        engine.systems[index].system = chosen[index].create(setup);
        for (const SystemType::Part& part : chosen[index].parts) part(setup);
    }
    refuse_unknown_settings(engine);
    refuse_unknown_data(engine, config.data);
}

}  // namespace retick
