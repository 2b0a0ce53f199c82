#pragma once

#include "sim/space/materials.hpp"
#include "sim/space/terrain_fields.hpp"
#include "sim/systems/water/basin.hpp"

namespace retick::water {

/// A span has one level and no upward flow. Where that flow matters, at a hole in a floor and in a shaft over a flooded
/// tunnel, the faces stand in for it. This measures such places.
class Openings {
public:
    Openings(const View& view, const Basin& basin)
        : materials_(&view.shared<Materials>()),
          terrain_(view.read(terrain::material)),
          moored_(view.read(moored)),
          basin_(&basin) {}

    /// Sets a wet face's `throat` and `inertia` for the water as it stands.
    void measure(FaceBlock& block, int lane, FaceNotes& notes) const;

private:
    /// The column of a face's near or far span, and the way that leads from the face through it.
    struct Side {
        int span = 0;
        Int3 column;
        Int3 way;
        bool is_far = false;
    };

    Side side_of(const ListedFace& face, bool is_far) const;
    bool is_free(Int3 voxel) const;
    /// How many voxels are free from one on, up to `reach`.
    int free_run(Int3 from, Int3 way, int reach) const;
    /// The same from a side's column at some height, going on from what is known.
    int free_run(const Side& side, int z, int reach, FreeRun& known) const;
    std::int32_t throat_of(const ListedFace& face, FreeRun& hole) const;
    std::int32_t inertia_of(const ListedFace& face, FreeRun& above_mouth) const;

    const Materials* materials_;
    Grid3<MaterialId>::Reader terrain_;
    Grid3<Held>::Reader moored_;
    const Basin* basin_;
};

}  // namespace retick::water
