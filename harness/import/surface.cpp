#include "harness/import/surface.hpp"

#include <algorithm>
#include <cmath>

#include "sim/engine/error.hpp"
#include "sim/engine/math/rounding.hpp"
#include "sim/space/terrain_fields.hpp"

namespace retick::mesh {
namespace {

using Corners = std::array<WeightedCorner, 3>;

constexpr int uv_bits = 32;
constexpr int channel_max = 255;

/// sRGB's curve. Its power of 2.4 is a square times the square's fifth root, found by Newton's method, because `pow`
/// differs between machines.
double light_of(double shown) {
    if (shown <= 0.04045) return shown / 12.92;
    const double base = (shown + 0.055) / 1.055;
    const double square = base * base;
    double root = 1;
    for (int round = 0; round < 20; ++round) root = (4 * root + square / (root * root * root * root)) / 5;
    return square * root;
}

/// The light of each sRGB value plus `offset`.
std::array<double, channel_max + 1> lights_at(double offset) {
    std::array<double, channel_max + 1> lights{};
    for (int value = 0; value <= channel_max; ++value) lights[value] = light_of((value + offset) / channel_max);
    return lights;
}

template <class ValueOf>
std::int64_t blend_integers(const Corners& corners, ValueOf value_of) {
    Int128 sum = 0;
    for (const WeightedCorner& corner : corners) sum += Int128{corner.share} * value_of(corner);
    return static_cast<std::int64_t>(
        divide_rounded<Int128>(sum, corners[0].share + corners[1].share + corners[2].share));
}

/// In terms of differences, so that a value that all corners have comes out exactly.
double blend_channel(const Corners& corners, std::size_t channel) {
    const double first = corners[0].colour[channel];
    double sum = 0;
    for (const WeightedCorner& corner : corners)
        sum += static_cast<double>(corner.share) * (corner.colour[channel] - first);
    return first + sum / static_cast<double>(corners[0].share + corners[1].share + corners[2].share);
}

std::int64_t texel_index(const Surface& surface, const Corners& corners, std::size_t axis, std::int64_t count) {
    const auto [least, most] = std::minmax({corners[0].uv[axis], corners[1].uv[axis], corners[2].uv[axis]});
    std::int64_t at = blend_integers(corners, [&](const WeightedCorner& corner) { return corner.uv[axis]; });
    // A point between two rows takes the upper one in either format, and one on the triangle's edge takes the texel on
    // the triangle's side, which at the image's edge keeps the far side from bleeding in.
    if (axis == 1 && surface.is_v_down) --at;
    at = std::max(std::min(at, most - 1), least);
    const auto index = static_cast<std::int64_t>(Int128{at} * count >> uv_bits);
    if (surface.wrap[axis] == Wrap::clamp) return std::clamp<std::int64_t>(index, 0, count - 1);
    const std::int64_t period = surface.wrap[axis] == Wrap::mirror ? 2 * count : count;
    const std::int64_t within = (index % period + period) % period;
    return within < count ? within : period - 1 - within;
}

Rgba texel_of(const Surface& surface, const Corners& corners) {
    if (!surface.texture) return {channel_max, channel_max, channel_max, channel_max};
    const Texture& texture = *surface.texture;
    const std::int64_t row = texel_index(surface, corners, 1, texture.height);
    return texture.texels[(surface.is_v_down ? row : texture.height - 1 - row) * texture.width +
                          texel_index(surface, corners, 0, texture.width)];
}

std::int64_t product_of_light(const Surface& surface, const Corners& corners, std::uint8_t texel, std::size_t channel) {
    static const auto lights = lights_at(0);
    static const auto halfway_to_next = lights_at(0.5);
    const double light = blend_channel(corners, channel) * surface.colour[channel] * lights[texel];
    return std::ranges::upper_bound(halfway_to_next, light) - halfway_to_next.begin();
}

std::int64_t product_as_shown(const Surface& surface, const Corners& corners, std::uint8_t texel, std::size_t channel) {
    const auto byte_of = [&](const Colour& colour) { return std::lround(double{colour[channel]} * channel_max); };
    const std::int64_t own =
        blend_integers(corners, [&](const WeightedCorner& corner) { return byte_of(corner.colour); });
    return divide_rounded<std::int64_t>(own * texel * byte_of(surface.colour), std::int64_t{channel_max} * channel_max);
}

}  // namespace

float share_of(double value) {
    return value > 0 ? static_cast<float>(std::min(value, 1.0)) : 0.0F;
}

Uv uv_of(double u, double v) {
    const auto fixed = [](double value) -> std::int64_t {
        constexpr double repeats_max = 1 << 29;
        if (!(std::abs(value) < repeats_max))
            throw InputError("this mesh has a texture coordinate that is not a number, or is beyond 2^29; mend it");
        return std::llround(std::ldexp(value, uv_bits));
    };
    return {fixed(u), fixed(v)};
}

std::optional<std::uint32_t> shade(const Surface& surface, const std::array<WeightedCorner, 3>& corners) {
    if (!surface.is_painted) return 0;
    const Rgba texel = texel_of(surface, corners);
    const double alpha = blend_channel(corners, 3) * surface.colour[3] * texel[3] / channel_max;
    if (share_of(alpha) < surface.alpha_cutoff) return std::nullopt;
    const auto product = surface.is_linear ? product_of_light : product_as_shown;
    std::uint32_t rgb = 0;
    for (std::size_t channel = 0; channel < 3; ++channel)
        rgb = rgb << 8 | static_cast<std::uint32_t>(product(surface, corners, texel[channel], channel));
    return terrain::painted | rgb;
}

}  // namespace retick::mesh
