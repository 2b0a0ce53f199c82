#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/space/materials.hpp"

namespace retick::collapse {

/// How a material takes part in holding things up.
enum class Role : std::uint8_t {
    /// It holds, and is held by, what touches its faces.
    bearing,
    /// It hangs on what it touches and holds up only its like.
    leafy,
    /// It stands on the voxel below, and goes with that.
    rooted,
    /// Air.
    none,
};

/// The settings and the data of `[collapse]`, in voxels and ticks.
struct Rules {
    explicit Rules(Setup& setup);

    std::array<Role, Materials::id_count> roles{};
    /// Beside that of water.
    std::array<Fixed, Materials::id_count> densities{};
    std::size_t search_limit = 0;
    std::size_t leafy_limit = 0;
    std::size_t pieces_max = 0;
    Fixed gravity;
    Fixed burst;
    bool settles = false;
};

}  // namespace retick::collapse
