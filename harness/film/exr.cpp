#include "harness/film/exr.hpp"

#include <tinyexr.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>
#include <string_view>
#include <vector>

namespace retick {
namespace {

/// What Blender gives the sky.
constexpr float sky_depth = 1e10F;
constexpr float motion_steps_per_pixel = 16;

struct ExrChannel {
    std::string_view name;
    int stored_as;
    std::vector<float> values;
};

float as_float(Fixed number) {
    return static_cast<float>(number.raw) / Fixed::unit;
}

/// In the order of their names, as the format asks.
std::vector<ExrChannel> exr_channels(const LinearImage& light, std::span<const SurfacePoint> surfaces) {
    std::vector<ExrChannel> channels;
    const auto add = [&](std::string_view name, int stored_as, const auto& pixels, auto value_of) {
        channels.push_back({name, stored_as, std::vector<float>(pixels.size())});
        std::ranges::transform(pixels, channels.back().values.begin(), value_of);
    };
    for (const std::size_t part : {3, 2, 1, 0}) {
        add(std::string_view("RGBA").substr(part, 1), TINYEXR_PIXELTYPE_HALF, light.pixels,
            [&](const LinearImage::Pixel& pixel) { return as_float({pixel[part]}); });
    }
    const auto data = [&](std::string_view name, auto value_of) {
        add(name, TINYEXR_PIXELTYPE_FLOAT, surfaces, value_of);
    };
    using Point = const SurfacePoint&;
    data("depth.Z",
         [](Point point) { return point.kind == SurfacePoint::Kind::sky ? sky_depth : as_float(point.depth); });
    data("id.X", [](Point point) { return static_cast<float>(point.id); });
    data("material.X", [](Point point) { return static_cast<float>(point.material); });
    data("motion.X", [](Point point) { return static_cast<float>(point.motion_x) / motion_steps_per_pixel; });
    data("motion.Y", [](Point point) { return static_cast<float>(point.motion_y) / motion_steps_per_pixel; });
    data("normal.X", [](Point point) { return as_float(point.normal.x); });
    data("normal.Y", [](Point point) { return as_float(point.normal.y); });
    data("normal.Z", [](Point point) { return as_float(point.normal.z); });
    return channels;
}

}  // namespace

Bytes encode_exr(const LinearImage& light, std::span<const SurfacePoint> surfaces) {
    RETICK_ASSERT(surfaces.size() == light.pixels.size(), "each pixel has one surface");
    std::vector<ExrChannel> channels = exr_channels(light, surfaces);
    std::vector<EXRChannelInfo> names(channels.size());
    std::vector<int> given_types(channels.size(), TINYEXR_PIXELTYPE_FLOAT);
    std::vector<int> stored_types;
    std::vector<unsigned char*> planes;
    for (ExrChannel& channel : channels) {
        std::ranges::copy(channel.name, names[planes.size()].name);
        stored_types.push_back(channel.stored_as);
        planes.push_back(reinterpret_cast<unsigned char*>(channel.values.data()));
    }
    EXRHeader header;
    InitEXRHeader(&header);
    header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;
    header.num_channels = static_cast<int>(channels.size());
    header.channels = names.data();
    header.pixel_types = given_types.data();
    header.requested_pixel_types = stored_types.data();
    EXRImage image;
    InitEXRImage(&image);
    image.width = light.width;
    image.height = light.height;
    image.num_channels = header.num_channels;
    image.images = planes.data();

    unsigned char* written = nullptr;
    const std::size_t size = SaveEXRImageToMemory(&image, &header, &written, nullptr);
    const std::unique_ptr<unsigned char, void (*)(void*)> owner(written, std::free);
    if (size == 0) throw std::bad_alloc();
    const auto bytes = std::as_bytes(std::span(written, size));
    return {bytes.begin(), bytes.end()};
}

}  // namespace retick
