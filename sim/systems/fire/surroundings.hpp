#pragma once

#include <algorithm>

#include "sim/space/flood_fill.hpp"
#include "sim/space/materials.hpp"
#include "sim/space/media.hpp"

namespace retick::fire {

/// What a voxel needs of its neighbours in order to burn: air, and no water.
class Surroundings {
public:
    explicit Surroundings(const View& view)
        : materials_(&view.shared<Materials>()), terrain_(view.read(terrain::material)), media_(view) {}

    const space::Media& media() const { return media_; }

    /// The world's sides and floor are not air, but what lies above it is.
    bool touches_air(Int3 voxel) const {
        const Layout& world = terrain_.layout();
        return std::ranges::any_of(space::face_steps, [&](Int3 face) {
            const Int3 next = voxel + face;
            return world.contains(next) ? terrain_.at(next) == air : next.z == world.extent().z;
        });
    }

    /// Water is inside what is not solid, and laps at what is.
    bool is_in_water(Int3 voxel) const {
        const auto is_flooded = [&](Int3 offset) { return media_.water().share_of(voxel + offset) >= quenching_depth; };
        return materials_->is_solid(terrain_.at(voxel)) ? std::ranges::any_of(space::face_steps, is_flooded)
                                                        : is_flooded({});
    }

private:
    static constexpr Fixed quenching_depth = Fixed::ratio(1, 128);

    const Materials* materials_;
    Grid3<MaterialId>::Reader terrain_;
    space::Media media_;
};

}  // namespace retick::fire
