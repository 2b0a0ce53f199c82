#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/engine/math/box.hpp"

namespace retick::terrain {

/// In voxels.
inline constexpr int model_side_max = 4096;

/// Colours are those of the field `terrain.colour`: `painted | 0xRRGGBB`, or 0 for the material's.
struct ModelVoxel {
    /// In voxels.
    Int3 at;
    /// `painted | 0xRRGGBB`, or 0.
    std::uint32_t colour = 0;
};

/// Voxels of one colour, one above the other.
struct ModelRun {
    /// Its lowest voxel.
    Int3 bottom;
    /// In voxels, from 1.
    std::int32_t height = 0;
    /// As in ModelVoxel.
    std::uint32_t colour = 0;

    /// Its voxels.
    Box box() const { return {bottom, bottom + Int3{0, 0, height - 1}}; }
    friend bool operator==(const ModelRun&, const ModelRun&) = default;
};

/// An imported shape, in the one form that its voxels have: the size fits them tightly, and the runs are as long as
/// they can be and in order of x, y and z. It is never empty.
struct Model {
    /// From 1 to `model_side_max` voxels on each axis.
    Int3 size;
    /// Its voxels, from the origin.
    std::vector<ModelRun> runs;

    /// Of all its runs.
    std::int64_t voxel_count() const;
    friend bool operator==(const Model&, const Model&) = default;
};

/// Adds a run that comes after all others, as part of the last one if it continues that.
void append_run(std::vector<ModelRun>& runs, const ModelRun& run);

/// Moves the low corner of the voxels to the origin. Of two in one place, the later counts. Coordinates are within
/// ±2^30. Throws InputError when there are none, or when they span more than `model_side_max`.
Model make_model(std::vector<ModelVoxel> voxels);

/// The same from runs that do not overlap, in order of x, y and z.
Model model_of_runs(std::span<const ModelRun> runs);

/// The bytes of the format "voxels", which replays store. Equal models give equal bytes:
///
///     "RTKV", then numbers in LEB128: the version (1), the size's x, y and z, the number of runs, and for each
///     the empty voxels before it (z fastest, x slowest), its height, and the index of its colour.
///
/// Colours are numbered as they first appear, and a new one follows its index.
std::vector<std::byte> encode_model(const Model& model);

/// Throws InputError for any bytes that `encode_model` would not have written. It takes memory in proportion to them.
Model decode_model(std::span<const std::byte> bytes);

}  // namespace retick::terrain
