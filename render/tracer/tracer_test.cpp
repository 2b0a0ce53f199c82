#include "render/tracer/tracer.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "render/testing/scenes.hpp"
#include "render/tracer/tone.hpp"
#include "sim/engine/error.hpp"
#include "sim/space/ramp.hpp"

namespace retick::render {
namespace {

constexpr Paint white = Paint::of(0xffffff);
constexpr Int3 lake_size{150, 131, 61};

Image draw(Scene& scene, const Camera& camera, Quality quality = Quality::draft) {
    return shared_tracer().draw(scene, camera, {.quality = quality});
}

/// The linear light of one channel of a pixel, by undoing the tone curve.
double light_at(const Image& image, int x, int y, int channel = 0) {
    const auto& table = tone_table();
    const auto entries = std::ranges::equal_range(table, image.rgb[3 * (y * image.width + x) + channel]);
    const auto twice_middle = (entries.begin() - table.begin()) + (entries.end() - table.begin());
    return static_cast<double>(twice_middle) / (2 << shader::light_bits);
}

void paint_box(Volume& volume, const Box& box) {
    volume.paint([&](Int3 at) { return box.contains(at) ? std::optional(white) : std::nullopt; });
}

/// Leaves the sun as the only light, on plain surfaces.
void light_by_sun_alone(Scene& scene, Vec3 to_sun) {
    scene.sky = {
        .to_sun = to_sun, .sunlight = Rgb::grey(Fixed::ratio(1, 2)), .skylight = {}, .zenith = {}, .horizon = {}};
    scene.finishes.fill({.grain = {}, .mottle = {}});
    scene.floor.bedrock = white;
}

std::vector<shader::CastRay> awkward_rays(Int3 size, int count) {
    const Box world = Box::of_size(size);
    std::vector<shader::CastRay> rays;
    for (int index = 0; index < count; ++index) {
        const Random random = Random(2, "rays").with(index);
        Vec3 origin = random_point(random.with(0), world.grown(index % 3 == 0 ? 3000 : 20));
        Vec3 target = random_point(random.with(1), world);
        if (index % 4 == 0) {
            // From a corner, along axes and diagonals, every crossing is a tie.
            origin = Vec3::corner_of(target.cell());
            target = origin + Vec3::corner_of(random_point(random.with(2), Box{{-2, -2, -2}, {2, 2, 2}}).cell());
        }
        if (origin != target) rays.push_back(ray_towards(origin, target));
    }
    return rays;
}

TEST(Traversal, FindsTheSameHitsAsThePlainWalk) {
    const auto scene = lake_scene(lake_size);
    scatter_instances(*scene, 300);
    const auto rays = awkward_rays(lake_size, 40000);
    const auto fast = shared_tracer().cast(*scene, rays);
    const auto plain = shared_tracer().cast(*scene, rays, Traversal::plain);
    std::array<int, shader::hit_water + 1> seen{};
    for (std::size_t index = 0; index < rays.size(); ++index) {
        ASSERT_TRUE(std::ranges::equal(bytes_of(fast[index]), bytes_of(plain[index]))) << "ray " << index;
        ++seen.at(fast[index].what);
    }
    for (const int count : seen) EXPECT_GT(count, 200);
}

TEST(Traversal, FindsTheSameHitsAmongRampsGlassAndFoliage) {
    constexpr Int3 size{70, 61, 45};
    Scene scene(size);
    scene.sway = point(0.2, -0.1, 0);
    scene.terrain.paint([](Int3 at) -> std::optional<Paint> {
        constexpr std::array<std::uint8_t, 6> forms = {
            0, 5, 7, shader::form_glass, shader::form_leaf, shader::form_blade};
        const Random random = Random(8, "forms").at(at);
        if (random.below(at.z < 10 ? 5 : 400) != 0) return std::nullopt;
        return Paint{white.word, forms.at(random.with(0).below(forms.size()))};
    });
    const auto rays = awkward_rays(size, 10000);
    const auto fast = shared_tracer().cast(scene, rays);
    const auto plain = shared_tracer().cast(scene, rays, Traversal::plain);
    EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(fast)), std::as_bytes(std::span(plain))));
    // A ray's hit must not depend on which others run beside it.
    const auto shifted = shared_tracer().cast(scene, std::span(rays).subspan(3));
    EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(fast).subspan(3)), std::as_bytes(std::span(shifted))));
    EXPECT_GT(std::ranges::count(fast, shader::hit_terrain, &shader::CastHit::what), 2000);
}

