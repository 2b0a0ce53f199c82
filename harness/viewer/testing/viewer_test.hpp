#pragma once

#include <gmock/gmock.h>

#include "harness/run/verify.hpp"
#include "harness/run/world_subject.hpp"
#include "harness/testing/workspace.hpp"
#include "harness/viewer/controls.hpp"
#include "sim/engine/data/toml.hpp"
#include "sim/space/terrain_fields.hpp"

namespace retick::viewer {

inline constexpr Pixel picture{800, 600};
inline constexpr double tick_s = 1.001 / ticks_per_second;

/// Ground whose top voxel is at z = 7, and an input of the scenario's own at tick 2.
inline constexpr std::string_view field = R"(
ticks = 5
[world]
size = [48, 48, 32]
[[build]]
do = "fill"
box = [[0, 0, 0], [47, 47, 7]]
material = "soil"
[[input]]
tick = 2
do = "fill"
box = [[0, 0, 8], [0, 0, 8]]
material = "stone"
[[frame]]
name = "above"
eye = [24, -10, 70]
look_at = [24, 24, 8]
)";

/// The viewer without its window, in a small world.
class ViewerTest : public testing::Test {
protected:
    /// `more` are further tables of the scenario.
    void start(const std::string& systems, const std::string& more = "") {
        workspace.write("field.toml", "systems = [" + systems + "]" + std::string(field) + more);
        viewer.resize(picture);
        viewer.open(Source::open(workspace.path("field.toml"), built_in_systems()));
    }
    void run(int ticks) {
        for (int tick = 0; tick < ticks; ++tick) viewer.update(tick_s);
    }
    /// The middle of a voxel's top.
    Pixel over(Int3 voxel) const {
        return viewer.camera().project(Point::corner_of(voxel) + Point{0.5, 0.5, 1}).value();
    }
    void drag(Pixel from, Pixel by, Button button = Button::left) {
        controls.button_down(button, from);
        controls.mouse_moved(from + by, true);
        controls.button_up(button);
        run(1);
    }
    void click(Int3 voxel, Button button = Button::left) { drag(over(voxel), {}, button); }
    bool is_air(Int3 voxel) const { return viewer.simulation()->view().read(terrain::material).at(voxel) == air; }
    double measure(const std::string& probe) {
        Simulation& simulation = viewer.game().session()->simulation();
        return double_of(simulation.measure(simulation.check_probe(parse_toml(probe, Origin()))));
    }
    void note(const std::string& text) {
        controls.key("N");
        controls.text("n");
        controls.key_up("N");
        controls.text(text);
        controls.key("Return");
    }
    /// Checks that it is complete and verifies.
    static Survey verified(const Path& path) {
        const Replay replay(path);
        EXPECT_TRUE(replay.complete()) << path;
        EXPECT_EQ(verify(replay, WorldFactory(built_in_systems()), {.jobs = 1}).exit_code(), ExitCode::success) << path;
        return replay.survey();
    }
    std::string tool_names() const {
        std::string names;
        for (const Tool& tool : viewer.tools()) names += tool.name + ' ';
        return names;
    }
    /// Ends the game, and checks its last replay.
    std::vector<Value> recorded_commands() {
        viewer.finish();
        verified(viewer.recordings().back());
        const Replay replay(viewer.recordings().back());
        std::vector<Value> commands;
        replay.survey([&](const Input& input) { commands.push_back(input.command); });
        return commands;
    }
    std::vector<std::string> recorded_names() {
        std::vector<std::string> names;
        for (const Value& command : recorded_commands()) names.push_back(command["do"].text());
        std::erase(names, "stroke");
        return names;
    }

    Workspace workspace;
    Viewer viewer{{.session = {.run = {.threads = 1}}, .record = workspace.path("played.rtk")}};
    Controls controls{viewer};
};

/// The same with voxels of a quarter of a metre, and a player who has entered at [24, 24] and looks north.
class PlayerTest : public ViewerTest {
protected:
    void enter(const std::string& systems = "", const std::string& more = "") {
        workspace.write("field.toml", "systems = ['motion', " + systems + "]" + std::string(field) + more);
        viewer.resize(picture);
        viewer.open(Source::open(workspace.path("field.toml"), built_in_systems(), {{"world.voxel=0.25"}}));
        controls.mouse_moved(over({24, 24, 7}), true);
        controls.key("Tab");
        run(3);
        ASSERT_TRUE(viewer.is_player());
    }
    /// Such as "x" or "speed".
    double player(const std::string& what) { return measure("player = 1\nof = 'entity." + what + "'"); }
};

}  // namespace retick::viewer
