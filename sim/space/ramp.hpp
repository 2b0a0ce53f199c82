#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/space/terrain_fields.hpp"

namespace retick::terrain {

/// The shape of a voxel: one bit for each corner of its top that is lowered to its floor. Bit 0 is the south-west
/// corner, 1 the south-east, 2 the north-west and 3 the north-east, so the bit of a corner is `east + 2 * north`.
using Ramp = std::uint8_t;

/// No corner is lowered.
inline constexpr Ramp cube = 0;
/// A ramp is named for its uphill side.
inline constexpr Ramp ramp_east = 0b0101;
/// It rises to the west.
inline constexpr Ramp ramp_west = 0b1010;
/// It rises to the north.
inline constexpr Ramp ramp_north = 0b0011;
/// It rises to the south.
inline constexpr Ramp ramp_south = 0b1100;
/// With all four corners lowered nothing would be left, so shapes are below this.
inline constexpr Ramp ramp_count = 15;

/// The shape of each voxel. Air is always `cube`. To all that does not read this, a ramp is a whole voxel.
inline constexpr Grid3<Ramp> ramp{"terrain.ramp"};

/// 1 if a corner of the top is raised and 0 if it is lowered. `east` and `north` are 0 or 1.
constexpr int corner_height(Ramp shape, int east, int north) {
    return (shape >> (east + 2 * north) & 1) ^ 1;
}

/// The height of a shape's top above its floor, from 0 to 1, at a place within the voxel whose coordinates are from 0
/// to 1. The top is two flat triangles, which meet along the diagonal that holds the corner unlike the others.
Fixed ramp_height(Ramp shape, Fixed east, Fixed north);

/// The height in voxels of the top of the voxel at height `z`, under the place (x, y), which is in voxels.
Fixed top_height(const Grid3<Ramp>::Reader& ramps, Fixed x, Fixed y, int z);

/// By shape: "cube", "east", "outer_north_east" (only that corner is raised), "inner_north_east" (only the opposite
/// one is lowered), "ridge_north_east" (that corner and the opposite one are raised) and so on.
const std::vector<std::string>& ramp_names();

}  // namespace retick::terrain
