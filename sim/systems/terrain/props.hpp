#pragma once

#include <vector>

#include "sim/space/edit.hpp"
#include "sim/systems/terrain/scenery.hpp"

namespace retick::terrain {

/// One copy of a prop, at its own size and angle.
class PropCopy {
public:
    /// `random` picks its size, its noise and, unless `turn` is called, the way that it faces.
    PropCopy(const Prop& prop, Random random);

    void turn(Fixed turns) { turns_ = turns; }
    /// How far it reaches sideways from its foot, in voxels.
    int radius() const;
    /// Adds its voxels, as far as they lie `within`, when it stands in the voxel `foot`.
    void append_to(std::vector<Patch>& patches, Int3 foot, const Box& within) const;

private:
    bool contains(const PropPart& part, Vec3 place) const;
    Voxel voxel_at(Vec3 place) const;

    std::vector<PropPart> parts_;
    Random random_;
    Fixed turns_;
};

}  // namespace retick::terrain
