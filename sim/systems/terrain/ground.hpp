#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/space/ramp.hpp"

namespace retick::terrain {

/// The arguments of the command `terrain` that shape the ground, with each default worked out. Heights are in voxels
/// above z = 0.
struct Plan {
    Plan(const View& view, const Value& arguments);

    Box box;
    Random random;
    Fixed height;
    Fixed relief;
    Fixed sand_level;
    int wavelength = 0;
    int soil = 0;
    bool has_ramps = false;
    std::optional<Box> pond;
    std::optional<Box> clearing;
};

/// 0 up to `from`, 1 from `to` on, and a smooth rise between.
Fixed ease(Fixed value, Fixed from, Fixed to);

/// 0 in the middle of a box's footprint and 1 on the ellipse that fits it.
Fixed ellipse_radius(const Box& box, int x, int y);

/// The height map: hills, levelled for a clearing and hollowed for a pond.
class Ground {
public:
    /// Rock below `rock_top`, then sand or soil and turf below `top`.
    struct Column {
        std::int16_t rock_top = 0;
        std::int16_t top = 0;
        bool sandy = false;

        bool has_turf() const { return !sandy && top > rock_top; }
    };

    Ground(Tick& tick, const Plan& plan);

    /// Beyond the plan's box, the nearest column within it.
    const Column& at(int x, int y) const;
    /// The shape that joins a column's top voxel to its neighbours: a corner is lowered if any of the four columns that
    /// meet there is lower.
    Ramp ramp_at(int x, int y) const;

private:
    /// From 0 to `ramp_count`, which has all four lowered.
    Ramp lowered_corners(int x, int y) const;
    void shave_peaks();

    Box box_;
    std::vector<std::vector<Column>> rows_;
};

}  // namespace retick::terrain
