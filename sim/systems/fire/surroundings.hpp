#pragma once

#include <algorithm>
#include <array>

#include "sim/space/materials.hpp"
#include "sim/systems/water/fields.hpp"

namespace retick::fire {

/// What a voxel needs of its neighbours in order to burn: air, and no water.
class Surroundings {
public:
    explicit Surroundings(const View& view)
        : materials_(&view.shared<Materials>()), terrain_(view.read(terrain::material)), pools_(view) {}

    /// The world's sides and floor are not air, but what lies above it is.
    bool touches_air(Int3 voxel) const {
        const Layout& world = terrain_.layout();
        return std::ranges::any_of(faces, [&](Int3 face) {
            const Int3 next = voxel + face;
            return world.contains(next) ? terrain_.at(next) == air : next.z == world.extent().z;
        });
    }

    /// Water is inside what is not solid, and laps at what is.
    bool is_in_water(Int3 voxel) const {
        const auto is_flooded = [&](Int3 offset) { return pools_.depth_in(voxel + offset) >= quenching_depth; };
        return materials_->is_solid(terrain_.at(voxel)) ? std::ranges::any_of(faces, is_flooded) : is_flooded({});
    }

private:
    static constexpr std::array<Int3, 6> faces{{{0, 0, 1}, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, -1}}};
    static constexpr std::int32_t quenching_depth = water::voxel_units / 128;

    const Materials* materials_;
    Grid3<MaterialId>::Reader terrain_;
    water::Pools pools_;
};

}  // namespace retick::fire
