#include "harness/viewer/figures.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace retick::viewer {
namespace {

const Probe* find_probe(const Simulation& simulation, const char* name) {
    for (const SystemEntry& entry : simulation.systems()) {
        const auto found = std::ranges::find(entry.probes, name, &Probe::name);
        if (found != entry.probes.end()) return &*found;
    }
    return nullptr;
}

/// 0 when no system has that probe.
Decimal measure(Simulation& simulation, const char* name, Value keys = Value::table()) {
    if (find_probe(simulation, name) == nullptr) return {};
    keys.set("of", name);
    return simulation.measure(simulation.check_probe(keys));
}

}  // namespace

std::int64_t count_voxels(Simulation& simulation) {
    return (measure(simulation, "voxels") + measure(simulation, "bodies.voxels")).scaled(1);
}

std::string learning_status(Simulation& simulation) {
    const Probe* probe = find_probe(simulation, "learning.steps");
    if (probe == nullptr) return "off";
    const Parameter& network = probe->parameters.front();
    std::int64_t steps = 0;
    int skilled = 0;
    for (const std::string& name : network.choices) {
        const Value keys = Value::table({{network.name, name}});
        steps += measure(simulation, "learning.steps", keys).scaled(1);
        skilled += measure(simulation, "learning.skill", keys) > 0 ? 1 : 0;
    }
    return steps == 0 ? "collecting" : fmt::format("{} steps, {}/{} skilled", steps, skilled, network.choices.size());
}

}  // namespace retick::viewer