TEST(Forms, ARampIsHitAtTheHeightThatTheRulesGiveIt) {
    Scene scene({4 * terrain::ramp_count, 1, 2});
    scene.terrain.paint([](Int3 at) {
        return at.x % 4 == 0 && at.z == 1 ? std::optional(Paint{white.word, static_cast<std::uint8_t>(at.x / 4)})
                                          : std::nullopt;
    });
    std::vector<shader::CastRay> rays;
    std::vector<Vec3> expected;
    for (int index = 0; index < 1500; ++index) {
        const auto shape = static_cast<terrain::Ramp>(index % terrain::ramp_count);
        const Random random = Random(9, "ramps").with(index);
        const auto within = [&](int key) {
            return random.with(key).between(Fixed::ratio(1, 20), Fixed::ratio(19, 20));
        };
        const Vec3 on_top = Vec3{within(0), within(1), terrain::ramp_height(shape, within(0), within(1))} +
                            Vec3::corner_of({4 * shape, 0, 1});
        // Steeper than any slope, so that nothing hides the point.
        rays.push_back(ray_towards(on_top + Vec3{within(2) * 2, -within(3) * 2, Fixed::whole(9)}, on_top));
        expected.push_back(on_top);
    }
    const auto hits = shared_tracer().cast(scene, rays);
    for (std::size_t index = 0; index < hits.size(); ++index) {
        const Vec3 origin{{rays[index].origin.x}, {rays[index].origin.y}, {rays[index].origin.z}};
        ASSERT_NEAR(real(Fixed{hits[index].distance}), real(length(origin - expected[index])), 0.02) << index;
    }
}

TEST(Instances, AreHitWhereTheirRotationAndScalePutThem) {
    constexpr Int3 plots{50, 40, 1};
    Scene scene({8, 8, 8});
    const auto cube = scene.make_volume({10, 10, 10});
    paint_box(*cube, Box::of_size(cube->size()));
    std::vector<shader::CastRay> rays;
    Box::of_size(plots).for_each([&](Int3 at) {
        const Random random = Random(3, "cubes").at(at);
        Instance instance{cube, Vec3::corner_of(at * 40 + Int3{0, 0, 50}), point(5, 5, 5)};
        instance.scale = random.between(Fixed::ratio(1, 27), Fixed::whole(2));
        turn_randomly(instance, random);
        scene.instances.push_back(instance);
        rays.push_back(ray_towards(instance.position + point(0, 0, 100), instance.position));
    });

    const auto hits = shared_tracer().cast(scene, rays);
    for (std::size_t index = 0; index < hits.size(); ++index) {
        const Instance& instance = scene.instances[index];
        // A vertical ray to a cube's centre enters by the face that looks most nearly up.
        const double steepest =
            real(std::max({abs(instance.x_axis.z), abs(instance.y_axis.z), abs(instance.z_axis.z)}));
        ASSERT_EQ(hits[index].what, shader::hit_instance);
        ASSERT_EQ(hits[index].instance, static_cast<int>(index));
        ASSERT_NEAR(real(Fixed{hits[index].distance}), 100 - 5 * real(instance.scale) / steepest, 0.02);
        ASSERT_NEAR(real(Fixed{hits[index].normal.z}), steepest, 0.001);
    }
}

/// Walls one voxel thick that meet only along their edges, with nothing in the seams.
void paint_closed_box(Volume& volume, const Box& room) {
    volume.paint([&](Int3 at) {
        const Int3 beyond = at - highest(room.low, lowest(room.high, at));
        return std::abs(beyond.x) + std::abs(beyond.y) + std::abs(beyond.z) == 1 ? std::optional(Paint::of(0x0000ff))
                                                                                 : std::nullopt;
    });
}

