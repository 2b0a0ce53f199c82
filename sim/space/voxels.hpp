#pragma once

#include "sim/space/edit.hpp"

namespace retick::terrain {

/// Reads all the fields of a voxel at once. Outside the world is air.
struct Voxels {
    /// It sees later edits too.
    explicit Voxels(const View& view)
        : materials(view.read(material)), colours(view.read(colour)), ramps(view.read(ramp)) {}

    /// What any voxel holds.
    Voxel at(Int3 cell) const { return {materials.at(cell), colours.at(cell), ramps.at(cell)}; }

    /// Of `terrain::material`.
    Grid3<MaterialId>::Reader materials;
    /// Of `terrain::colour`.
    Grid3<std::uint32_t>::Reader colours;
    /// Of `terrain::ramp`.
    Grid3<Ramp>::Reader ramps;
};

/// Adds one voxel to a list, as part of the last patch if it lies on top of that and is the same.
inline void append_voxel(std::vector<Patch>& patches, Int3 at, Voxel voxel) {
    if (!patches.empty() && patches.back().voxel == voxel) {
        Box& last = patches.back().box;
        if (last.low.x == at.x && last.low.y == at.y && last.high + Int3{0, 0, 1} == at) {
            last.high = at;
            return;
        }
    }
    patches.push_back({{at, at}, voxel});
}

}  // namespace retick::terrain
