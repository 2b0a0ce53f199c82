#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/engine/schedule/migrations.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick {

/// Stored values that today's systems neither have a place for nor migrate.
struct Loss {
    /// The system that the field belongs to.
    std::string owner;
    /// Such as "the column age of moss.patches".
    std::string what;
};

struct LoadReport {
    std::vector<Loss> losses;
    /// What else the user should hear.
    std::vector<std::string> notices;
};

/// Whether a stored state's bytes are today's state as they are, so that it needs no `load_state`.
bool loads_as_stored(const Simulation& simulation, const SystemList& systems, std::span<const FieldInfo> fields,
                     const RulesVersions& versions);

/// Makes a stored state the simulation's, through the migrations that its systems declare. Throws InputError when a
/// migration fails.
LoadReport load_state(Simulation& simulation, const SystemList& systems, const State& stored,
                      const RulesVersions& versions, std::int64_t tick);

}  // namespace retick
