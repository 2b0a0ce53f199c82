#pragma once

#include <algorithm>
#include <optional>

#include "sim/space/flood_fill.hpp"
#include "sim/space/ground.hpp"
#include "sim/space/media.hpp"

namespace retick::fire {

/// What a voxel needs of its neighbours in order to burn: air, and no water.
class Surroundings {
public:
    explicit Surroundings(const View& view) : ground_(view), media_(view) {}

    const space::Ground& ground() const { return ground_; }
    const space::Media& media() const { return media_; }

    /// The world's sides and floor are not air, but what lies above it is.
    bool is_air(Int3 voxel) const {
        return ground_.bounds().contains(voxel) ? ground_.material(voxel) == air : voxel.z > ground_.bounds().high.z;
    }
    bool touches_air(Int3 voxel) const {
        return std::ranges::any_of(space::face_steps, [&](Int3 face) { return is_air(voxel + face); });
    }

    bool is_flooded(Int3 voxel) const { return media_.water().share_of(voxel) >= quenching_depth; }
    bool is_blocked(Vec3 point) const { return ground_.contains(point); }
    bool is_submerged(Vec3 point) const {
        const space::Pool pool = media_.water().pool_at(point.cell());
        return pool.depth() >= quenching_depth.raw && point.z.raw >= pool.bottom && point.z.raw < pool.surface;
    }
    /// Whether water falls through a voxel.
    bool is_showered(Int3 voxel) const {
        const Fixed share = media_.water().share_of(voxel);
        if (share < quenching_depth) return false;
        const space::Pool pool = media_.water().pool_at(voxel);
        return share.raw - pool.between(voxel.z * Fixed::unit, (voxel.z + 1) * Fixed::unit) >= quenching_depth.raw;
    }

    /// The voxel of the water that puts one out. Water is inside what is not solid, and laps at what is. A wall that
    /// holds water back still burns on its far side, where `is_dry(Int3)` says that fire can be.
    template <class IsDry>
    std::optional<Int3> water_at(Int3 voxel, const IsDry& is_dry) const {
        if (!ground_.is_solid(voxel)) return is_flooded(voxel) ? std::optional(voxel) : std::nullopt;
        for (const Int3 face : space::face_steps) {
            if (!is_flooded(voxel + face)) continue;
            if (face.z != 0 || !is_dry(voxel - face) || is_flooded(voxel - face)) return voxel + face;
        }
        return std::nullopt;
    }
    std::optional<Int3> water_at(Int3 voxel) const {
        return water_at(voxel, [this](Int3 side) { return is_air(side); });
    }

private:
    static constexpr Fixed quenching_depth = Fixed::ratio(1, 128);

    space::Ground ground_;
    space::Media media_;
};

}  // namespace retick::fire
