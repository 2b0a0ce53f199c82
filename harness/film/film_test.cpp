#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/scenario/camera_motion.hpp"
#include "harness/scenario/frames.hpp"
#include "harness/testing/workspace.hpp"
#include "sim/engine/data/toml.hpp"

namespace retick {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(CameraPath, PassesThroughItsKeysSmoothlyAndNeverOvershoots) {
    const Frame frame{.look = check_look(parse_toml(R"(path = [
        {tick = 10, eye = [0, 0, 5], look_at = [9, 9, 0], fov = 40},
        {tick = 110, eye = [100, 0, 9], look_at = [9, 9, 0]},
        {tick = 310, eye = [300, 0, 5], look_at = [9, 9, 0], fov = 80}])"))};
    const auto at = [&](std::int64_t tick) { return camera_on_path(frame, {1, 1, 1}, tick); };
    EXPECT_EQ(at(0).eye, Vec3::corner_of({0, 0, 5}));
    EXPECT_EQ(at(110).eye, Vec3::corner_of({100, 0, 9}));
    EXPECT_EQ(at(999).eye, Vec3::corner_of({300, 0, 5}));
    EXPECT_EQ(at(60).fov_degrees, Fixed::whole(40));
    EXPECT_EQ(at(210).fov_degrees, Fixed::whole(60));
    // Half way along a Hermite curve from slope 0 to slope 1 lies the mean, less an eighth of the span.
    EXPECT_EQ(at(60).eye.x, Fixed::ratio(75, 2));
    EXPECT_NEAR((at(111).eye.x - at(109).eye.x).raw, 2 * Fixed::unit, Fixed::unit / 20.0);
    for (int tick = 0; tick < 320; ++tick) EXPECT_LE(at(tick).eye.z, Fixed::whole(9));
    EXPECT_THROW(check_look(parse_toml("path = [{tick = 1, eye = [0, 0, 5]}]")), InputError);
}

class Film : public testing::Test, public Workspace {
protected:
    Film() {
        write("flood.toml", small_flood());
        write("path.toml",
              "[[frame]]\nname = 'fly'\nsize = [41, 31]\nquality = 'draft'\npath = [\n"
              "{tick = 0, eye = [-20, -30, 40], look_at = [30, 20, 0]},\n"
              "{tick = 40, eye = [60, -30, 20], look_at = [30, 20, 0]}]");
    }

    /// One key of each frame.
    std::vector<std::string> frames(const std::string& line, std::string_view key) const {
        const ProgramRun run = shell(line + " --json");
        EXPECT_EQ(run.exit_code, 0) << run.err;
        std::vector<std::string> values;
        for (const Json& frame : run.json()["frames"].items()) values.push_back(frame[key].to_string());
        return values;
    }

    std::string render = "retick render flood.toml --cameras path.toml --ticks 0:40:10 ";
};

TEST_F(Film, AResumedRenderTrustsOnlyWholeAndFreshFrames) {
    const std::vector<std::string> straight = frames(render + "--out straight", "pixel_hash");
    // A folder in the last frame's way cuts the render short.
    const std::string cut_short =
        "mkdir -p out/fly_000040.png; " + render + "--out out >/dev/null; rmdir out/fly_000040.png; ";
    EXPECT_THAT(frames(cut_short + "truncate -s 99 out/fly_000010.png; " + render + "--out out", "reused"),
                ElementsAre("true", "false", "true", "true", "false"));
    EXPECT_EQ(shell("diff -r straight out").exit_code, 0);

    // The fault makes the states from tick 25 on stale.
    EXPECT_THAT(
        frames("rm -r out; " + cut_short + render + "--out out --fault 25:water:terrain.material:30,20,0", "reused"),
        ElementsAre("true", "true", "true", "false", "false"));
    EXPECT_THAT(frames("rm -r out; " + cut_short + render + "--out out --size 40x30", "reused"),
                testing::Each("false"));
}

TEST_F(Film, HasOneFrameForEachTickAtAnyRate) {
    const std::string probe =
        "ffprobe -v error -select_streams v -count_frames -show_entries stream=nb_read_frames,r_frame_rate -of "
        "csv=p=0 ";
    EXPECT_EQ(shell(render + "--quiet --out \"it's.mp4\" --fps 12.5 && " + probe + "\"it's.mp4\"").out, "25/2,5\n");
    EXPECT_EQ(files(), "flood.toml it's.mp4 path.toml");
    EXPECT_EQ(shell("program=$(command -v retick); PATH=/none $program" + render.substr(6) + "--out b.mp4").exit_code,
              3);
}

TEST_F(Film, MergedShardsAreTheWholeAndAMissingOrDamagedOneIsNamed) {
    const std::vector<std::string> straight = frames(render + "--out straight", "pixel_hash");
    frames(render + "--shard 1/2 --out parts/1", "tick");
    const ProgramRun partial = shell("retick merge parts --out all --json");
    EXPECT_EQ(partial.exit_code, 1);
    EXPECT_EQ(partial.json()["missing_shards"].to_string(), "[2]");

    frames(render + "--shard 2/2 --out parts/2", "tick");
    EXPECT_EQ(frames("retick merge parts/1 parts/2 --out all", "pixel_hash"), straight);
    EXPECT_EQ(
        shell("diff -r -x result.json straight all && retick merge parts --out all.mp4 && test -s all.mp4").exit_code,
        0);
    EXPECT_THAT(shell("cp parts/2/fly_000030.png parts/2/fly_000040.png; retick merge parts --out all").err,
                HasSubstr("fly_000040.png: this is not the frame that shard 2 rendered"));
    EXPECT_THAT(shell(render + "--shard 2/2 --size 8x8 --out parts/2; retick merge parts --out all").err,
                HasSubstr("different jobs"));
}

TEST_F(Film, ACameraFollowsARow) {
    write("walk.toml", R"(ticks = 0
systems = ["motion"]
world.size = [32, 32, 48]
build = [{do = "entity", kind = "person", at = [20, 10, 0]}]
frame = [{name = "on", size = [32, 32], eye = [0, -40, 20], look_at = [0, 0, 0], follow = {table = "motion.entities", row = 1}},
         {name = "lost", eye = [0, -40, 20], look_at = [0, 0, 0], follow = {table = "motion.entities", row = 2}}])");
    const std::string walk = "retick render walk.toml --ticks 0 --out out ";
    EXPECT_EQ(frames(walk, "pixel_hash"),
              frames(walk + "--eye 20.5,-29.5,20 --look-at 20.5,10.5,0 --size 32x32", "pixel_hash"));
    EXPECT_THAT(shell(walk + "--camera lost").err, HasSubstr("motion.entities has no row 2 at tick 0"));
}

TEST_F(Film, OutNamesOneImageAndNoFormatThatCannotBeWritten) {
    const std::string one = "retick render flood.toml --cameras path.toml --ticks 10 --out ";
    EXPECT_EQ(frames(one + "x.PNG --layers", "pixel_hash"), frames(one + "v1.2 --layers", "pixel_hash"));
    EXPECT_EQ(shell("cmp x.PNG v1.2/fly_000010.png && cmp x.depth.png v1.2/fly_000010.depth.png").exit_code, 0);
    const std::string before = files();
    for (const std::string& line : {one + "y.jpg", one + "y.webm", one + "y.png --shard 1/2", render + "--out y.png"})
        EXPECT_EQ(shell(line).exit_code, 2) << line;
    EXPECT_EQ(files(), before);
}

}  // namespace
}  // namespace retick