/// The walls are pure blue under a red sun and a red sky, so any red is a leak, of sight or of light.
void expect_no_red(Scene& scene, const Box& eyes, int cameras) {
    constexpr Rgb red = Rgb::thousandths(3000, 0, 0);
    for (int index = 0; index < cameras; ++index) {
        const Random random = Random(4, "closed box").with(index);
        scene.sky = {.to_sun = random_point(random.with(0), Box{{-4, -4, 1}, {3, 3, 3}}),
                     .sunlight = red,
                     .skylight = Rgb::thousandths(0, 0, 1000),
                     .zenith = red,
                     .horizon = red};
        Camera camera{random_point(random.with(1), eyes), random_point(random.with(2), eyes.grown(9)),
                      Fixed::whole(110), 49, 49};
        if (index % 2 == 0) {
            camera.eye = Vec3::corner_of(camera.eye.cell());
            camera.look_at = camera.eye + point(index % 3 - 1, index / 3 % 3 - 1, index % 4 - 1);
        }
        const Image image = draw(scene, camera, Quality::golden);
        for (std::size_t at = 0; at < image.rgb.size(); at += 3) {
            ASSERT_EQ(image.rgb[at], 0) << "camera " << index << ", pixel " << at / 3;
            ASSERT_GT(image.rgb[at + 2], 0) << "camera " << index << ", pixel " << at / 3;
        }
    }
}

TEST(Pinholes, AClosedBoxHasNone) {
    const Box room{{8, 5, 3}, {63, 40, 31}};
    Scene scene({70, 50, 40});
    paint_closed_box(scene.terrain, room);
    expect_no_red(scene, room, 100);
}

TEST(Pinholes, ATurnedInstanceOfAClosedBoxHasNone) {
    Scene scene({64, 64, 64});
    Instance box{scene.make_volume({26, 26, 26}), point(32, 32, 32), point(13, 13, 13)};
    paint_closed_box(*box.model, Box::of_size({26, 26, 26}).grown(-1));
    box.scale = Fixed::ratio(13, 10);
    turn_randomly(box, Random(5, "turn"));
    scene.instances = {box};
    expect_no_red(scene, Box{{26, 26, 26}, {37, 37, 37}}, 30);
}

TEST(Light, AShadowIsAsLongAsHeightOverTangent) {
    constexpr int wall_height = 12;
    constexpr int pixels = 1000;
    Scene scene({64, 64, 16});
    paint_box(scene.terrain, {{0, 0, 0}, {9, 63, wall_height - 1}});
    for (const double degrees : {20.0, 45.0, 70.0}) {
        const double elevation = degrees * std::numbers::pi / 180;
        light_by_sun_alone(scene, point(-std::cos(elevation), 0, std::sin(elevation)));
        // Straight down over the wall's face, with ten pixels to a voxel of the floor.
        const Fixed fov = point(0, 0, 2 * std::atan(0.01) * 180 / std::numbers::pi).z;
        const Image image = draw(scene, {point(10, 32, 500), point(10, 32, 0), fov, pixels, pixels / 10});
        int dark = 0;
        while (light_at(image, pixels / 2 + dark, 50) < 0.02) ++dark;
        EXPECT_NEAR(dark * 0.1, wall_height / std::tan(elevation), 0.06) << degrees;
        EXPECT_NEAR(light_at(image, pixels - 1, 50), 0.5 * std::sin(elevation), 0.01) << "Lambert's law at " << degrees;
    }
}

TEST(Light, WaterDarkensByTheBeerLambertLaw) {
    Scene scene({32, 32, 32});
    light_by_sun_alone(scene, point(0, 0, -1));
    // A floor that glows is lit the same at any depth, which leaves just the way up to the eye.
    scene.sky.sunlight = {};
    scene.finishes[0].glow = Fixed::ratio(1, 2);
    scene.water_look.ripple_slope = {};
    const Camera camera{point(16, 16, 100), point(16, 16, 0), Fixed::whole(1), 1, 1};
    const Image dry = draw(scene, camera);
    const Rgb sigma = scene.water_look.absorption;
    constexpr double passing_the_surface = 0.965;
    for (const double depth : {0.5, 2.0, 5.25, 12.0, 24.0}) {
        flood(scene, point(0, 0, depth).z);
        const Image wet = draw(scene, camera);
        int channel = 0;
        for (const Fixed per_voxel : {sigma.red, sigma.green, sigma.blue}) {
            const double expected = passing_the_surface * std::exp(-real(per_voxel) * depth);
            EXPECT_NEAR(light_at(wet, 0, 0, channel) / light_at(dry, 0, 0, channel), expected, 0.02 * expected + 0.001)
                << depth;
            ++channel;
        }
    }
}

