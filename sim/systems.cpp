#include "sim/animals/animals.hpp"
#include "sim/bodies/bodies.hpp"
#include "sim/collapse/collapse.hpp"
#include "sim/compounds/compounds.hpp"
#include "sim/fire/fire.hpp"
#include "sim/hex/hex.hpp"
#include "sim/learning/learning.hpp"
#include "sim/motion/motion.hpp"
#include "sim/plants/plants.hpp"
#include "sim/schedule/system.hpp"
#include "sim/sky/sky.hpp"
#include "sim/terrain/terrain.hpp"
#include "sim/undo/undo.hpp"
#include "sim/water/water.hpp"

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
