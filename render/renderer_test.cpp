#include "render/renderer.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "render/gpu/choose_device.hpp"
#include "render/presenters/sky.hpp"
#include "render/presenters/sky_daylight.hpp"
#include "render/presenters/water.hpp"
#include "render/testing/scenes.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::render {
namespace {

using testing::HasSubstr;

const Camera small_camera{point(-20, -40, 60), point(40, 36, 8), Fixed::whole(50), 96, 54};

Renderer& shared_renderer() {
    static auto* const renderer = new Renderer;
    return *renderer;
}

std::string fill(const Box& box, std::string_view material) {
    return fmt::format("{{do = 'fill', box = [[{}, {}, {}], [{}, {}, {}]], material = '{}'}}", box.low.x, box.low.y,
                       box.low.z, box.high.x, box.high.y, box.high.z, material);
}

Sandbox plain() {
    Sandbox world("systems = []\n world.size = [83, 70, 37]");
    world.build({fill({{0, 0, 0}, {82, 69, 9}}, "stone")});
    return world;
}

/// Showing the renderer another state in between makes it start afresh.
Image fresh_frame(const View& view) {
    Sandbox other("systems = []\n world.size = [8, 8, 8]");
    other.build();
    shared_renderer().render(other.view(), small_camera, {.quality = Quality::draft});
    return shared_renderer().render(view, small_camera);
}

/// Draws each tick after the last, then steps back through them, and then draws each of them afresh.
void expect_history_not_to_matter(Sandbox& world, int ticks, const std::function<void(Random)>& advance) {
    std::vector<std::pair<Snapshot, Image>> frames;
    for (int tick = 0; tick < ticks; ++tick) {
        advance(Random(7, "edits").with(tick));
        frames.emplace_back(world.snapshot(), shared_renderer().render(world.view(), small_camera));
    }
    EXPECT_NE(frames.front().second, frames.back().second);
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
        world.restore(frame->first);
        EXPECT_EQ(shared_renderer().render(world.view(), small_camera), frame->second);
    }
    for (const auto& [snapshot, image] : frames) {
        world.restore(snapshot);
        EXPECT_EQ(fresh_frame(world.view()), image);
    }
}

TEST(Renderer, AFrameOfTerrainDependsOnTheStateAlone) {
    Sandbox world = plain();
    expect_history_not_to_matter(world, 10, [&](Random random) {
        const auto corner = [&](int index) {
            return random_point(random.with(index), world.view().world().bounds()).cell();
        };
        world.input(
            {fill(Box::between(corner(0), corner(1)), "stone"), fill(Box::between(corner(2), corner(3)), "air")});
    });
}

TEST(Renderer, AFrameOfFlowingWaterDependsOnTheStateAlone) {
    Sandbox world("systems = ['water']\n world.size = [83, 70, 37]");
    world.build({fill({{0, 0, 0}, {31, 69, 9}}, "stone"), fill({{40, 20, 3}, {63, 40, 5}}, "stone"),
                 "{do = 'pour', box = [[0, 0, 10], [23, 69, 26]]}"});
    expect_history_not_to_matter(world, 8, [&](Random random) { world.run(random.between(5, 30)); });
}

TEST(Renderer, AFrameOfFireInTheRainDependsOnTheStateAlone) {
    Sandbox world("systems = ['water', 'sky', 'fire']\n world.size = [83, 70, 37]\n fire.pace = 3");
    world.build({fill({{0, 0, 0}, {82, 69, 6}}, "turf"), fill({{10, 10, 7}, {60, 50, 9}}, "grass"),
                 "{do = 'ignite', at = [30, 30, 9], radius = 9}", "{do = 'weather', mood = 'rain'}"});
    expect_history_not_to_matter(world, 5, [&](Random random) { world.run(random.between(10, 40)); });
}

