#pragma once

#include <optional>
#include <vector>

#include "sim/space/materials.hpp"
#include "sim/space/ramp.hpp"
#include "sim/systems/animals/geometry.hpp"
#include "sim/systems/animals/species.hpp"
#include "sim/systems/plants/fields.hpp"
#include "sim/systems/sky/fields.hpp"
#include "sim/systems/water/fields.hpp"

namespace retick::animals {

/// The world as animals find it. Its sides are walls and it has no lid.
class Habitat {
public:
    explicit Habitat(const View& view);

    bool has_column(Int3 cell) const { return cell.x >= 0 && cell.y >= 0 && cell.x < size_.x && cell.y < size_.y; }
    /// The nearest place that is over the world.
    Vec3 within_walls(Vec3 place) const;
    MaterialId material(Int3 cell) const { return terrain_.at(cell); }
    bool is_solid(Int3 cell) const { return cell.z < 0 || !has_column(cell) || materials_->is_solid(material(cell)); }
    /// The water of the span that holds a voxel or, for a solid voxel, of the next span above it.
    water::Pool pool(Int3 cell) const {
        return has_water_ ? pools_.at(cell.x, cell.y, pools_.layer_of(cell)) : water::Pool{};
    }
    bool is_under_water(Vec3 place) const;
    bool is_sheltered(Int3 cell) const { return cover_.is_sheltered(cell); }
    const std::vector<plants::Tree>& trees() const { return trees_; }

    /// The voxel just above the first thing that is met on the way down from `from`, be it grass or leaves.
    Int3 perch_below(Int3 from) const;
    /// Likewise above the first solid.
    Int3 floor_below(Int3 from) const;
    /// A voxel of a material in the same leaf of the terrain as `near`.
    std::optional<Int3> find_near(Int3 near, MaterialId wanted, Random random) const;
    /// The height of the ground at a place, on the floor of voxel `z`, with ramps.
    Fixed ground_height(Vec3 place, int z) const;

    /// Whether the voxels of a column from `from` up to, but without, `top` are free of solids.
    bool is_clear(Int3 from, int top) const;
    /// Where a walker that stands in `from` would stand in another column, if it can step there. It is symmetric:
    /// from there, the same walker can always step back.
    std::optional<Int3> step(const Species& species, Int3 from, int x, int y) const;

private:
    Int3 size_;
    const Materials* materials_;
    Grid3<MaterialId>::Reader terrain_;
    Grid3<terrain::Ramp>::Reader ramps_;
    water::Pools pools_;
    bool has_water_;
    sky::Cover cover_;
    /// Those that stand.
    std::vector<plants::Tree> trees_;
};

}  // namespace retick::animals
