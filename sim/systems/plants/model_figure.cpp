#include <algorithm>

#include "sim/systems/plants/figure.hpp"

namespace retick::plants {
namespace {

Int3 channels(std::uint32_t colour) {
    const auto channel = [&](int shift) { return static_cast<int>(colour >> shift & 0xff); };
    return {channel(16), channel(8), channel(0)};
}

int contrast(std::uint32_t a, std::uint32_t b) {
    const Int3 way = channels(a) - channels(b);
    return way.x * way.x + way.y * way.y + way.z * way.z;
}

bool is_leaf(std::uint32_t colour, const std::optional<Swatches>& swatches) {
    if (colour == 0) return false;
    if (swatches) return contrast(colour, swatches->leaf) < contrast(colour, swatches->wood);
    const auto [red, green, blue] = channels(colour);
    return green > red && green > blue;
}

/// The middle of the lowest layer.
Int3 foot_of(const terrain::Model& model) {
    Box sole;
    for (const terrain::ModelRun& run : model.runs) {
        if (run.bottom.z == 0) sole = sole.joined({run.bottom, run.bottom});
    }
    return {(sole.low.x + sole.high.x) / 2, (sole.low.y + sole.high.y) / 2, 0};
}

/// Whether a voxel is part of some cube of wood two voxels wide. `wood` is in order.
bool is_thick(Int3 at, const std::vector<Int3>& wood) {
    bool thick = false;
    Box{at - Int3{1, 1, 1}, at}.for_each([&](Int3 low) {
        bool whole = !thick;
        Box{low, low + Int3{1, 1, 1}}.for_each(
            [&](Int3 cell) { whole = whole && std::ranges::binary_search(wood, cell); });
        thick = thick || whole;
    });
    return thick;
}

}  // namespace

Figure figure_of_model(const terrain::Model& model, const Species& species, Int3 foot,
                       const std::optional<Swatches>& swatches) {
    const Int3 shift = foot - foot_of(model);
    Figure figure{.species = &species, .foot = foot};
    std::vector<Int3> wood;
    for (const terrain::ModelRun& run : model.runs) {
        const bool leafy = is_leaf(run.colour, swatches);
        run.box().for_each([&](Int3 at) {
            figure.voxels.push_back({at + shift, {species.foliage, run.colour}, leafy});
            if (!leafy) wood.push_back(at + shift);
        });
    }
    for (TreeVoxel& part : figure.voxels) {
        if (!part.is_leaf) part.voxel.material = is_thick(part.at, wood) ? species.wood : species.twig;
    }
    return figure;
}

}  // namespace retick::plants
