#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/space/occupant.hpp"

namespace retick::water {

/// How a thing lay when the water last took its measure. The water follows only once it has moved some way from that.
struct Stance {
    /// Of its bounds, in voxels.
    Vec3 low;
    Vec3 high;
    /// Two of its axes; zero for a thing without a shape, which fills its bounds whichever way it faces.
    Vec3 forward;
    Vec3 left;
    /// It changes with the shape, as when a body burns or breaks.
    std::int64_t mass_g = 0;

    static Stance of(const space::Occupant& thing) {
        return {thing.bounds.low, thing.bounds.high, thing.shape ? thing.pose.x : Vec3{},
                thing.shape ? thing.pose.y : Vec3{}, thing.mass_g};
    }

    Box cells() const { return space::Aabb{low, high}.cells(); }
    /// Whether no part of the thing has moved further than `play`, in voxels.
    bool is_near(const Stance& other, Fixed play) const {
        const auto most = [](Vec3 way) -> std::int64_t { return std::max({abs(way.x), abs(way.y), abs(way.z)}).raw; };
        const std::int64_t turn = std::max(most(forward - other.forward), most(left - other.left));
        return mass_g == other.mass_g && std::max({most(low - other.low), most(high - other.high),
                                                   turn * most(high - low) / (2 * Fixed::unit)}) <= play.raw;
    }

    static void columns(Columns<Stance>& add) {
        add("low", &Stance::low);
        add("high", &Stance::high);
        add("forward", &Stance::forward);
        add("left", &Stance::left);
        add("mass_g", &Stance::mass_g);
    }
};

}  // namespace retick::water
