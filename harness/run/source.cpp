#include "harness/run/source.hpp"

#include <fmt/core.h>

namespace retick {

Source::Source(Scenario scenario, const SystemList& systems) : scenario_(std::move(scenario)), systems_(&systems) {}

Source Source::open(const Path& path, const SystemList& systems, const Overrides& overrides) {
    return {load_scenario(path, overrides, systems), systems};
}

void Source::require_tick(std::int64_t tick) const {
    if (tick >= first_tick() && tick <= last_tick()) return;
    throw InputError(fmt::format("there is no tick {}; choose one from {} to {}", tick, first_tick(), last_tick()),
                     scenario_.origin);
}

std::vector<Input> Source::inputs_at(std::int64_t tick) const {
    const std::span<const Input> inputs = scenario_.inputs_at(tick);
    return {inputs.begin(), inputs.end()};
}

}  // namespace retick
