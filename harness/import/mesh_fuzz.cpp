#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "harness/import/mesh.hpp"

namespace retick {
namespace {

/// Nothing but an InputError may come of any bytes, and the same bytes give the same model. The input is also its own
/// material library, whose statements OBJ passes over.
std::optional<terrain::Model> try_as_mesh(std::span<const std::byte> bytes, bool is_obj) {
    const auto load = [&](const Path& name) {
        return name.extension() == ".mtl" ? std::optional(Bytes(bytes.begin(), bytes.end())) : std::nullopt;
    };
    const mesh::Context context{.load = load, .warn = [](const std::string&) {}, .elements_max = 1 << 10};
    try {
        mesh::Mesh read = is_obj ? mesh::read_obj(bytes, "own.mtl", context) : mesh::read_gltf(bytes, context);
        // A long, low mesh would take many voxels, so each is kept within a box and given that box's height.
        for (mesh::Vertex& vertex : read.vertices) {
            for (double& part : vertex.position) part = std::clamp(part, -8.0, 8.0);
        }
        const auto post = static_cast<std::uint32_t>(read.vertices.size());
        read.vertices.insert(read.vertices.end(),
                             {{.position = {0, 0, -8}}, {.position = {0, 0, 0}}, {.position = {0, 0, 8}}});
        read.triangles.push_back({{post, post + 1, post + 2}, static_cast<std::uint32_t>(read.surfaces.size())});
        read.surfaces.emplace_back();
        return mesh::voxelise(std::move(read), 16, context.warn);
    } catch (const InputError&) {
        return std::nullopt;
    }
}

}  // namespace
}  // namespace retick

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(data, size));
    for (const bool is_obj : {false, true}) {
        const auto first = retick::try_as_mesh(bytes, is_obj);
        RETICK_ASSERT(first == retick::try_as_mesh(bytes, is_obj), "one file gave two models");
    }
    return 0;
}
