#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/viewer/geometry.hpp"
#include "harness/viewer/hud.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick::viewer {

struct Hit {
    Int3 voxel;
    /// Out of the face that the ray entered by. It is zero on the world's bare floor, where `voxel` is empty.
    Int3 normal;
    /// The id of the body that fills the voxel, or 0.
    std::int64_t body = 0;
};

/// The first voxel of terrain or of a body along a ray, or else where the ray meets the world's floor.
std::optional<Hit> pick(const Simulation& simulation, const Ray& ray);

/// A voxel of a body, near its middle. Nothing when there is no such body.
std::optional<Int3> find_body(const Simulation& simulation, std::int64_t id);

/// What the systems say of a voxel, then each grid's record there that is not zero.
std::vector<Fact> facts_at(const Simulation& simulation, Int3 voxel);

}  // namespace retick::viewer
