#include "sim/engine/schedule/system.hpp"
#include "sim/systems/animals/animals.hpp"
#include "sim/systems/bodies/bodies.hpp"
#include "sim/systems/collapse/collapse.hpp"
#include "sim/systems/compounds/compounds.hpp"
#include "sim/systems/fire/fire.hpp"
#include "sim/systems/hex/hex.hpp"
#include "sim/systems/learning/learning.hpp"
#include "sim/systems/motion/motion.hpp"
#include "sim/systems/plants/plants.hpp"
#include "sim/systems/sky/sky.hpp"
#include "sim/systems/terrain/terrain.hpp"
#include "sim/systems/undo/undo.hpp"
#include "sim/systems/water/water.hpp"

namespace retick {

const SystemList& built_in_systems() {
    // Within a phase this is the order of running, so moving a line changes the rules.
    // clang-format off
    static const SystemList systems{
        system_type<Terrain>(),
        system_type<Undo>(),
        system_type<Sky>(),
        system_type<Water>(),
        system_type<Fire>(),
        system_type<Collapse>(),
        system_type<Motion>(),
        system_type<Bodies>(),
        system_type<Plants>(),
        system_type<Animals>(),
        system_type<Compounds>(),
        system_type<Hex>(),
        system_type<Learning>(),
    };
    // clang-format on
    return systems;
}

}  // namespace retick
