#pragma once

#include <cstdint>

#include "sim/engine/schedule/tick.hpp"

namespace retick {

/// A material's permanent id, from its data.
using MaterialId = std::uint8_t;
/// What an empty voxel holds.
inline constexpr MaterialId air = 0;

namespace terrain {

/// What each voxel is made of.
inline constexpr Grid3<MaterialId> material{"terrain.material"};

/// `painted | 0xRRGGBB` where a voxel has a colour of its own, and 0 where it has its material's.
inline constexpr Grid3<std::uint32_t> colour{"terrain.colour"};
/// The bit of `colour` that marks a colour as the voxel's own.
inline constexpr std::uint32_t painted = 1U << 24;

}  // namespace terrain
}  // namespace retick
