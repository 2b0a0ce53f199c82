#include "render/footage.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "render/in_between.hpp"
#include "render/testing/scenes.hpp"

namespace retick::render {
namespace {

/// A flat square that glows white, in a dark scene. It is 8 voxels a side, and its top is at z = 1.
Instance add_glowing_square(Scene& scene, Vec3 corner, Fixed glow = Fixed::whole(1)) {
    scene.sky = {.sunlight = {}, .skylight = {}, .zenith = {}, .horizon = {}};
    scene.finishes[1] = {.grain = {}, .mottle = {}, .glow = glow};
    Instance square{scene.make_volume({8, 8, 1}), corner};
    square.model->paint([](Int3 /*cell*/) { return Paint::of(0xffffff, 1); });
    return scene.instances.emplace_back(square);
}

/// From 64 voxels over the square's top, where a voxel is a pixel.
Camera over_the_square() {
    return {point(4, 4, 65), point(4, 4, 0), point(0, 0, 2 * std::atan(0.25) * 180 / M_PI).z, 32, 32};
}

TEST(Film, LightBeyondWhiteIsKeptAndIsLinear) {
    Scene scene({8, 8, 8});
    for (const int glow : {1, 4, 60}) {
        scene.instances.clear();
        add_glowing_square(scene, {}, Fixed::whole(glow));
        const LinearImage light = shared_tracer().expose(scene, over_the_square(), {.film = {.high_range = true}});
        EXPECT_NEAR(real(Fixed{light.pixels[16 * 32 + 16][0]}), glow, 0.01 * glow);
    }
}

TEST(Film, AlphaIsTheShareOfAPixelThatTheWorldCovers) {
    Scene scene({1, 1, 1});
    add_glowing_square(scene, point(0.25, 0, 0));
    const LinearImage light = shared_tracer().expose(scene, over_the_square(),
                                                     {.quality = Quality::high, .film = {.clear_background = true}});
    const auto alpha_at = [&](int x) { return real(Fixed{light.pixels[16 * 32 + x][3]}); };
    EXPECT_EQ(light.pixels.front(), LinearImage::Pixel{});
    EXPECT_NEAR(alpha_at(12), 0.75, 0.04);
    EXPECT_EQ(alpha_at(16), 1);
    EXPECT_NEAR(alpha_at(20), 0.25, 0.04);
}

/// The standard deviation, in pixels, that a lens of 16 voxels adds to where the square's light falls along x.
double blur_when_focused_at(int focus) {
    Scene scene({1, 1, 1});
    add_glowing_square(scene, {});
    constexpr int count = 34;
    double total = 0;
    double moment = 0;
    for (int index = 0; index < count; ++index) {
        const FilmOptions film{Subframe{index, count}, Fixed::whole(16), Fixed::whole(focus)};
        const LinearImage light = shared_tracer().expose(scene, over_the_square(), {.film = film});
        for (std::size_t at = 0; at < light.pixels.size(); ++at) {
            total += light.pixels[at][0];
            moment += light.pixels[at][0] * std::pow(static_cast<double>(at % 32) - 15.5, 2);
        }
    }
    const double sharp_variance = (8 * 8 - 1) / 12.0;
    return std::sqrt(std::abs(moment / total - sharp_variance));
}

TEST(Film, TheCircleOfConfusionIsThatOfAThinLens) {
    // Its diameter is aperture * |distance - focus| / focus, and a disc's deviation is a quarter of that.
    EXPECT_LT(blur_when_focused_at(64), 0.3);
    EXPECT_NEAR(blur_when_focused_at(128), 2, 0.2);
    EXPECT_NEAR(blur_when_focused_at(32), 4, 0.3);
}

TEST(InBetween, AThingMovesAndTurnsTowardsItselfWhateverTheOrder) {
    Scene scene({8, 8, 8});
    Instance turning = add_glowing_square(scene, {});
    turning.id = 1;
    Instance leaving = turning;
    leaving.id = 2;
    leaving.velocity = point(0, 0, -2);
    Instance jumping = turning;
    jumping.id = 3;
    std::vector<Instance> next{jumping, turning};
    next[0].position = point(100, 0, 0);
    next[1].place({point(4, 0, 0), point(0, 1, 0), point(-1, 0, 0)});

    const std::vector<Instance> half = in_between(std::vector{turning, leaving, jumping}, next, Fixed::ratio(1, 2));
    EXPECT_EQ(half[0].position, point(2, 0, 0));
    EXPECT_NEAR(real(half[0].x_axis.y), std::sqrt(0.5), 0.001);
    EXPECT_NEAR(real(half[0].y_axis.x), -std::sqrt(0.5), 0.001);
    EXPECT_EQ(half[1].position, point(0, 0, -1));
    EXPECT_EQ(half[2].position, Vec3{});
}

}  // namespace
}  // namespace retick::render
