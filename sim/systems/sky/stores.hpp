#pragma once

#include <cstdint>

#include "sim/engine/math/vec3.hpp"
#include "sim/engine/schedule/tick.hpp"
#include "sim/space/terrain_fields.hpp"

// The fields that only the sky itself needs. Water is in `water::voxel_units`.

namespace retick::sky {

/// The height of the top of each column's highest solid voxel.
inline constexpr Grid2<std::int16_t> ground{"sky.ground"};
/// The height of the top of the highest thing over each column; 0 under none.
inline constexpr Grid2<std::int16_t> roof{"sky.roof"};
/// How far the latest rain drifted for each voxel that it fell, at most 1.
inline constexpr Global<Vec3> slant{"sky.slant"};
/// The material of the voxel that the rain lands on; air on a thing.
inline constexpr Grid2<MaterialId> surface{"sky.surface"};
/// 1 where the ground is level and walled in on all four sides.
inline constexpr Grid2<std::uint8_t> hollow{"sky.hollow"};

/// The water that lies on each column's surface and is not yet the water system's.
inline constexpr Grid2<std::int32_t> film{"sky.film"};
inline constexpr std::int32_t film_max = 1 << 28;
/// The rain on each column since the last round, with 16 fraction bits. It is booked when it lands.
inline constexpr Global<std::int64_t> rainfall{"sky.rainfall"};

inline constexpr Account from_sky{"ledger.water_from_sky"};
inline constexpr Account soaked_away{"ledger.water_soaked_away"};

}  // namespace retick::sky
