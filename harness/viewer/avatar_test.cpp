#include <numbers>

#include "harness/viewer/testing/viewer_test.hpp"

namespace retick::viewer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// With the mouse's 0.003 radians a pixel.
constexpr double quarter_turn_pixels = std::numbers::pi / 2 / 0.003;

TEST_F(PlayerTest, WalksWhereItLooksAndStopsWhenTheKeyIsLetGo) {
    enter();
    controls.key("W");
    run(40);
    EXPECT_NEAR(player("x"), 24.5, 0.01);
    EXPECT_GT(player("y"), 27);
    controls.look({quarter_turn_pixels, 0});
    run(40);
    controls.key_up("W");
    run(30);
    EXPECT_GT(player("x"), 27);
    EXPECT_EQ(player("speed"), 0);
    controls.key("Space");
    run(10);
    EXPECT_GT(player("z"), 9);
    EXPECT_THAT(recorded_names(), testing::IsSupersetOf({"entity", "walk", "jump"}));
}

TEST_F(PlayerTest, TheScenarioNoLongerWalksAPlayerThatAPersonHasTaken) {
    enter("", "[[input]]\ntick = 5\ndo = 'walk'\nplayer = 1\ndirection = [1, 0]");
    controls.key("W");
    run(40);
    EXPECT_NEAR(player("x"), 24.5, 0.01);
    EXPECT_GT(player("y"), 27);
    recorded_commands();
}

TEST_F(PlayerTest, TheCameraIsAtTheEyesOrBehindAndNeverInAWall) {
    enter("", "[[build]]\ndo = 'fill'\nbox = [[30, 0, 8], [30, 47, 20]]\nmaterial = 'stone'");
    const auto eye = [&] { return viewer.camera().ray_through({}).origin; };
    EXPECT_LT(length(eye() - Point{24.5, 25.3, 8 + 1.56 / 0.25}), 0.2);
    controls.key("Tab");
    run(1);
    EXPECT_LT(eye().y, 15);
    controls.look({-quarter_turn_pixels, 0});
    run(1);
    EXPECT_GT(eye().x, 27);
    EXPECT_LT(eye().x, 30);
    controls.key("Tab");
    EXPECT_FALSE(viewer.is_player());
}

TEST_F(PlayerTest, ToolsWorkAlongItsSightAndWithinItsReach) {
    enter("'bodies'");
    viewer.settings.size = 3;
    controls.key("5");
    controls.look({0, quarter_turn_pixels / 2});
    run(1);
    drag({0, 0}, {});
    const space::Aabb placed = viewer.things()->solids_in({{0, 28, 8}, {47, 47, 31}}).at(0)->bounds;
    EXPECT_LT(length(point_of(placed.middle()) - Point{24.5, 31.5, 9.5}), 0.1);
    controls.key("7");
    drag({0, 0}, {});
    const Value impulse = recorded_commands().back()["impulse"];
    EXPECT_GT(impulse.items()[1].number(), 10);
    EXPECT_EQ(impulse.items()[0].number(), 0);
}

TEST_F(PlayerTest, WhatIsFarOffIsOutOfReach) {
    enter("", "[[build]]\ndo = 'fill'\nbox = [[0, 47, 8], [47, 47, 30]]\nmaterial = 'stone'");
    EXPECT_TRUE(viewer.ghost());
    controls.key("S");
    run(120);
    EXPECT_FALSE(viewer.ghost());
}

TEST_F(PlayerTest, ItStopsForANoteAndIsTheSameAfterALoad) {
    enter();
    controls.look({quarter_turn_pixels, 0});
    controls.key("W");
    run(10);
    controls.key("F5");
    controls.key("N");
    run(30);
    EXPECT_EQ(player("speed"), 0);
    controls.key("Escape");
    controls.look({quarter_turn_pixels, 0});
    controls.key("F9");
    run(30);
    EXPECT_EQ(viewer.perspective(), Perspective::first_person);
    EXPECT_NEAR(viewer.camera().ray_through(picture * 0.5).direction.x, 1, 0.001);
    EXPECT_EQ(player("speed"), 0);
    recorded_commands();
}

TEST_F(PlayerTest, SwimsUpAndDives) {
    enter("'water'", "[[build]]\ndo = 'pour'\nbox = [[0, 0, 8], [47, 47, 19]]");
    controls.key("Space");
    run(150);
    const double afloat = player("z");
    EXPECT_GT(afloat, 12);
    EXPECT_THAT(viewer.status().player, testing::StartsWith("swimming"));
    controls.key_up("Space");
    controls.key("Left Shift");
    run(90);
    EXPECT_LT(player("z"), afloat - 2);
    EXPECT_THAT(recorded_names(), testing::Not(testing::Contains("jump")));
}

TEST_F(ViewerTest, SaysSoWhenNoSystemHasPlayers) {
    start("");
    controls.key("Tab");
    EXPECT_THAT(std::string(viewer.message()), HasSubstr("has players"));
    EXPECT_THAT(recorded_names(), ElementsAre());
}

}  // namespace
}  // namespace retick::viewer
