#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <vector>

#include "render/scene/scene.hpp"

// The volumes of a scene as polygons.

namespace retick::surface {

/// In a volume's own voxels.
using Point = BasicVec3<float>;

constexpr float float_of(Fixed number) {
    return static_cast<float>(number.raw) / Fixed::unit;
}

/// What faces that share a material have in common.
struct Coat {
    enum class Kind : std::uint8_t { solid, glass, water, flame };

    Kind kind = Kind::solid;
    /// An index among the scene's finishes; for a flame, its brightness.
    std::uint8_t finish = 0;
    /// Whether the colours are the voxels' own, which have less grain than a material's.
    bool is_painted = false;
    /// 0xRRGGBB of all its faces if they give off light, and otherwise 0.
    std::uint32_t glow = 0;

    friend auto operator<=>(const Coat&, const Coat&) = default;
};

/// Anticlockwise from outside. Its triangles meet along the diagonal from the first corner, and a triangle repeats a
/// corner.
struct Face {
    std::array<Point, 4> corners;
    /// 0xRRGGBB in sRGB.
    std::uint32_t rgb = 0;
    /// Of water, at each corner. Other faces are flat, and have zeros.
    std::array<Point, 4> normals{};
    /// Of water: the share of what lies behind it that it hides.
    float opacity = 1;
};

using Surface = std::map<Coat, std::vector<Face>>;

/// The faces of some cells of the terrain or of a model that can be seen. Level neighbours that look alike share one.
Surface of_solids(const render::Scene& scene, const render::Volume& volume, const Box& cells);
/// The same for the scene's flames.
Surface of_flames(const render::Scene& scene, const Box& cells);
/// Where the scene's water meets the air, in some whole columns.
Surface of_water(const render::Scene& scene, const Box& cells);
/// The bedrock under the world.
Surface of_floor(const render::Scene& scene);

/// Equal for equal surfaces.
std::uint64_t digest_of(const Surface& surface);

/// The face of a box that looks along an axis, or against it.
std::array<Point, 4> side_of(Point low, Point high, int axis, bool looks_along);

}  // namespace retick::surface
