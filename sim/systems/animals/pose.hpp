#pragma once

#include <vector>

#include "sim/systems/animals/geometry.hpp"
#include "sim/systems/animals/species.hpp"

namespace retick::animals {

/// A leg of two bones.
struct Limb {
    Vec3 knee;
    Vec3 foot;
};

/// Two-bone inverse kinematics. The foot is at `target`, or as near as the bones allow. The knee's hinge lies along
/// `hinge` as nearly as it can: with the leg hanging down, a hinge that points left bends the knee forward.
Limb solve_limb(Vec3 hip, Vec3 target, Fixed upper, Fixed lower, Vec3 hinge);

/// The frame of a walker's root part.
space::Pose walker_frame(const Animal& animal, const Gait& gait, const Species& species);

/// The frame of each part in the world, with its origin at the part's joint. `gait` is null for all but walkers.
std::vector<space::Pose> pose(const Animal& animal, const Gait* gait, const Species& species);

}  // namespace retick::animals
