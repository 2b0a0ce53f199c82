#pragma once

#include "sim/space/materials.hpp"
#include "sim/systems/terrain/parameters.hpp"
#include "sim/systems/terrain/scenery.hpp"

namespace retick::terrain {

Command fill_command(const Materials& materials);
Command dig_command();
Command add_command(const Materials& materials);
Command smooth_command(const Materials& materials);
Command ramp_command(const Materials& materials);
Command prop_command(const Scenery& scenery);
Command import_command(const Materials& materials);
/// `terrain`: seeded, rolling land.
Command landscape_command(const Materials& materials, const Scenery& scenery);

}  // namespace retick::terrain
