#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "harness/import/vox.hpp"
#include "sim/engine/error.hpp"

namespace retick {
namespace {

/// Keeps each input quick.
constexpr std::size_t voxels_max = 1 << 16;

/// Nothing but an InputError may come of any bytes, and a model that was read can be stored.
void try_as_vox(std::span<const std::byte> bytes) {
    terrain::Model model;
    try {
        model = read_vox(bytes, voxels_max);
    } catch (const InputError&) {
        return;
    }
    RETICK_ASSERT(terrain::decode_model(terrain::encode_model(model)) == model, "a model changed when it was stored");
}

void try_as_model(std::span<const std::byte> bytes) {
    terrain::Model model;
    try {
        model = terrain::decode_model(bytes);
    } catch (const InputError&) {
        return;
    }
    std::vector<terrain::ModelVoxel> voxels;
    for (const terrain::ModelRun& run : model.runs) {
        run.box().for_each([&](Int3 at) { voxels.push_back({at, run.colour}); });
        if (voxels.size() > voxels_max) return;
    }
    RETICK_ASSERT(std::ranges::equal(terrain::encode_model(terrain::make_model(voxels)), bytes),
                  "one model has two encodings");
}

}  // namespace
}  // namespace retick

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(data, size));
    retick::try_as_vox(bytes);
    retick::try_as_model(bytes);
    return 0;
}
