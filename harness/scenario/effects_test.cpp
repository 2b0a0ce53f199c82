#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "harness/run/session.hpp"
#include "harness/scenario/frames.hpp"

namespace retick {
namespace {

/// A golden frame, and effects that it guards.
struct Guard {
    std::string scenario;
    std::string frame;
    std::int64_t tick;
    std::vector<std::string> effects;
};

std::vector<Guard> guards() {
    return {
        {"nightfall",
         "evening",
         1,
         {"clouds", "cloud_shadows", "haze", "sunbeams", "hills", "reflection", "refraction", "absorption", "ripples",
          "translucency", "sway"}},
        {"nightfall",
         "night",
         340,
         {"exposure", "moon", "stars", "flames", "embers", "firelight", "smoke", "sparks", "debris"}},
        {"rain", "overview", 600, {"soft_shadows", "rain_rings", "wetness", "rain", "splashes"}},
        {"water-cycle", "overview", 450, {"vapour"}},
        {"swatches", "fine", 0, {"bounce"}},
        {"swatches",
         "sandbox",
         0,
         {"shadows", "occlusion", "denoise", "sheen", "glass", "ramps", "glow", "grid", "patterns", "outlines",
          "vignette", "scanlines"}},
    };
}

TEST(Effects, EachHasAGuard) {
    std::set<std::string> guarded;
    for (const Guard& guard : guards()) guarded.insert(guard.effects.begin(), guard.effects.end());
    EXPECT_EQ(guarded, std::set(render::effect_names().begin(), render::effect_names().end()));
    EXPECT_EQ(render::parse_effect(render::effect_names().back()), render::Effect::scanlines);
}

TEST(Effects, TurningOneOffChangesAGoldenFrame) {
    Renderer renderer;
    for (const Guard& guard : guards()) {
        const Source source = Source::open("scenarios/" + guard.scenario + ".toml", built_in_systems());
        const auto frame = std::ranges::find(source.scenario().frames, guard.frame, &Frame::name);
        ASSERT_NE(frame, source.scenario().frames.end()) << guard.frame;
        ASSERT_TRUE(std::ranges::binary_search(frame->ticks, guard.tick))
            << guard.frame << " is not golden at that tick";
        Session session(source, {});
        session.seek(guard.tick);
        const View view = session.simulation().view();
        const Camera camera = camera_of(*frame, view.world().size);
        RenderSettings settings = render_settings_of(*frame);
        const Image whole = renderer.render(view, camera, settings);
        for (const std::string& effect : guard.effects) {
            settings.look.off = {render::parse_effect(effect)};
            EXPECT_GT(compare_images(whole, renderer.render(view, camera, settings)).pixels, 0) << effect;
        }
    }
}

TEST(Effects, TheGladeTakesAtMostSixRaysAPixel) {
    const Source source = Source::open("scenarios/glade.toml", built_in_systems());
    const Frame& frame = source.scenario().frames.front();
    Session session(source, {});
    session.seek(frame.ticks.front());
    const View view = session.simulation().view();
    const Camera camera = camera_of(frame, view.world().size);
    Renderer renderer;
    renderer.render(view, camera, {.quality = Quality::golden});
    EXPECT_LE(renderer.stats().rays, 6 * camera.width * camera.height);
    EXPECT_EQ(renderer.stats().samples_cut_short, 0);
}

}  // namespace
}  // namespace retick
