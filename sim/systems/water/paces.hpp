#pragma once

#include <cstdint>
#include <vector>

#include "sim/engine/schedule/tick.hpp"
#include "sim/systems/water/kernel.hpp"

namespace retick::water {

/// How often the parts of a basin are stepped in one tick.
struct Timetable {
    /// Some rows whose faces are stepped once in so many substeps.
    struct Part {
        Strip strip;
        int stride = 1;
    };

    int substeps = 1;
    /// Whether any part has a stride above 1.
    bool is_mixed = false;
    /// They cover the basin.
    std::vector<Part> parts;
    /// The steps of all tiles together.
    std::int64_t tile_steps = 0;
    /// How many parts are worth waking a thread for.
    std::size_t parts_per_task = 1;
};

/// Gives each tile of a loaded basin as many steps as the depths and speeds in it and in the eight around it need. The
/// wet listed faces must be known.
Timetable plan_tick(Tick& tick, const Rules& rules, const Kernel& kernel, const Basin& basin);

}  // namespace retick::water