TEST(SkyPresenter, FoliageLeansWithTheWindAndStandsInACalm) {
    const auto sway_in = [](const std::string& wind) {
        Sandbox world("systems = ['sky']\n world.size = [8, 8, 8]");
        world.build({"{do = 'weather', mood = 'clear', ease = 0, wind = " + wind + "}"});
        world.run(1);
        Scene scene(world.view().world().size);
        SkyPresenter().present(world.view(), scene);
        return scene.sway;
    };
    EXPECT_EQ(sway_in("[0, 0]"), Vec3());
    // At 3 m/s it has half of its most, which is 0.4 voxels.
    const Vec3 leaning = sway_in("[0, -3]");
    EXPECT_NEAR(real(leaning.x), 0, 0.02);
    EXPECT_NEAR(real(leaning.y), -0.2, 0.02);
}

TEST(Daylight, ExposureLiftsTheNightAtMostTwelveTimes) {
    const auto exposure = [](double height, double cloud) {
        const Vec3 to_sun = point(std::sqrt(1 - height * height), 0, height);
        const sky::Heavens heavens{.sun_direction = to_sun, .moon_direction = -to_sun, .moon = Fixed::ratio(2, 1000)};
        return real(daylight(heavens, {.cloud = point(cloud, 0, 0).x, .gloom = point(cloud, 0, 0).x}).exposure);
    };
    EXPECT_NEAR(exposure(0.9, 0), 1, 0.1);
    EXPECT_EQ(exposure(-0.5, 0), 12);
    for (int step = -20; step <= 20; ++step) {
        for (const double cloud : {0.0, 0.7, 1.0}) {
            EXPECT_THAT(exposure(step / 20.0, cloud), testing::AllOf(testing::Ge(1), testing::Le(12)));
        }
    }
}

TEST(DebugViews, ColourWhatHasAValueAndNameWhatIsUnknown) {
    Sandbox world("systems = ['water']\n world.size = [83, 70, 37]");
    world.build({fill({{0, 0, 0}, {82, 69, 3}}, "turf")});
    const auto coloured_pixels = [&](const std::string& view) {
        const Image image = shared_renderer().render(world.view(), small_camera, {.look = {.view = view}});
        int count = 0;
        for (std::size_t at = 0; at < image.rgb.size(); at += 3) count += image.rgb[at] == image.rgb[at + 2] ? 0 : 1;
        return count;
    };
    world.run(5);
    for (const std::string view : {"flow", "awake", "water.volume:value"}) EXPECT_EQ(coloured_pixels(view), 0) << view;
    world.input({"{do = 'pour', box = [[20, 20, 4], [40, 40, 12]]}"});
    world.run(10);
    for (const std::string view : {"flow", "awake", "water.volume:value"}) EXPECT_GT(coloured_pixels(view), 50) << view;
    EXPECT_THAT(error_of([&] { coloured_pixels("water.volum"); }), HasSubstr("\"water.volume\""));
    EXPECT_THAT(error_of([&] { coloured_pixels("water.volume:x"); }), HasSubstr("unknown column"));
    EXPECT_THAT(error_of([] { parse_effect("sunbeam"); }), HasSubstr("sunbeams"));
}

TEST(Renderer, StillWaterLiesAtItsLevel) {
    Sandbox world("systems = ['water']\n world.size = [40, 40, 16]");
    world.build({"{do = 'pour', box = [[0, 0, 0], [39, 39, 15]], level = 7.75}"});
    Scene scene(world.view().world().size);
    WaterPresenter().present(world.view(), scene);
    const auto rays = camera_rays({point(-5, 20, 40), point(20, 20, 8), Fixed::whole(20), 64, 64});
    for (const shader::CastHit& hit : shared_tracer().cast(scene, rays)) {
        ASSERT_EQ(hit.what, shader::hit_water);
        ASSERT_NEAR(real(Fixed{hit.position.z}), 7.75, 0.001);
    }
}

