#pragma once

#include <optional>
#include <vector>

#include "sim/space/ground.hpp"
#include "sim/space/media.hpp"
#include "sim/systems/animals/geometry.hpp"
#include "sim/systems/animals/species.hpp"
#include "sim/systems/plants/plants.hpp"

namespace retick::animals {

/// The world as animals find it. Its sides are walls and it has no lid.
class Habitat {
public:
    explicit Habitat(const View& view);

    const space::Ground& ground() const { return ground_; }
    /// The nearest place that is over the world.
    Vec3 within_walls(Vec3 place) const { return ground_.within_walls(place, Vec3::all(Fixed::whole(1))); }
    /// The water of the span that holds a voxel or, for a solid voxel, of the next span above it.
    space::Pool pool(Int3 cell) const { return media_.water().pool_at(cell); }
    bool is_under_water(Vec3 place) const;
    bool is_sheltered(Int3 cell) const { return media_.air().is_sheltered(cell); }
    const std::vector<plants::Tree>& trees() const { return trees_; }

    /// A voxel of one of some materials in the same leaf of the terrain as `near`.
    std::optional<Int3> find_near(Int3 near, const Materials::Set& wanted, Random random) const;

    /// Where a walker that stands in `from` would stand in another column, if it can step there. It is symmetric:
    /// from there, the same walker can always step back.
    std::optional<Int3> step(const Species& species, Int3 from, int x, int y) const;

private:
    space::Ground ground_;
    Grid3<MaterialId>::Reader terrain_;
    space::Media media_;
    /// Those that stand.
    std::vector<plants::Tree> trees_;
};

}  // namespace retick::animals
