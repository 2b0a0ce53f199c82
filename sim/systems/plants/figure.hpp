#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/space/edit.hpp"
#include "sim/space/model.hpp"
#include "sim/systems/plants/species.hpp"

namespace retick::plants {

/// The tallest tree that is grown, in voxels.
inline constexpr int height_max = 384;

struct TreeVoxel {
    Int3 at;
    terrain::Voxel voxel;
    bool is_leaf = false;
};

/// A tree as voxels of the world, before it meets the terrain.
struct Figure {
    const Species* species = nullptr;
    Int3 foot;
    /// In order of x, y and z.
    std::vector<TreeVoxel> voxels;
};

/// All that decides the look of a grown tree.
struct Seedling {
    const Species* species = nullptr;
    Int3 foot;
    /// In voxels, from 1 to `height_max`.
    int height = 0;
    Palette palette{};
    Random random;
};

/// The part of a tree that lies within `bounds`, which hold its foot. Every voxel is joined to the foot by faces.
Figure grow_figure(const Seedling& seedling, const Box& bounds);

/// The colours, as 0xRRGGBB, that a model's voxels are sorted between.
struct Swatches {
    std::uint32_t wood = 0;
    std::uint32_t leaf = 0;
};

/// Sorts a model's voxels into leaves, twigs and wood, and stands the middle of its lowest layer on `foot`. A voxel is
/// a leaf if its colour is nearer the leaf's swatch than the wood's or, with no swatches, if it is green. Wood that is
/// nowhere two voxels thick is twig.
Figure figure_of_model(const terrain::Model& model, const Species& species, Int3 foot,
                       const std::optional<Swatches>& swatches);

}  // namespace retick::plants
