#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "harness/import/import.hpp"
#include "harness/import/surface.hpp"
#include "sim/space/model.hpp"

namespace retick::mesh {

/// In a file's own unit. The readers use only +, -, × and ÷, unfused, which IEEE 754 fixes to the bit on every machine.
using Position = std::array<double, 3>;

struct Vertex {
    Position position{};
    Uv uv{};
    Colour colour = white;
};

/// Seen from outside, its vertices run anticlockwise.
struct Triangle {
    std::array<std::uint32_t, 3> vertices{};
    std::uint32_t surface = 0;
};

/// All the triangles of a file, in place.
struct Mesh {
    std::vector<Vertex> vertices;
    std::vector<Triangle> triangles;
    std::vector<Surface> surfaces;
};

/// What a reader needs besides a mesh's own bytes.
struct Context {
    /// A file by its path from the mesh's folder; nothing if there is none. Throws InputError.
    std::function<std::optional<Bytes>(const Path&)> load;
    Warn warn;
    /// The most vertices, and the most triangles. A few bytes of glTF can ask for any number.
    std::size_t elements_max = std::size_t{1} << 25;

    /// Throws InputError for more than `elements_max`.
    void require_room_for(std::size_t elements) const;
};

/// Reads the default scene of glTF 2.0, as JSON or GLB. Throws InputError.
Mesh read_gltf(std::span<const std::byte> bytes, const Context& context);

/// Reads the faces of Wavefront OBJ. `own_library` stands in for a material library that is missing. Throws InputError.
Mesh read_obj(std::span<const std::byte> bytes, const Path& own_library, const Context& context);

/// Turns a mesh whose y points up so that z does. Its front, +z, then faces south.
void turn_y_up_to_z(Mesh& mesh);

/// The mesh at a height in voxels, with each closed part filled and each open one as a shell. Throws InputError.
terrain::Model voxelise(Mesh mesh, int height, const Warn& warn);

}  // namespace retick::mesh
