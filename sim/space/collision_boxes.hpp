#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sim/engine/math/real_vector.hpp"
#include "sim/space/ramp.hpp"

namespace retick::space {

/// A box of cells of one material, which a narrow phase collides as one.
struct CollisionBox {
    /// In its owner's grid.
    Box cells;
    /// Air stands for whatever touches it.
    MaterialId material = air;
    /// In voxels: from a body's centre of mass, or from the world's origin.
    precise::Vector centre;
    /// Half its size, in voxels.
    precise::Vector half;
    /// Names it from one step to the next.
    std::uint32_t key = 0;
    /// If it is no cube, the box is one cell high and has this shape, stretched along the row of ramps that it holds.
    terrain::Ramp ramp = terrain::cube;
};

/// Joins boxes that share a whole face, and places them: `side` is a cell's, in voxels, and `origin` is subtracted.
void merge_boxes(std::vector<CollisionBox>& boxes, precise::Real side, const precise::Vector& origin);

/// The solid terrain and the world's six walls as a few large boxes, for things that turn.
/// Keep it in a cache: a region of 32³ is merged when something first comes near, and forgotten when it changes.
class TerrainBoxes {
public:
    /// Forgets what has changed. Call it first in each turn.
    void refresh(const View& view);
    /// Merges the regions that hold part of some voxels. `gather` may then be called for them, from any thread.
    void prepare(const View& view, const Box& voxels);
    /// Lists the boxes that overlap some voxels. The walls are of air.
    void gather(const Box& voxels, std::vector<const CollisionBox*>& boxes) const;

private:
    Box regions_of(const Box& voxels) const;

    Cursor seen_;
    Cursor seen_ramps_;
    Box world_;
    std::vector<CollisionBox> walls_;
    std::map<Int3, std::vector<CollisionBox>> regions_;
};

}  // namespace retick::space
