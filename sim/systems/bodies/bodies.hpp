#pragma once

// All that other systems and presenters may use of `bodies`.

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/bodies/fields.hpp"
#include "sim/systems/bodies/predictor.hpp"
#include "sim/systems/bodies/shape.hpp"

namespace retick::bodies {

/// Rigid bodies of voxels that collide, bear loads and break: see docs/bodies.md.
SystemType system();

}  // namespace retick::bodies