TEST(Light, AMistHidesByTheBeerLambertLaw) {
    Scene scene({32, 32, 64});
    light_by_sun_alone(scene, point(0, 0, -1));
    scene.sky.sunlight = {};
    scene.finishes[0].glow = Fixed::ratio(1, 2);
    const Camera camera{point(12, 12, 100), point(12, 12, 0), Fixed::whole(1), 1, 1};
    const double clear = light_at(draw(scene, camera), 0, 0);
    for (const double density : {0.05, 0.2, 0.5}) {
        scene.mists = {{}};
        Box{{0, 0, 2}, {3, 3, 5}}.for_each([&](Int3 cell) {
            scene.mists[0].puffs.push_back({cell, point(0, 0, density).z, {}});
        });
        EXPECT_NEAR(light_at(draw(scene, camera), 0, 0) / clear, std::exp(-4 * density), 0.025) << density;
    }
}

TEST(Light, ALampFallsOffWithDistanceAndCastsShadows) {
    Scene scene({64, 64, 64});
    light_by_sun_alone(scene, point(0, 0, -1));
    scene.sky.sunlight = {};
    const Camera camera{point(32, 2, 4), point(32, 32, 0), Fixed::whole(1), 4, 4};
    const auto lit_from = [&](double height) {
        scene.lamps = {{point(32, 32, height), Fixed::whole(4), Rgb::grey(Fixed::whole(16))}};
        return light_at(draw(scene, camera), 2, 2);
    };
    for (const double height : {20.0, 40.0}) {
        const double expected = 16 / (1 + height * height / 16);
        EXPECT_NEAR(lit_from(height), expected, 0.04 * expected);
    }
    const double open = lit_from(20);
    paint_box(scene.terrain, {{20, 20, 10}, {44, 44, 10}});
    EXPECT_LT(lit_from(20), open / 5);
}

TEST(Layers, GiveDepthNormalMaterialAndMotion) {
    Scene scene({64, 64, 16});
    Instance slab{scene.make_volume({8, 8, 2}), point(28, 28, 8)};
    slab.model->paint([](Int3) { return Paint::of(0xffffff, 7); });
    slab.velocity = point(2, 0, 0);
    scene.instances = {slab};
    // At the slab's top, a voxel is half a pixel.
    const Camera camera{point(32, 32, 43), point(32, 32, 0), Fixed::whole(90), 33, 33};
    const Image frame = shared_tracer().draw(scene, camera, {.layers = true});
    const auto at_centre = [](int layer) {
        const std::uint8_t* pixel = &shared_tracer().layers().at(layer).image.rgb.at(std::size_t{3} * (16 * 33 + 16));
        return pixel[0] << 16 | pixel[1] << 8 | pixel[2];
    };
    EXPECT_NEAR(at_centre(0), 33 * 256, 2);
    EXPECT_EQ(at_centre(1), 0x8080ff);
    EXPECT_EQ(at_centre(2) >> 16, 7);
    EXPECT_EQ(at_centre(3), (2048 + 16) << 12 | 2048);
    EXPECT_EQ(frame, shared_tracer().draw(scene, camera));
}

TEST(Light, ThePitIsDarkerThanThePlain) {
    Scene scene({64, 64, 16});
    scene.terrain.paint([](Int3 at) {
        return Box{{30, 30, 1}, {33, 33, 15}}.contains(at) ? std::nullopt : std::optional(white);
    });
    light_by_sun_alone(scene, point(0, 0, -1));
    scene.sky.skylight = Rgb::grey(Fixed::ratio(1, 2));
    const Image image = draw(scene, {point(32, 32, 200), point(32, 32, 0), Fixed::whole(6), 64, 64});
    EXPECT_NEAR(light_at(image, 5, 5), 0.5, 0.01);
    EXPECT_LT(light_at(image, 32, 32), 0.2);
}

TEST(Tracer, BandsChangeNoPixel) {
    const auto scene = lake_scene(lake_size);
    const Camera camera{point(130, -8, 46), point(70, 64, 16), Fixed::whole(60), 67, 45};
    for (const Quality quality : {Quality::golden, Quality::high}) {
        EXPECT_EQ(shared_tracer().draw(*scene, camera, {.quality = quality, .band_pixels = 67 * 15}),
                  draw(*scene, camera, quality));
    }
}

