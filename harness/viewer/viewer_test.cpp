#include "harness/viewer/testing/viewer_test.hpp"

#include <random>

#include "harness/viewer/resolution.hpp"

namespace retick::viewer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(ViewerCamera, ProjectsAsAPinholeDoes) {
    const OrbitCamera camera({Vec3::corner_of({0, -10, 0}), {}, Fixed::whole(90)}, {8, 8, 8}, picture);
    // At a depth of 10, half the picture's height is 10 voxels.
    EXPECT_LT((camera.project({5, 0, 10}).value() - Pixel{550, 0}).length(), 1e-6);
    EXPECT_LT(length(camera.ray_through({550, 0}).direction - Point{0.5, 1, 1}), 1e-6);
    EXPECT_FALSE(camera.project({0, -11, 0}));
}

TEST(ViewerCamera, PansWithTheDragAndZoomsAboutTheMiddle) {
    OrbitCamera camera({Vec3::corner_of({-20, -30, 40}), {}}, {64, 64, 64}, picture);
    camera.orbit({70, -20});
    camera.zoom(2);
    EXPECT_NEAR(length(camera.ray_through({}).origin), std::hypot(20, 30, 40) / 2, 1e-6);
    camera.pan({30, -50});
    EXPECT_LT((camera.project({}).value() - Pixel{430, 250}).length(), 1e-6);
}

TEST(ViewerCamera, StaysWhereTheRendererTakesIt) {
    constexpr Int3 largest{4096, 4096, 4096};
    OrbitCamera camera(overview_camera(largest), largest, picture);
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    std::uniform_real_distribution<double> any(-3000, 3000);
    for (int move = 0; move < 500; ++move) {
        camera.orbit({any(random), any(random)});
        camera.pan({any(random), any(random)});
        camera.zoom(std::exp(any(random) / 300));
        ASSERT_NO_THROW(camera_at(camera.pose()));
    }
}

TEST(ViewerResolution, SettlesOnTheBudgetAndSharpensWhatIsStill) {
    Resolution resolution;
    const auto render = [&](double share, double whole_s) { resolution.took(share, whole_s * share * share); };
    for (int frame = 0; frame < 20; ++frame) render(resolution.for_change(), 4 * Resolution::frame_budget_s);
    EXPECT_NEAR(resolution.for_change(), 0.5, 0.06);
    double sharpest = 0;
    while (const auto share = resolution.for_sharpening()) render(sharpest = *share, 4 * Resolution::frame_budget_s);
    EXPECT_EQ(sharpest, 1);
    for (int frame = 0; frame < 20; ++frame) render(resolution.for_change(), 100);
    EXPECT_EQ(resolution.for_change(), Resolution::share_min);
    EXPECT_FALSE(resolution.for_sharpening());
    for (int frame = 0; frame < 20; ++frame) render(resolution.for_change(), 0.001);
    EXPECT_EQ(resolution.for_change(), 1);
}

TEST_F(ViewerTest, OffersOnlyTheToolsWhoseCommandsExist) {
    start(R"("water")");
    EXPECT_EQ(tool_names(), "dig smooth pour place delete inspect ");
    EXPECT_EQ(viewer.tools()[3].command["do"].text(), "fill");
    EXPECT_THAT(viewer.status().hud, ElementsAre(Fact{"voxels", std::to_string(48 * 48 * 8)}));
}

TEST_F(ViewerTest, TellsHowFarLearningHasCome) {
    start(R"("bodies", "learning")");
    EXPECT_EQ(viewer.status().hud.back(), (Fact{"learning", "collecting"}));
}

TEST_F(ViewerTest, EveryToolGivesACommandThatItsSystemTakes) {
    start(R"("water", "fire", "undo", "bodies")");
    run(2);
    EXPECT_EQ(tool_names(), "dig smooth pour ignite place delete push crush grab explode undo inspect ");
    for (const char* key : {"1", "2", "3", "4"}) {
        controls.key(key);
        click({6, 40, 7});
    }
    controls.key("5");
    click({24, 24, 7});
    viewer.settings.force_slider = 0;
    for (const char* key : {"7", "8", "9"}) {
        controls.key(key);
        drag(over({24, 24, 12}), {0, 20});
    }
    click({24, 24, 12}, Button::right);
    controls.key("0");
    click({40, 6, 7});
    controls.key("Z");
    EXPECT_THAT(recorded_names(), ElementsAre("fill", "dig", "smooth", "pour", "ignite", "place", "push", "crush",
                                              "grab", "grab", "grab", "delete", "explode", "undo"));
}

