#include "sim/testing/sandbox.hpp"

#include "sim/engine/data/toml.hpp"

namespace retick {
namespace {

Config parse_config(std::string_view text) {
    Value table = parse_toml(text);
    Config config;
    if (table.has("seed")) config.seed = table.take("seed").integer();
    if (table.has("systems")) config.systems = table.take("systems");
    config.world = table.take("world");
    config.data = table.take("data");
    config.settings = std::move(table);
    return config;
}

}  // namespace

SystemList built_in_systems_and(const SystemType& more) {
    SystemList systems = built_in_systems();
    systems.push_back(more);
    return systems;
}

Value toml_value(std::string_view text) {
    return parse_toml(std::string("value = ").append(text))["value"];
}

std::string error_of(const std::function<void()>& work) {
    try {
        work();
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

Sandbox::Sandbox(std::string_view config, RunOptions options, const SystemList& known_systems)
    : Simulation(parse_config(config), std::move(options), known_systems) {}

std::vector<Value> Sandbox::checked(const std::vector<std::string>& commands) {
    std::vector<Value> all;
    all.reserve(commands.size());
    for (const std::string& command : commands) all.push_back(check_command(toml_value(command)));
    return all;
}

std::vector<Notice> Sandbox::build(const std::vector<std::string>& commands) {
    return Simulation::build(checked(commands));
}

std::vector<Notice> Sandbox::input(const std::vector<std::string>& commands) {
    return step(checked(commands));
}

void Sandbox::run(std::int64_t ticks) {
    for (; ticks > 0; --ticks) step();
}

double Sandbox::measure(std::string_view probe) {
    return static_cast<double>(Simulation::measure(check_probe(toml_value(probe))).billionths()) / Decimal::unit;
}

}  // namespace retick
