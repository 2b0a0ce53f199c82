#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "sim/engine/schedule/simulation.hpp"

namespace retick {

/// For a checked probe of something that it names, while there is no such thing: what kind of thing, such as "body".
inline std::optional<std::string> missing_thing(const Simulation& simulation, const Value& probe) {
    if (simulation.is_present(probe)) return std::nullopt;
    for (const SystemEntry& entry : simulation.systems()) {
        const auto declared = std::ranges::find(entry.probes, probe["of"].text(), &Probe::name);
        if (declared != entry.probes.end() && !declared->named.empty()) return declared->named;
    }
    return "thing";
}

}  // namespace retick
