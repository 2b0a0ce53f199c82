#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/systems/bodies/shape.hpp"

namespace retick::bodies {

/// No stress is reported as higher.
inline constexpr Real stress_max = Real::whole(1024);

/// What acts on a cell from outside over one tick, along the body's axes, as a change of the whole body's speed.
/// Gravity is no load: a body in free fall has no stress, and one at rest is stressed by its supports.
struct CellLoad {
    Vector force;
    /// About the cell's middle.
    Vector torque;
};

/// Loads with the inertia of each cell taken off, so that they balance. They are scaled to add up to about 1.
struct BalancedLoads {
    BalancedLoads(const Shape& shape, const Rules& rules, std::span<const CellLoad> loads);

    /// Torques are in cells rather than voxels.
    std::vector<CellLoad> cells;
    /// The force from outside on each cell.
    std::vector<Real> pressures;
    /// The stress from a force of 1 on one face of a cell, for a strength of 1.
    Real gain;
};

struct StressField {
    /// Load over strength, for each cell.
    std::vector<Fixed> stresses;
    /// Iterations times cells.
    std::int64_t work = 0;
};

/// The exact solver. It finds the forces, and then the moments, that the faces between cells must pass on for every
/// cell to be in balance: of all such fields, the one with the least sum of squares, by conjugate gradients. A face's
/// stress follows from beam theory, and a cell's is that of its worst face or of the load that presses on it.
/// Foliage bends, and so feels only the second.
///
/// A body of more than `Rules::stress_cells_max` cells is solved in Blocks.
StressField solve_stress(const Shape& shape, const Rules& rules, const BalancedLoads& loads);

/// The stress from a force of 1 on one face of a cell of a body, for a strength of 1.
Real stress_gain(const Shape& shape, const Rules& rules);

/// Load over strength, from a force on a face and its gain.
inline Fixed stress_of(Real force, Real gain, Real strength) {
    return std::min(capped_product(force, gain) / strength, stress_max).fixed();
}

}  // namespace retick::bodies
