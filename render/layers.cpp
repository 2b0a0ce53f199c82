#include "render/layers.hpp"

#include <array>

namespace retick {
namespace {

constexpr int motion_bits = 12;
constexpr int motion_zero = 1 << (motion_bits - 1);
constexpr int shade_per_kind = 60;

/// Each layer's colour, as 0xRRGGBB.
std::array<int, 4> layer_colours(const SurfacePoint& point) {
    const auto level = [](Fixed part) { return 128 + (part * 127).floor(); };
    return {point.kind == SurfacePoint::Kind::sky ? 0xffffff : point.depth.raw >> 8,
            level(point.normal.x) << 16 | level(point.normal.y) << 8 | level(point.normal.z),
            point.material << 16 | (shade_per_kind * static_cast<int>(point.kind)) << 8,
            (point.motion_x + motion_zero) << motion_bits | (point.motion_y + motion_zero)};
}

}  // namespace

std::vector<Layer> layers_of(std::span<const SurfacePoint> surfaces, int width) {
    const Image blank{width, static_cast<int>(std::ssize(surfaces) / width), {}};
    std::vector<Layer> layers{{"depth", blank}, {"normal", blank}, {"material", blank}, {"motion", blank}};
    for (const SurfacePoint& point : surfaces) {
        const std::array<int, 4> colours = layer_colours(point);
        for (std::size_t index = 0; index < colours.size(); ++index) {
            for (const int shift : {16, 8, 0})
                layers[index].image.rgb.push_back(static_cast<std::uint8_t>(colours[index] >> shift));
        }
    }
    return layers;
}

}  // namespace retick
