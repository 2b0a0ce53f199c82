#include <set>

#include "harness/viewer/testing/viewer_test.hpp"

namespace retick::viewer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class HandTest : public ViewerTest {
protected:
    /// In so many moves, with a tick after each.
    void stroke(Int3 from, Int3 to, int moves) {
        const Pixel start = over(from);
        const Pixel way = over(to) - start;
        controls.button_down(Button::left, start);
        for (int move = 1; move <= moves; ++move) {
            controls.mouse_moved(start + way * (1.0 * move / moves), true);
            run(1);
        }
        controls.button_up(Button::left);
        run(1);
    }
    void undo() {
        controls.key("Z");
        run(1);
    }
    std::vector<Value> last_recorded(const std::string& name) {
        std::vector<Value> commands;
        Replay(viewer.recordings().back()).survey([&](const Input& input) {
            if (input.command["do"].text() == name) commands.push_back(input.command);
        });
        return commands;
    }
};

TEST_F(HandTest, ADragDigsOneEvenTrenchAtAnyFrameRate) {
    start(R"("undo")");
    std::set<double> dug;
    for (const int moves : {1, 7, 150}) {
        run(2);
        viewer.settings.size = 2;
        const double before = measure("of = 'voxels'");
        stroke({6, 20, 7}, {40, 20, 7}, moves);
        dug.insert(before - measure("of = 'voxels'"));
        for (int x = 6; x <= 40; ++x) {
            EXPECT_TRUE(is_air({x, 20, 5})) << x << " in " << moves;
            EXPECT_FALSE(is_air({x, 20, 4})) << x << " in " << moves;
        }
        undo();
        EXPECT_EQ(measure("of = 'voxels'"), before);
    }
    EXPECT_EQ(dug.size(), 1U);
    recorded_commands();
}

TEST_F(HandTest, ADragPoursOneUnbrokenLineWhichOneUndoTakesBack) {
    start(R"("undo", "water")");
    run(2);
    controls.key("3");
    stroke({6, 20, 7}, {41, 20, 7}, 1);
    const std::vector<Value> pours = last_recorded("pour");
    ASSERT_EQ(pours.size(), 8U);
    for (std::size_t index = 1; index < pours.size(); ++index)
        EXPECT_EQ(pours[index]["box"].box().low.x, pours[index - 1]["box"].box().high.x + 1);
    undo();
    EXPECT_EQ(measure("of = 'water.volume'"), 0);
}

TEST_F(HandTest, UndoTakesBackTheLastThingDone) {
    start(R"("undo", "bodies")");
    run(2);
    click({8, 8, 7});
    controls.key("5");
    click({24, 24, 7});
    click({24, 24, 12}, Button::right);
    for (const int voxels : {125, 0}) {
        undo();
        EXPECT_EQ(measure("of = 'bodies.voxels'"), voxels);
        EXPECT_TRUE(is_air({8, 8, 7}));
    }
    controls.key("Z", false, Modifier::control);
    run(1);
    EXPECT_FALSE(is_air({8, 8, 7}));
}

TEST_F(HandTest, UndoSaysWhatItNeeds) {
    start("");
    undo();
    EXPECT_THAT(std::string(viewer.message()), HasSubstr(R"(add "undo")"));
}

TEST_F(HandTest, BodiesRestWhereverAMeadowIsClicked) {
    viewer.resize(picture);
    viewer.open(Source::open("scenarios/sculpt.toml", built_in_systems(), {{R"(systems=["undo", "bodies"])"}}));
    controls.key("5");
    for (int click = 0; click < 15; ++click) {
        const int row = click / 5;
        const Pixel pixel{250.0 + 70 * (click % 5), 280.0 + 50 * row};
        controls.mouse_moved(pixel, true);
        ASSERT_TRUE(viewer.ghost().value().fits) << click;
        drag(pixel, {});
        EXPECT_EQ(measure("of = 'bodies.voxels'"), 125 * (click + 1)) << viewer.message();
    }
}

TEST_F(HandTest, ABodyRestsAgainstAnothersSideAndTheGhostShowsWhereNoneFits) {
    start(R"("bodies")",
          "[[build]]\ndo = 'fill'\nbox = [[0, 30, 8], [47, 47, 30]]\nmaterial = 'stone'\n"
          "[[build]]\ndo = 'dig'\nbox = [[4, 30, 10], [12, 40, 13]]");
    controls.key("5");
    click({24, 20, 7});
    // Low on its south side, where a box that is centred on the click would reach into the ground.
    drag(viewer.camera().project({24.5, 18, 8.5}).value(), {});
    EXPECT_EQ(last_recorded("place").back()["at"].point(), (Int3{24, 15, 10}));
    EXPECT_EQ(measure("of = 'bodies.voxels'"), 250);

    // On top of the wall there is one voxel of room under the world's top.
    controls.mouse_moved(over({24, 40, 30}), true);
    EXPECT_FALSE(viewer.ghost().value().fits);
    click({24, 40, 30});
    EXPECT_THAT(std::string(viewer.message()), HasSubstr("no room"));
    EXPECT_EQ(last_recorded("place").size(), 2U);
}

TEST_F(HandTest, AClickHitsWhatThePictureShowsThoughItHasMovedOn) {
    start(R"("bodies")",
          "[[build]]\ndo = 'body'\nbox = [[4, 20, 20], [7, 23, 23]]\nmaterial = 'wood'\nvelocity = [4, 0, 0]");
    viewer.show({{}, viewer.things()});
    run(8);
    const Pixel shown_at = over({5, 21, 23});
    ASSERT_FALSE(viewer.things()->pick(viewer.camera().ray_through(shown_at)).value_or(Hit{}).occupant);
    controls.key("I");
    drag(shown_at, {});
    EXPECT_THAT(viewer.inspection().value().title, testing::StartsWith("body 1"));
    drag(shown_at, {}, Button::right);
    EXPECT_EQ(measure("of = 'bodies.voxels'"), 0);
}

TEST_F(HandTest, AKeyWithControlOrAltIsAnotherKey) {
    start("");
    run(3);
    for (const Modifier modifier : {Modifier::control, Modifier::other}) {
        for (const char* key : {"V", "R", "N", "Space", "2"}) controls.key(key, false, modifier);
    }
    run(1);
    EXPECT_EQ(viewer.status().tick, 4);
    EXPECT_EQ(viewer.recordings().size(), 1U);
    EXPECT_EQ(viewer.tool()->name, "dig");
    EXPECT_EQ(viewer.note(), nullptr);
}

TEST_F(HandTest, ANoteHasTheTickOfItsKeyAndLosesNoText) {
    start("");
    run(3);
    controls.key("N");
    controls.text("n");
    controls.key("R");
    controls.text("ré");
    run(5);
    click({20, 20, 7});
    for (const char* key : {"Left", "Backspace"}) controls.key(key);
    controls.text("gel");
    // The window is closed with the box still open.
    EXPECT_THAT(recorded_names(), ElementsAre("fill"));
    EXPECT_THAT(verified(workspace.path("played.rtk")).notes, ElementsAre(Note{3, "gelé"}));
}

TEST_F(HandTest, ANoteThatIsOpenStaysWithItsGame) {
    start("");
    run(3);
    viewer.begin_note();
    controls.text("before the reset");
    viewer.reset();
    run(1);
    EXPECT_THAT(verified(workspace.path("played.rtk")).notes, ElementsAre(Note{3, "before the reset"}));
}

}  // namespace
}  // namespace retick::viewer
