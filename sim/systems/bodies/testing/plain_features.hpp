#pragma once

#include "sim/systems/bodies/features.hpp"

namespace retick::bodies {

/// The features with every one worked out afresh for each cell.
std::vector<StressFeatures> plain_stress_features(const Shape& shape, const Rules& rules, const BalancedLoads& loads);
std::vector<FractureFeatures> plain_fracture_features(const Shape& shape, const Rules& rules, const Stresses& stresses);

}  // namespace retick::bodies
