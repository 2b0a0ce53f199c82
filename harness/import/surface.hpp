#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "harness/import/texture.hpp"

namespace retick::mesh {

/// Red, green, blue and alpha, from 0 to 1.
using Colour = std::array<float, 4>;
inline constexpr Colour white{1, 1, 1, 1};
/// A file's number as a part of a Colour. What is not a number counts as 0.
float share_of(double value);

/// Texture coordinates, in which the image is 2^32 wide and high. As integers, they blend exactly.
using Uv = std::array<std::int64_t, 2>;
/// From a file's coordinates, in which it is 1 wide and high. Throws InputError.
Uv uv_of(double u, double v);

/// What lies beyond a texture's edge.
enum class Wrap : std::uint8_t { repeat, clamp, mirror };

/// A point's colour is the product of `colour`, the texture's and its vertices'.
struct Surface {
    /// If not, its voxels have their material's colour.
    bool is_painted = false;
    /// Whether colours are shares of light, as in glTF, or the values that a screen shows, as by custom in OBJ.
    bool is_linear = false;
    /// Whether v runs down the image, as in glTF, or up it, as in OBJ.
    bool is_v_down = false;
    /// Where alpha is less, there is a hole.
    float alpha_cutoff = 0;
    Colour colour = white;
    std::shared_ptr<const Texture> texture;
    std::array<Wrap, 2> wrap{};
};

/// A corner of a triangle, with its share in some point. Shares are not negative, and some share is not 0.
struct WeightedCorner {
    std::int64_t share = 0;
    Uv uv{};
    Colour colour = white;
};

/// The value for `terrain.colour` at a point of a triangle; nothing where the surface has a hole.
std::optional<std::uint32_t> shade(const Surface& surface, const std::array<WeightedCorner, 3>& corners);

}  // namespace retick::mesh