TEST(Renderer, ASmallEditUploadsOnlyItsBricks) {
    Sandbox world = plain();
    fresh_frame(world.view());
    EXPECT_EQ(shared_renderer().stats().uploaded_bricks, 11 * 9 * 2);
    shared_renderer().render(world.view(), small_camera);
    EXPECT_EQ(shared_renderer().stats().uploaded_bytes, 0);

    world.input({fill({{7, 20, 9}, {8, 20, 9}}, "air")});
    shared_renderer().render(world.view(), small_camera);
    EXPECT_EQ(shared_renderer().stats().uploaded_bricks, 2);
    EXPECT_LE(shared_renderer().stats().uploaded_bytes, 4096);
}

TEST(Renderer, MarksShowThroughWhatHidesThem) {
    Sandbox world = plain();
    const auto magenta_pixels = [&](const Box& mark) {
        const Image image = shared_renderer().render(world.view(), small_camera, {.marks = {mark}});
        Box bounds{{image.width, image.height, 0}, {-1, -1, 0}};
        Box::of_size({image.width, image.height, 1}).for_each([&](Int3 at) {
            const std::uint8_t* pixel = &image.rgb[std::size_t{3} * (at.y * image.width + at.x)];
            if (pixel[0] == 255 && pixel[1] == 0 && pixel[2] == 255)
                bounds = {lowest(bounds.low, at), highest(bounds.high, at)};
        });
        return bounds;
    };
    const Box around_aim = magenta_pixels({{39, 35, 7}, {40, 36, 8}});
    EXPECT_NEAR(around_aim.low.x + around_aim.high.x, small_camera.width, 2);
    EXPECT_NEAR(around_aim.low.y + around_aim.high.y, small_camera.height, 2);
    EXPECT_GE(around_aim.size().x, 18);
    EXPECT_TRUE(magenta_pixels({{-90, -90, 90}, {-80, -80, 99}}).empty());
}

TEST(Camera, BadOnesAreRefusedWithTheMend) {
    const auto complaint = [](const Camera& camera) { return error_of([&] { validate(camera); }); };
    EXPECT_THAT(complaint({}), HasSubstr("same point"));
    EXPECT_THAT(complaint({point(1, 0, 0), {}, Fixed::whole(180)}), HasSubstr("from 1 to 170"));
    EXPECT_THAT(complaint({point(1, 0, 0), {}, Fixed::whole(60), 0, 10}), HasSubstr("from 1 to 8192"));
    EXPECT_THAT(complaint({point(-32768, 0, 0), {}}), HasSubstr("too far"));
    for (const Int3 size : {Int3{1, 1, 1}, Int3{24, 4, 24}, Int3{8192, 8192, 1024}}) {
        EXPECT_EQ(complaint(overview_camera(size)), "no error");
    }
}

TEST(Quality, IsParsedByName) {
    EXPECT_EQ(parse_quality("High"), Quality::high);
    EXPECT_EQ(quality_name(parse_quality("draft")), "draft");
    EXPECT_THAT(error_of([] { parse_quality("best"); }), HasSubstr("draft, golden, fine, high"));
}

TEST(Devices, AGpuIsPreferredAndAnyCanBeNamed) {
    const std::vector<DeviceInfo> devices = {
        {0, "llvmpipe (LLVM 15)", "cpu"}, {1, "Small 1", "integrated"}, {2, "Big 1080", "discrete"}};
    EXPECT_EQ(choose_device(devices, "").index, 2);
    EXPECT_EQ(choose_device(devices, "1").index, 1);
    EXPECT_EQ(choose_device(devices, "SMALL").index, 1);
    EXPECT_EQ(choose_device(devices, "lavapipe").index, 0);
    EXPECT_THROW(choose_device(devices, "3"), EnvironmentError);
    EXPECT_THROW(choose_device({}, ""), EnvironmentError);
    EXPECT_EQ(list_devices().at(shared_renderer().device().index).name, shared_renderer().device().name);
}

}  // namespace
}  // namespace retick::render
