#pragma once

#include "sim/space/materials.hpp"
#include "sim/systems/terrain/scenery.hpp"

namespace retick::terrain {

/// The optional key `seed`, and the random numbers that it picks; without it they follow the scenario's seed.
Parameter seed_parameter(std::string_view picks);
Random seeded(const View& view, const Value& arguments, std::string_view purpose);

Command fill_command(const Materials& materials);
Command dig_command();
Command add_command(const Materials& materials);
Command smooth_command(const Materials& materials);
Command ramp_command(const Materials& materials);
Command prop_command(const Scenery& scenery);
Command import_command(const Materials& materials);
/// `file`, then the keys that say where a model goes, then those that say how the file is read.
std::vector<Parameter> with_model_parameters(const std::vector<Parameter>& placing);
/// `terrain`: seeded, rolling land.
Command landscape_command(const Materials& materials, const Scenery& scenery);

}  // namespace retick::terrain