TEST(Tracer, TexelsChangeNoPixel) {
    const auto scene = lake_scene(lake_size);
    scatter_instances(*scene, 50);
    const Camera camera{point(130, -8, 46), point(70, 64, 16), Fixed::whole(60), 67, 45};
    EXPECT_EQ(shared_tracer().draw(*scene, camera, {.may_use_texels = false}), draw(*scene, camera, Quality::golden));
}

TEST(Tracer, AWorldLargerThanOneBufferHasTheSamePixels) {
    const auto scene = lake_scene(lake_size);
    scatter_instances(*scene, 50);
    const Camera camera{point(130, -8, 46), point(70, 64, 16), Fixed::whole(60), 67, 45};
    const Image whole = draw(*scene, camera, Quality::golden);
    const std::size_t words = scene->store()->shapes.words().size() + scene->store()->contents.words().size();
    // Too few texels to be of use, and pages that each hold less than half of the world.
    EXPECT_EQ(Tracer({}, {.page_words = words * 9 / 20, .texels = 1}).draw(*scene, camera), whole);
    EXPECT_THROW(Tracer({}, {.page_words = words / 4, .texels = 1}).draw(*scene, camera), EnvironmentError);
}

TEST(Tracer, BandsChangeNoPixelOfWeatherOrStyle) {
    const auto scene = lake_scene(lake_size);
    const Camera camera{point(130, -8, 46), point(70, 64, 16), Fixed::whole(60), 67, 45};
    scene->sky.outdoors = Outdoors{.haze = Fixed::ratio(1, 10), .sunbeams = Fixed::ratio(1, 2)};
    scene->rain = {Fixed::whole(1), point(1, 0, -3), {}};
    scene->lamps = {{point(70, 64, 40), Fixed::whole(8), Rgb::grey(Fixed::whole(12))}};
    scene->mists = {{.billow = Fixed::whole(1), .puffs = {{{10, 5, 4}, Fixed::whole(2), Rgb::grey(Fixed::whole(1))}}}};
    for (const Style style : {Style::natural, Style::sandbox}) {
        scene->look.style = style;
        EXPECT_EQ(shared_tracer().draw(*scene, camera, {.band_pixels = 67 * 15}),
                  draw(*scene, camera, Quality::golden));
    }
}

TEST(Tracer, GoldenCastsAtMostSixRaysAPixel) {
    const auto scene = lake_scene(lake_size);
    for (Camera camera : {overview_camera(lake_size), Camera{point(75, 20, 70), point(75, 60, 16)}}) {
        camera.width = 320;
        camera.height = 180;
        draw(*scene, camera, Quality::golden);
        EXPECT_LE(shared_tracer().stats().rays, 6 * camera.width * camera.height);
        EXPECT_GT(shared_tracer().stats().rays, 2 * camera.width * camera.height);
        EXPECT_EQ(shared_tracer().stats().samples_cut_short, 0);
    }
}

TEST(Tracer, SeesFromInsideASolidAndFromFarAway) {
    Scene scene({64, 64, 64});
    scene.terrain.paint([](Int3 at) {
        return at.x < 20   ? std::optional(Paint::of(0xff0000))
               : at.x > 40 ? std::optional(Paint::of(0x00ff00))
                           : std::nullopt;
    });
    for (const Vec3 eye : {point(10, 32, 32), point(12000, -9000, 12000)}) {
        const Image image = draw(scene, {eye, point(60, 32, 32), Fixed::whole(1), 1, 1});
        EXPECT_EQ(image.rgb[0], 0);
        EXPECT_GT(image.rgb[1], 50);
    }
}

TEST(Scene, SaysWhenItDoesNotFit) {
    Scene scene({64, 64, 64}, 10000);
    const auto confetti = [](Int3 at) { return Paint::of(Random(6, "confetti").at(at).below(1U << 24)); };
    EXPECT_THROW(scene.terrain.paint(confetti), EnvironmentError);
    EXPECT_THROW(Scene({9000, 8, 8}), InputError);
}

TEST(Scene, ReusesTheMemoryOfDroppedModels) {
    Scene scene({8, 8, 8});
    scatter_instances(scene, 1);
    const std::size_t words = scene.store()->shapes.words().size() + scene.store()->contents.words().size();
    scene.instances.clear();
    scatter_instances(scene, 1);
    EXPECT_EQ(scene.store()->shapes.words().size() + scene.store()->contents.words().size(), words);
}

}  // namespace
}  // namespace retick::render
