#pragma once

#include <map>
#include <vector>

#include "sim/systems/bodies/shape.hpp"

namespace retick::bodies {

/// The terrain and the world's six walls as slabs. It is a cache: the terrain is merged in regions of 32³ when a body
/// first comes near, and a region is forgotten when it changes.
class Ground {
public:
    void refresh(const View& view);
    /// Merges the regions that hold part of a box of voxels. `gather` may then be called for it, from any thread.
    void prepare(const View& view, const Box& voxels);
    /// Lists the slabs that overlap a box of voxels. The walls are of air.
    void gather(const Box& voxels, std::vector<const Slab*>& slabs) const;

private:
    Box regions_of(const Box& voxels) const;

    Cursor seen_;
    Box world_;
    std::vector<Slab> walls_;
    std::map<Int3, std::vector<Slab>> regions_;
};

/// Says which voxels stop things.
class Solids {
public:
    explicit Solids(const View& view)
        : materials_(view.read(terrain::material)), rules_(&view.shared<Rules>()), world_(view.world().bounds()) {}

    MaterialId material(Int3 voxel) const { return materials_.at(voxel); }
    bool is_terrain(Int3 voxel) const { return (*rules_)[material(voxel)].solid; }
    /// The terrain, and all that is outside the world.
    bool blocks(Int3 voxel) const { return !world_.contains(voxel) || is_terrain(voxel); }

private:
    Grid3<MaterialId>::Reader materials_;
    const Rules* rules_;
    Box world_;
};

}  // namespace retick::bodies
