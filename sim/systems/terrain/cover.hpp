#pragma once

#include <vector>

#include "sim/systems/terrain/canvas.hpp"
#include "sim/systems/terrain/ground.hpp"
#include "sim/systems/terrain/scenery.hpp"

namespace retick::terrain {

/// What grows on turf: blades of grass, and patches of flowers. Without their keys nothing does.
class Cover {
public:
    static std::vector<Parameter> parameters(const Scenery& scenery);

    Cover(const Value& arguments, const Plan& plan, const Materials& materials, const Scenery& scenery);

    /// The most voxels that anything grows above the turf.
    int height() const;
    /// The turf of a column, in the shade of the grass on it.
    Voxel turf(int x, int y) const;
    /// Paints what grows from the voxel `root` up, staying below the height `ceiling`.
    void paint(Canvas& canvas, Int3 root, int ceiling) const;

private:
    /// Smooth noise from 0 to 1, with features this many voxels wide.
    Fixed patches(int key, int x, int y, int width) const;
    Fixed shade(int x, int y) const;
    /// Its colour, or 0 where there is none.
    std::uint32_t flower_at(Int3 root) const;

    Random random_;
    Fixed grass_share_;
    Fixed flower_share_;
    int blade_height_;
    const Palette* grass_palette_;
    const Palette* flower_palette_;
    MaterialId turf_;
    MaterialId grass_;
    MaterialId flowers_;
};

}  // namespace retick::terrain
