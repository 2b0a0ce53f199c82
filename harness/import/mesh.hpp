#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "harness/import/import.hpp"
#include "sim/space/model.hpp"

namespace retick::mesh {

/// Coordinates in a file's own unit have this many fraction bits, and are within ±2^29 units.
inline constexpr int fraction_bits = 32;
using Point = std::array<std::int64_t, 3>;

/// Red, green and blue in sRGB, and alpha.
using Rgba = std::array<std::uint8_t, 4>;
inline constexpr Rgba white{255, 255, 255, 255};

struct Texture {
    int width = 0;
    int height = 0;
    /// Rows from the top down.
    std::vector<Rgba> texels;
};

/// A point's colour is the product of `colour`, the texture's and its vertices'.
struct Surface {
    /// If not, its voxels have their material's colour.
    bool is_painted = false;
    /// Whether the parts with an alpha under a half are holes.
    bool has_holes = false;
    Rgba colour = white;
    /// An index into the mesh's textures, or -1.
    int texture = -1;
};

struct Vertex {
    Point position{};
    /// Across and up the texture, with `fraction_bits`.
    std::array<std::int64_t, 2> uv{};
    Rgba colour = white;
};

struct Triangle {
    std::array<std::uint32_t, 3> vertices{};
    std::uint32_t surface = 0;
};

/// All the triangles of a file, in place and in integers.
struct Mesh {
    std::vector<Vertex> vertices;
    std::vector<Triangle> triangles;
    std::vector<Surface> surfaces;
    std::vector<Texture> textures;
};

/// Reads glTF, GLB or OBJ. Throws InputError, also in a build without Assimp.
Mesh read_mesh(const Path& file, const Warn& warn);

/// Turns a mesh whose y points up so that z does. Its front, +z, then faces south.
void turn_y_up_to_z(Mesh& mesh);

/// Which triangles enclose a space.
struct Parts {
    /// For each triangle, the number of the closed part that it belongs to, or `open`.
    std::vector<std::uint32_t> of_triangle;
    /// The edges that have a face on one side only.
    std::size_t open_edges = 0;
    /// Whether all faces of the closed parts agree on which side is the outside.
    bool is_oriented = true;

    static constexpr std::uint32_t open = ~std::uint32_t{0};
};

/// Vertices in the same place count as one. Triangles are of one part if vertices join them.
Parts find_parts(const Mesh& mesh);

/// The mesh at a height in voxels, with each closed part filled and each open one as a shell. Throws InputError.
terrain::Model voxelise(Mesh mesh, int height, const Warn& warn);

}  // namespace retick::mesh
