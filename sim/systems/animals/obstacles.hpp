#pragma once

#include <vector>

#include "sim/space/ground.hpp"
#include "sim/space/occupants.hpp"

namespace retick::animals {

/// What is in an animal's way in a few voxels: the terrain, and the solid things of all systems. A thing blocks the
/// voxels whose middles it holds.
class Obstacles {
public:
    Obstacles(const space::Ground& ground, const Materials& materials, const space::Occupants& things,
              const Box& voxels);

    /// Null if there is none.
    const space::Occupant* thing_in(Int3 voxel) const;
    bool blocks(Int3 voxel) const { return ground_.blocks(voxel) || (!things_.empty() && thing_in(voxel) != nullptr); }
    /// Whether nothing blocks a column from the voxel `from` up to, but not including, the height `top`.
    bool is_clear(Int3 from, int top) const;
    bool has_things() const { return !things_.empty(); }

private:
    const space::Ground& ground_;
    const Materials& materials_;
    std::vector<const space::Occupant*> things_;
};

}  // namespace retick::animals
