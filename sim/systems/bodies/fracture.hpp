#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/systems/bodies/predictor.hpp"
#include "sim/systems/bodies/stage.hpp"

namespace retick::bodies {

/// What one tick does to a body's cells.
struct Damage {
    Slot slot = world_slot;
    /// The velocity that blasts give each cell, along the body's axes; empty if none reaches it.
    std::vector<Vector> kicks;
    /// Empty if they stay as they are.
    std::vector<Strain> strains;
    /// 1 for each cell that breaks now; empty if none does.
    std::vector<std::uint8_t> broken;
    StressSamples stress_samples;
    FractureSamples fracture_samples;
    std::int64_t work = 0;
};

/// Solves the stress of the bodies whose loads call for it, and cracks them. It writes their strains, and leaves the
/// breaking to `break_apart`.
std::vector<Damage> assess_damage(const Store& store, Stage& stage, std::span<const Blast> blasts);

}  // namespace retick::bodies
