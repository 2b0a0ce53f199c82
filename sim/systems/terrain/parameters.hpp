#pragma once

#include <string_view>
#include <vector>

#include "sim/engine/schedule/setup.hpp"

// Keys that the terrain's commands share with those of other systems.

namespace retick::terrain {

/// The optional key `seed`. `picks` says what it picks, for the help.
Parameter seed_parameter(std::string_view picks);
/// The random numbers that it picks; without it they follow the scenario's seed.
Random seeded(const View& view, const Value& arguments, std::string_view purpose);

/// `file`, then the keys that say where a model goes, then those that say how the file is read.
std::vector<Parameter> with_model_parameters(const std::vector<Parameter>& placing);

}  // namespace retick::terrain