TEST_F(ViewerTest, PicksTheFaceThatARayMeets) {
    start("");
    const Picker picker(viewer.simulation()->view());
    const Hit top = picker.pick({{0.5, 3.5, 18}, {1, 0, -1}}).value();
    EXPECT_EQ(top.voxel, (Int3{10, 3, 7}));
    EXPECT_EQ(top.normal, (Int3{0, 0, 1}));
    const Hit side = picker.pick({{60, 5.5, 2.5}, {-1, 0, 0}}).value();
    EXPECT_EQ(side.voxel, (Int3{47, 5, 2}));
    EXPECT_EQ(side.normal, (Int3{1, 0, 0}));
    EXPECT_FALSE(picker.pick({{5, 5, 20}, {1, 0, 0.1}}));
    EXPECT_FALSE(picker.pick({{-5, 5, 2}, {-1, 0, 0}}));
}

TEST_F(ViewerTest, ABlockLandsWhereItsGhostWas) {
    start("");
    controls.key("5");
    controls.mouse_moved(over({20, 30, 7}), true);
    const Box ghost = viewer.ghost().value().box;
    EXPECT_EQ(ghost, (Box{{18, 28, 8}, {22, 32, 12}}));
    click({20, 30, 7});
    EXPECT_EQ(recorded_commands().front()["box"].box(), ghost);
}

TEST_F(ViewerTest, APushGoesAlongTheDragAndGrowsWithIt) {
    start(R"("bodies")");
    controls.key("5");
    click({24, 24, 7});
    controls.key("7");
    viewer.settings.force_slider = 0;
    drag(over({24, 24, 12}), {2 * Hand::full_drag_pixels, 0});
    EXPECT_EQ(recorded_commands().back()["impulse"], Value(Int3{2, 0, 0}));
}

TEST_F(ViewerTest, ACarriedBodyFollowsTheMouseUntilItIsLetGo) {
    start(R"("bodies")");
    controls.key("5");
    click({24, 24, 7});
    controls.key("9");
    const Pixel from = over({24, 24, 12});
    const auto picker = [&] { return Picker(viewer.simulation()->view()); };
    const space::OccupantId body = picker().pick(viewer.camera().ray_through(from)).value().occupant.value();
    controls.button_down(Button::left, from);
    for (const int x : {32, 40}) {
        controls.mouse_moved(over({x, 24, 12}), true);
        run(40);
    }
    EXPECT_NEAR(picker().middle_of(body).value().x, 40, 1);
    EXPECT_GT(picker().middle_of(body).value().z, 10);
    controls.button_up(Button::left);
    run(40);
    EXPECT_EQ(picker().middle_of(body).value().z, 10);
}

TEST_F(ViewerTest, TheCameraIsRecordedAndChangesNoHash) {
    start(R"("water")");
    run(3);
    drag({400, 300}, {90, 10}, Button::right);
    drag({400, 300}, {-40, 30}, Button::middle);
    controls.wheel(2);
    run(5);
    EXPECT_THAT(recorded_names(), ElementsAre("fill"));
    const Replay replay(workspace.path("played.rtk"));
    EXPECT_EQ(replay.read_from(10)->camera, viewer.camera().pose());
    EXPECT_NE(replay.read_from(2)->camera, viewer.camera().pose());
    EXPECT_THAT(workspace.shell("retick run field.toml --ticks 10").out, HasSubstr(viewer.status().hash));
}

TEST_F(ViewerTest, PausedItRunsOnlyTheTickOfACommand) {
    start("");
    controls.key("Space");
    run(3);
    EXPECT_EQ(viewer.status().tick, 0);
    click({20, 20, 7});
    run(3);
    EXPECT_EQ(viewer.status().tick, 1);
    EXPECT_TRUE(is_air({20, 20, 7}));
}

TEST_F(ViewerTest, ResetKeepsTheOldRecordingAndBeginsAnother) {
    start("");
    workspace.write("played-2.rtk", "someone's file");
    click({20, 20, 7});
    controls.key("R");
    run(1);
    EXPECT_FALSE(is_air({20, 20, 7}));
    EXPECT_THAT(viewer.recordings(), ElementsAre(workspace.path("played.rtk"), workspace.path("played-3.rtk")));
    EXPECT_TRUE(Replay(workspace.path("played.rtk")).complete());
    viewer.finish();
}

