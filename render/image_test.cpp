#include "render/image.hpp"

#include <gmock/gmock.h>
#include <stb_image_write.h>

#include "sim/engine/error.hpp"
#include "sim/engine/math/random.hpp"

namespace retick {
namespace {

using testing::ElementsAre;

Image noise_image(int width, int height) {
    Image image{width, height, {}};
    for (int index = 0; index < 3 * width * height; ++index) {
        image.rgb.push_back(static_cast<std::uint8_t>(Random(0, "image").with(index).bits()));
    }
    return image;
}

/// A PNG of one row, with 1 (grey) to 4 (RGBA) channels.
std::vector<std::byte> png_with_channels(int channels, const std::vector<std::uint8_t>& row) {
    std::vector<std::byte> file;
    const auto keep = [](void* context, void* data, int size) {
        static_cast<std::vector<std::byte>*>(context)->assign(static_cast<std::byte*>(data),
                                                              static_cast<std::byte*>(data) + size);
    };
    stbi_write_png_to_func(keep, &file, static_cast<int>(row.size()) / channels, 1, channels, row.data(), 0);
    return file;
}

TEST(Image, SurvivesPng) {
    const Image image = noise_image(13, 7);
    EXPECT_EQ(decode_png(encode_png(image)), image);
}

TEST(Image, ReadsGreyAndAlpha) {
    EXPECT_THAT(decode_png(png_with_channels(1, {7, 9})).rgb, ElementsAre(7, 7, 7, 9, 9, 9));
    EXPECT_THAT(decode_png(png_with_channels(4, {1, 2, 3, 4})).rgb, ElementsAre(1, 2, 3));
    const Image veiled = decode_png(png_with_channels(4, {1, 2, 3, 4}));
    EXPECT_THAT(veiled.alpha, ElementsAre(4));
    EXPECT_EQ(decode_png(encode_png(veiled)), veiled);
    const Image opaque{1, 1, {1, 2, 3}};
    EXPECT_NE(pixel_hash(veiled), pixel_hash(opaque));
    EXPECT_EQ(compare_images(veiled, opaque).largest, 251);
    EXPECT_EQ(pixel_hash({1, 1, {1, 2, 3}, {255}}), pixel_hash(opaque));
}

TEST(Image, RefusesAPngCutOffAnywhere) {
    const std::vector<std::byte> file = encode_png(noise_image(4, 4));
    for (std::size_t size = 0; size < file.size(); ++size) {
        EXPECT_THROW(decode_png(std::span(file).first(size)), InputError) << size;
    }
}

TEST(Image, HashCoversPixelsAndShape) {
    Image image = noise_image(6, 4);
    const std::uint64_t hash = pixel_hash(image);
    EXPECT_NE(pixel_hash(noise_image(4, 6)), hash);
    image.rgb.back() ^= 1;
    EXPECT_NE(pixel_hash(image), hash);
}

TEST(Image, ComparisonCountsAndMapsDifferences) {
    const Image expected{3, 1, {90, 90, 90, 10, 10, 10, 0, 0, 0}};
    const ImageDifference difference = compare_images(expected, {3, 1, {90, 90, 90, 10, 11, 9, 200, 0, 0}});
    EXPECT_EQ(difference.pixels, 2);
    EXPECT_EQ(difference.largest, 200);
    EXPECT_THAT(difference.map.rgb, ElementsAre(30, 30, 30, 255, 4, 0, 255, 255, 0));
    EXPECT_EQ(compare_images(expected, expected).pixels, 0);
}

}  // namespace
}  // namespace retick
