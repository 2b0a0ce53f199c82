#pragma once

// All that other systems and presenters may use of `bodies`.

#include <string_view>

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/bodies/fields.hpp"
#include "sim/systems/bodies/predictor.hpp"

namespace retick::bodies {

/// The body with a name, in any letter case, or 0. Ask outside parallel passes.
RowId body_named(const View& view, std::string_view name);
/// The point of a body's own grid, in cells, that lies at its `position`. The body exists. Ask outside parallel passes.
Vector centre_of_mass(const View& view, RowId id);

/// Rigid bodies of voxels that collide, bear loads and break: see docs/bodies.md. Each is an occupant of the kind
/// "body", and each piece of debris one of the kind "debris".
SystemType system();

}  // namespace retick::bodies
