#pragma once

#include <cstdint>
#include <functional>

#include "sim/space/ground.hpp"
#include "sim/space/occupants.hpp"

namespace retick::space {

/// The things that keep a blast from another: those of some material that are solid, and immovable or eight times as
/// heavy as that one.
struct Shields {
    /// All among which to look; null for none.
    const Occupants* things = nullptr;
    /// Of the thing behind them, in grams.
    std::int64_t mass_g = 0;
};

/// How much of a box is open to a blast at a point, from 0 to 1, by nine rays. Solid terrain covers it, but for the
/// voxels right beside the blast and those that it `breaks`, if that is given. So do `shields`, unless the blast is in
/// them.
Fixed exposure_to(const Ground& ground, Vec3 blast, const Aabb& bounds, const std::function<bool(Int3)>& breaks = {},
                  const Shields& shields = {});

}  // namespace retick::space
