#include "harness/testing/scaling.hpp"

#include <gtest/gtest.h>

#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

Json counters_at(const Scale& scale) {
    const Workspace workspace;
    workspace.write("plots.toml", scaled_scenario(scale));
    const ProgramRun run = workspace.shell("retick run plots.toml --record plots.rtk --json --quiet");
    EXPECT_EQ(run.exit_code, 0) << run.all();
    return run.json()["counters"];
}

void expect_proportion(Scale scale, int Scale::*grown) {
    const Json counters = counters_at(scale);
    scale.*grown *= 10;
    const Json more = counters_at(scale);
    EXPECT_GT(work_ratio(counters, more), 5) << "nothing grew with it, so this shows nothing";
    EXPECT_LE(work_ratio(counters, more), 13) << counters.to_string() << "\n" << more.to_string();
}

// Each has the usual amount of what it multiplies, and little of the rest.

TEST(Scaling, CountedWorkFollowsTheTicks) {
    expect_proportion({.ticks = 600, .inputs = 60, .plots = 1}, &Scale::ticks);
}

TEST(Scaling, CountedWorkFollowsTheInputs) {
    expect_proportion({.ticks = 120, .inputs = 600, .plots = 1}, &Scale::inputs);
}

TEST(Scaling, CountedWorkFollowsTheArea) {
    expect_proportion({.ticks = 30, .inputs = 30, .plots = 16}, &Scale::plots);
}

}  // namespace
}  // namespace retick