TEST_F(ViewerTest, FingersTapHoldAndPinch) {
    start("");
    run(2);
    controls.finger_down(1, over({10, 10, 7}));
    controls.finger_up(1);
    controls.finger_down(2, over({30, 30, 7}));
    controls.wait(Controls::long_press_s);
    controls.finger_up(2);
    const auto distance = [&] { return length(viewer.camera().ray_through({}).origin - Point{24, 24, 8}); };
    const double before = distance();
    controls.finger_down(3, {350, 300});
    controls.finger_down(4, {450, 300});
    controls.finger_moved(3, {300, 300});
    controls.finger_moved(4, {500, 300});
    controls.wait(Controls::long_press_s);
    controls.finger_up(3);
    controls.finger_up(4);
    EXPECT_NEAR(distance(), before / 2, 0.1);
    const std::vector<Value> commands = recorded_commands();
    ASSERT_EQ(commands.size(), 3U);
    EXPECT_EQ(commands[1]["at"].point(), (Int3{10, 10, 7}));
    EXPECT_EQ(commands[2]["box"].box(), (Box{{28, 28, 5}, {32, 32, 9}}));
}

class ViewerReplay : public ViewerTest {
protected:
    /// 20 ticks, with a dig in tick 10.
    void SetUp() override {
        start(R"("water")");
        run(9);
        click({20, 20, 7});
        run(10);
        last_hash = viewer.status().hash;
        controls.key("V");
        run(1);
        ASSERT_NE(viewer.timeline(), nullptr);
    }
    void scrub_to(std::int64_t tick) {
        viewer.timeline()->scrub_to(tick);
        run(1);
    }

    std::string last_hash;
};

TEST_F(ViewerReplay, ScrubsStepsAndPlaysAtAnySpeed) {
    EXPECT_THAT(viewer.timeline()->input_ticks(), ElementsAre(2, 10));
    scrub_to(10);
    EXPECT_TRUE(is_air({20, 20, 7}));
    controls.key("Left");
    run(1);
    EXPECT_EQ(viewer.status().tick, 9);
    EXPECT_FALSE(is_air({20, 20, 7}));
    controls.key("Down");
    controls.key("Space");
    run(6);
    EXPECT_EQ(viewer.status().tick, 12);
    run(30);
    EXPECT_EQ(viewer.status().tick, 20);
    EXPECT_EQ(viewer.status().hash, last_hash);
    scrub_to(-5);
    EXPECT_EQ(viewer.status().tick, 0);
}

TEST_F(ViewerReplay, AClickInspectsAndTheFactsFollowTheTick) {
    click({20, 20, 7});
    EXPECT_EQ(viewer.inspection().value().title, "Voxel [20, 20, 7]");
    EXPECT_EQ(viewer.inspection()->facts.front().value, "soil");
    scrub_to(10);
    EXPECT_EQ(viewer.inspection()->facts.front().value, "air");
}

TEST_F(ViewerReplay, EveryNoteReachesTheFile) {
    scrub_to(12);
    note("later");
    scrub_to(4);
    note("earlier");
    run(1);
    const std::vector<Note> notes = Replay(workspace.path("played.rtk")).survey().notes;
    ASSERT_EQ(notes.size(), 2U);
    EXPECT_EQ(notes[0].tick, 4);
    EXPECT_EQ(notes[1].text, "later");
}

TEST_F(ViewerReplay, TakingOverLeavesTheOldFutureBehind) {
    const std::string original = workspace.read("played.rtk");
    scrub_to(6);
    const std::string hash = viewer.status().hash;
    controls.key("T");
    viewer.update(0);
    EXPECT_EQ(viewer.status().hash, hash);
    controls.key("3");
    click({30, 30, 7});
    run(20);
    EXPECT_FALSE(is_air({20, 20, 7}));
    EXPECT_THAT(recorded_names(), ElementsAre("fill", "pour"));
    EXPECT_EQ(Replay(workspace.path("played-2.rtk")).first_tick(), 0);
    EXPECT_EQ(workspace.read("played.rtk"), original);
}

TEST(ViewerCommand, SaysWhatIsMissingAndLeavesNoFile) {
    const Workspace workspace;
    workspace.write("flood.toml", small_flood());
    const ProgramRun run = workspace.shell("SDL_VIDEODRIVER=dummy retick play flood.toml");
    EXPECT_EQ(run.exit_code, 3);
    EXPECT_THAT(run.err, testing::AnyOf(HasSubstr("no display"), HasSubstr("without SDL2")));
    for (const std::string usage : {"", "flood.toml --record flood.toml", "flood.toml --size 0x0"}) {
        EXPECT_EQ(workspace.shell("SDL_VIDEODRIVER=dummy retick play " + usage).exit_code, 2) << usage;
    }
    EXPECT_EQ(workspace.files(), "flood.toml");
}

}  // namespace
}  // namespace retick::viewer
