#pragma once

#include "render/scene/sky.hpp"
#include "sim/systems/sky/fields.hpp"

namespace retick::render {

/// The light of a time of day under some weather. The clouds are left to be placed.
Sky daylight(const sky::Heavens& heavens, const sky::Weather& weather);

}  // namespace retick::render
