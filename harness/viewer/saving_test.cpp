#include "harness/viewer/testing/viewer_test.hpp"

namespace retick::viewer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SavingTest : public ViewerTest {
protected:
    /// Places a body and holds it in the air.
    void lift_a_body() {
        controls.key("5");
        click({24, 24, 7});
        controls.key("9");
        controls.button_down(Button::left, over({24, 24, 12}));
        controls.mouse_moved(over({24, 24, 12}) - Pixel{0, 100}, true);
        run(30);
        ASSERT_GT(height_of_body(), 13);
    }
    int height_of_body() { return viewer.things()->solids_in({{}, {47, 47, 31}}).at(0)->bounds.middle().cell().z; }
};

TEST_F(SavingTest, AGameGoesOnFromItsSaveAsIfItHadNeverStopped) {
    start(R"("water")");
    controls.key("3");
    click({20, 20, 7});
    note("early");
    run(1);
    controls.key("F5");
    run(1);
    controls.key("F5");
    run(20);
    const std::string hash = viewer.status().hash;
    ASSERT_EQ(viewer.status().tick, 23);
    ASSERT_THAT(viewer.saves(), ElementsAre(workspace.path("played-save-1.rtk"), workspace.path("played-save-2.rtk")));
    verified(viewer.saves().front());

    controls.key("F9");
    viewer.update(0);
    EXPECT_EQ(viewer.status().tick, 3);
    EXPECT_EQ(viewer.tool()->name, "pour");
    run(20);
    EXPECT_EQ(viewer.status().hash, hash);
    EXPECT_THAT(recorded_names(), ElementsAre("pour", "fill"));
    EXPECT_THAT(verified(workspace.path("played-2.rtk")).notes, ElementsAre(Note{1, "early"}));
    EXPECT_EQ(Replay(workspace.path("played.rtk")).last_tick(), 23);
}

TEST_F(SavingTest, ASaveKeepsTheInputsThatTheScenarioWasStillToGive) {
    start("");
    controls.key("F5");
    viewer.finish();
    Viewer later{{.session = {.run = {.threads = 1}}, .record = workspace.path("later.rtk")}};
    later.resume(Source::open(workspace.path("played-save-1.rtk"), built_in_systems()));
    for (int tick = 0; tick < 3; ++tick) later.update(tick_s);
    later.finish();
    EXPECT_EQ(verified(workspace.path("later.rtk")).inputs, 1);
}

TEST_F(SavingTest, TheHandThatHeldABodyLetsGoAfterALoad) {
    start(R"("bodies")");
    lift_a_body();
    controls.key("F5");
    controls.key("F9");
    run(60);
    EXPECT_EQ(height_of_body(), 10);
    recorded_commands();
}

TEST_F(SavingTest, TakingOverKeepsTheNotesBeforeAndLetsGo) {
    start(R"("bodies")");
    note("kept");
    lift_a_body();
    const std::int64_t tick = viewer.status().tick;
    run(2);
    note("of the old future");
    controls.key("V");
    run(1);
    viewer.timeline()->scrub_to(tick);
    controls.key("T");
    viewer.update(0);
    EXPECT_GT(height_of_body(), 13);
    run(60);
    EXPECT_EQ(height_of_body(), 10);
    viewer.finish();
    EXPECT_THAT(verified(viewer.recordings().back()).notes, ElementsAre(Note{0, "kept"}));
}

TEST_F(SavingTest, AReplayOfOlderRulesIsTakenOverFromItsState) {
    viewer.resume(Source::open("harness/testing/first_release/yard.rtk", built_in_systems()));
    const std::int64_t tick = viewer.status().tick;
    run(2);
    viewer.finish();
    verified(workspace.path("played.rtk"));
    EXPECT_EQ(Replay(workspace.path("played.rtk")).first_tick(), tick);
}

TEST_F(SavingTest, TheBugKeyWritesTheLastMinuteWhilePlayGoesOn) {
    start("");
    note("long ago");
    viewer.game().step(4300);
    viewer.update(0);
    viewer.toggle_pause();
    click({20, 20, 7});
    const Image screen{2, 1, {1, 2, 3, 4, 5, 6}};
    viewer.show({screen, viewer.things()});
    controls.key("F8");
    run(5);
    EXPECT_EQ(viewer.status().tick, 4306);
    controls.text("the hole is square");
    controls.key("Return");
    run(1);

    const Path report = workspace.path("played-bug-1.rtk");
    const Survey survey = verified(report);
    EXPECT_EQ(Replay(report).first_tick(), 600);
    EXPECT_EQ(Replay(report).last_tick(), 4301);
    EXPECT_EQ(survey.inputs, 1);
    ASSERT_EQ(survey.notes.size(), 2U);
    EXPECT_EQ(decode_png(survey.notes[0].picture), screen);
    EXPECT_EQ(survey.notes[1], (Note{4301, "the hole is square"}));
    EXPECT_EQ(decode_png(read_file(workspace.path("played-bug-1.png"))), screen);

    // Its history has many keyframes, which a save moves.
    controls.key("F5");
    viewer.finish();
    EXPECT_EQ(verified(workspace.path("played-save-1.rtk")).keyframes.size(), 10U);
}

TEST_F(SavingTest, NoCommandDestroysARecordingThatWasPlayed) {
    workspace.write("played.rtk", "an earlier report");
    start("");
    run(2);
    viewer.finish();
    EXPECT_EQ(workspace.read("played.rtk"), "an earlier report");
    const std::string played = workspace.read("played-2.rtk");
    EXPECT_THAT(workspace.shell("retick run field.toml --record played-2.rtk").err, HasSubstr("is kept as"));
    EXPECT_EQ(workspace.read("played-2.rtk.previous"), played);
}

}  // namespace
}  // namespace retick::viewer
