#pragma once

#include <span>
#include <vector>

#include "sim/systems/bodies/cracks.hpp"
#include "sim/systems/bodies/predictor.hpp"
#include "sim/systems/bodies/stress.hpp"

namespace retick::bodies {

/// For each cell. They take time in proportion to the cells, with no iteration.
std::vector<StressFeatures> stress_features(const Shape& shape, const Rules& rules, const BalancedLoads& loads);
std::vector<FractureFeatures> fracture_features(const Shape& shape, const Rules& rules, const Stresses& stresses);

/// For a piece that lies at `offset` from the middle of its cell, in halves of the cell. `outward` is the direction in
/// which the cell is open.
DebrisFeatures debris_features(const Substance& substance, Fixed stress, Vec3 offset, Vec3 outward);

}  // namespace retick::bodies
