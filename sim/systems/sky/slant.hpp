#pragma once

#include "sim/systems/sky/fields.hpp"
#include "sim/systems/sky/rules.hpp"

namespace retick::sky {

/// Has `slant` follow the wind while rain falls.
void follow_wind(Tick& tick, const Rules& rules);

/// Where slanting rain reaches: in under the windward edge of a roof, and not into the lee of a wall.
class DrivenRain {
public:
    /// Rain is followed back over at most so many columns along each axis.
    static constexpr int reach = 24;

    DrivenRain(const View& view, const Rules& rules);

    /// From 0 to 1: that of the open column whose rain comes to a voxel, and 0 if none does.
    Fixed wetness_of(Int3 voxel) const;

private:
    bool stops_rain(Int3 voxel) const;

    const Rules* rules_;
    Vec3 slant_;
    Cover cover_;
    Grid2<std::int16_t>::Reader roof_;
    Grid2<std::int16_t>::Reader ground_;
    Grid3<MaterialId>::Reader terrain_;
};

/// Lets the medium and the probes find the system's rules.
struct SharedRules {
    const Rules* rules = nullptr;
};

}  // namespace retick::sky
