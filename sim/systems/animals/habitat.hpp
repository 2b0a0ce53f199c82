#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/space/fluids.hpp"
#include "sim/space/ground.hpp"
#include "sim/space/media.hpp"
#include "sim/systems/animals/geometry.hpp"
#include "sim/systems/animals/obstacles.hpp"
#include "sim/systems/animals/species.hpp"
#include "sim/systems/plants/plants.hpp"

namespace retick::animals {

/// The world as animals find it. Its sides are walls and it has no lid.
class Habitat {
public:
    explicit Habitat(const View& view);

    const space::Ground& ground() const { return ground_; }
    const space::Fluids& fluids() const { return fluids_; }
    Obstacles obstacles_in(const Box& voxels) const { return {ground_, *materials_, things_, voxels}; }
    /// These three are as those of Obstacles.
    const space::Occupant* thing_in(Int3 cell) const {
        return has_things_ ? obstacles_in({cell, cell}).thing_in(cell) : nullptr;
    }
    bool blocks(Int3 cell) const { return ground_.blocks(cell) || thing_in(cell) != nullptr; }
    bool is_clear(Int3 from, int top) const { return obstacles_in({from, {from.x, from.y, top}}).is_clear(from, top); }
    /// The things in a column, from the voxel `from` up to, but not including, the height `top`. Each is listed once.
    std::vector<const space::Occupant*> things_in(Int3 from, int top) const;
    /// As `is_clear`, but some things are no obstacle.
    bool is_clear_but_for(std::span<const space::Occupant* const> things, Int3 from, int top) const;
    /// As `Ground::floor_below`, but a thing is a floor too.
    Int3 floor_below(Int3 from, space::VoxelFilter which = space::VoxelFilter::solid) const;
    /// The nearest place that is over the world.
    Vec3 within_walls(Vec3 place) const { return ground_.within_walls(place, Vec3::all(Fixed::whole(1))); }
    /// The water of the span that holds a voxel or, for a solid voxel, of the next span above it.
    space::Pool pool(Int3 cell) const { return media_.water().pool_at(cell); }
    /// How deep the water stands over the floor of a voxel.
    Fixed depth_at(Int3 cell) const;
    /// In voxels a tick.
    Vec3 current_at(Int3 cell) const { return media_.water().velocity_at(cell); }
    bool is_under_water(Vec3 place) const;
    bool is_sheltered(Int3 cell) const { return media_.air().is_sheltered(cell); }
    const std::vector<plants::Tree>& trees() const { return trees_; }

    /// A voxel of one of some materials in the same leaf of the terrain as `near`.
    std::optional<Int3> find_near(Int3 near, const Materials::Set& wanted, Random random) const;

    /// Where a walker that stands in `from` would stand in another column, if it can step there. It is symmetric:
    /// from there, the same walker can always step back.
    std::optional<Int3> step(const Species& species, Int3 from, int x, int y) const;
    /// The same for one that may swim, and climb out on to a bank that is within its step of the surface.
    std::optional<Int3> paddle(const Species& species, Int3 from, int x, int y) const;

private:
    space::Ground ground_;
    const Materials* materials_;
    space::Occupants things_;
    bool has_things_;
    space::Fluids fluids_;
    Grid3<MaterialId>::Reader terrain_;
    space::Media media_;
    /// Those that stand.
    std::vector<plants::Tree> trees_;
};

}  // namespace retick::animals
