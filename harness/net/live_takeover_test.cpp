#include <gtest/gtest.h>

#include "harness/net/lockstep.hpp"
#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

/// The x at which a lone host's player ends, whom the scenario sends east.
Decimal x_at_the_end(bool is_taken) {
    Workspace folder;
    folder.write("walk.toml", R"(
        ticks = 40
        systems = ["motion"]
        world = {size = [32, 16, 16], voxel = 0.25}
        build = [{do = "entity", kind = "person", player = 1, at = [8, 8, 0]}]
        input = [{tick = 5, do = "walk", player = 1, direction = [1, 0]}]
        probe = [{name = "x", of = "entity.x", player = 1}])");
    const Source source = Source::open(folder.path("walk.toml"), built_in_systems());
    const auto host = Lockstep::host(source, 1, {.session = {.run = {.threads = 1}}, .delay_ticks = 2});
    if (is_taken) {
        Value halt = source.scenario().inputs.front().command;
        halt.set("direction", Value::list({0, 0}));
        host->take_player({halt});
    }
    while (!host->status().is_over()) host->poll(1);
    return host->session()->simulation().measure(source.scenario().probes.front().probe);
}

TEST(LiveTakeover, TheScenarioNoLongerWalksAPlayerThatTheHostHasTaken) {
    EXPECT_GT(x_at_the_end(false), Decimal(10));
    EXPECT_EQ(x_at_the_end(true), Decimal::ratio(17, 2));
}

}  // namespace
}  // namespace retick
