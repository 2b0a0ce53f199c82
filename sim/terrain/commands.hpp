#pragma once

#include "sim/terrain/materials.hpp"

namespace retick::terrain {

Command fill_command(const Materials& materials);
Command dig_command();
Command import_command(const Materials& materials);
/// `terrain`: seeded, rolling land.
Command landscape_command(const Materials& materials);

}  // namespace retick::terrain
