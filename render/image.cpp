#include "render/image.hpp"

#include <fmt/format.h>
#include <png.h>
#include <stb_image.h>
#include <xxhash.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <memory>
#include <new>
#include <string_view>

#include "sim/engine/error.hpp"

namespace retick {
namespace {

constexpr int channels = 3;
constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";
constexpr std::string_view png_end = "IEND\xae\x42\x60\x82";
/// Twice an 8K frame. A damaged header must not claim gigabytes.
constexpr std::int64_t most_pixels = std::int64_t{1} << 26;

[[noreturn]] void refuse(std::string_view reason) {
    throw InputError(fmt::format("not a readable PNG image ({}); restore the file or write it again", reason));
}

std::vector<std::uint8_t> interleaved(const Image& image) {
    std::vector<std::uint8_t> rgba;
    rgba.reserve(image.rgb.size() + image.alpha.size());
    for (std::size_t at = 0; at < image.alpha.size(); ++at) {
        for (std::size_t part = 0; part < channels; ++part) rgba.push_back(image.rgb[channels * at + part]);
        rgba.push_back(image.alpha[at]);
    }
    return rgba;
}

int alpha_at(const Image& image, std::size_t pixel) {
    return image.alpha.empty() ? UINT8_MAX : image.alpha[pixel];
}

}  // namespace

bool Image::is_opaque() const {
    return std::ranges::all_of(alpha, [](std::uint8_t level) { return level == UINT8_MAX; });
}

std::vector<std::byte> encode_png(const Image& image) {
    RETICK_ASSERT(image.rgb.size() == std::size_t{channels} * image.width * image.height,
                  "an image has three bytes for each pixel");
    const std::vector<std::uint8_t> rgba = interleaved(image);
    png_image header{};
    header.version = PNG_IMAGE_VERSION;
    header.width = static_cast<png_uint_32>(image.width);
    header.height = static_cast<png_uint_32>(image.height);
    header.format = rgba.empty() ? PNG_FORMAT_RGB : PNG_FORMAT_RGBA;
    // Filters cost much time, and gain little on pictures of voxels.
    header.flags = PNG_IMAGE_FLAG_FAST;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
    std::vector<std::byte> file(size);
    if (png_image_write_to_memory(&header, file.data(), &size, 0, rgba.empty() ? image.rgb.data() : rgba.data(), 0,
                                  nullptr) == 0)
        throw std::bad_alloc();
    file.resize(size);
    return file;
}

Image decode_png(std::span<const std::byte> file) {
    // stb_image would accept other formats, and a file that is cut off after its pixels.
    const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
    if (!text.starts_with(png_signature)) refuse("it lacks the signature");
    if (text.rfind(png_end) == std::string_view::npos) refuse("it is cut off");
    if (file.size() > INT_MAX) refuse("it is too large");

    const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
    const int size = static_cast<int>(file.size());
    Image image;
    int stored_channels = 0;
    if (stbi_info_from_memory(bytes, size, &image.width, &image.height, &stored_channels) == 0) {
        refuse("its header is damaged");
    }
    if (std::int64_t{image.width} * image.height > most_pixels) refuse("it is too large");
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
        stbi_load_from_memory(bytes, size, &image.width, &image.height, &stored_channels, channels + 1),
        stbi_image_free);
    if (!pixels) refuse("its pixels are damaged");
    image.alpha.resize(static_cast<std::size_t>(image.width) * image.height);
    image.rgb.resize(channels * image.alpha.size());
    for (std::size_t at = 0; at < image.alpha.size(); ++at) {
        const stbi_uc* pixel = pixels.get() + (channels + 1) * at;
        std::copy_n(pixel, channels, &image.rgb[channels * at]);
        image.alpha[at] = pixel[channels];
    }
    if (image.is_opaque()) image.alpha = {};
    return image;
}

std::uint64_t pixel_hash(const Image& image) {
    const std::uint64_t size = static_cast<std::uint64_t>(image.width) << 32 | static_cast<std::uint32_t>(image.height);
    const std::uint64_t colours = XXH3_64bits_withSeed(image.rgb.data(), image.rgb.size(), size);
    return image.is_opaque() ? colours : XXH3_64bits_withSeed(image.alpha.data(), image.alpha.size(), colours);
}

ImageDifference compare_images(const Image& expected, const Image& actual) {
    RETICK_ASSERT(expected.width == actual.width && expected.height == actual.height,
                  "only images of one size can be compared");
    constexpr int dimming = 3;
    constexpr int yellow_per_step = 4;
    ImageDifference difference{.map = {expected.width, expected.height, expected.rgb}};
    for (std::size_t at = 0; at < expected.rgb.size(); at += channels) {
        int largest = std::abs(alpha_at(expected, at / channels) - alpha_at(actual, at / channels));
        int sum = 0;
        for (std::size_t channel = at; channel < at + channels; ++channel) {
            largest = std::max(largest, std::abs(expected.rgb[channel] - actual.rgb[channel]));
            sum += expected.rgb[channel];
        }
        std::uint8_t* pixel = &difference.map.rgb[at];
        if (largest == 0) {
            std::fill_n(pixel, channels, static_cast<std::uint8_t>(sum / (channels * dimming)));
            continue;
        }
        pixel[0] = UINT8_MAX;
        pixel[1] = static_cast<std::uint8_t>(std::min(largest * yellow_per_step, UINT8_MAX));
        pixel[2] = 0;
        ++difference.pixels;
        difference.largest = std::max(difference.largest, largest);
    }
    return difference;
}

}  // namespace retick
