#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "harness/film/frame_times.hpp"
#include "harness/testing/workspace.hpp"
#include "render/image.hpp"

namespace retick {
namespace {

TEST(FrameTimes, CountExactlyAndNameFilesInOrder) {
    const FrameTimes times = FrameTimes::parse("1:2:0.1");
    EXPECT_EQ(times.count(), 11);
    EXPECT_EQ(times[10], Decimal(2));
    EXPECT_EQ(frame_stem("a", 1), "a_000001");
    EXPECT_EQ(frame_stem("a", times[5]), "a_000001_500");
    EXPECT_EQ(frame_stem("a", "0.0625"), "a_000000_0625");
    for (const char* text : {"", "x", "-1", "2:1", "0:1:0", "0:1:0.0001", "0:1:1:1", "0:", "2000000000"})
        EXPECT_THROW(FrameTimes::parse(text), InputError) << text;
}

/// A block of 4 voxels flies east at 2 voxels a tick, against the sky. A voxel at its distance is a pixel.
class FilmCamera : public testing::Test, public Workspace {
protected:
    FilmCamera() {
        write("block.toml", R"(ticks = 8
systems = ["bodies"]
world = {size = [64, 8, 64], voxel = 0.05}
build = [{do = "body", box = [[22, 2, 48], [25, 5, 51]], material = "metal", velocity = [6, 0, 0]}]
frame = [{name = "side", size = [32, 16], eye = [32, -456.3, 50], look_at = [32, 2, 50], fov = 2, quality = "fine"}])");
    }

    void render(const std::string& options) const {
        const ProgramRun run = shell("retick render block.toml " + options);
        ASSERT_EQ(run.exit_code, 0) << run.err;
    }
    Image picture(const std::string& name) const { return decode_png(read_file(path(name))); }

    /// The mean and the variance of where the block is along x, in pixels.
    std::pair<double, double> spread_of(const std::string& name) const {
        const Image image = picture(name);
        std::array<double, 3> moments{};
        for (std::size_t at = 0; at < image.alpha.size(); ++at) {
            for (int power = 0; power < 3; ++power) moments.at(power) += image.alpha[at] * std::pow(at % 32, power);
        }
        const double mean = moments[1] / moments[0];
        return {mean, moments[2] / moments[0] - mean * mean};
    }
};

TEST_F(FilmCamera, FramesBetweenTicksMoveEvenlyAndAWholeTickIsItself) {
    render("--ticks 3:4:0.25 --alpha --out slow");
    const double start = spread_of("slow/side_000003.png").first;
    EXPECT_NEAR(spread_of("slow/side_000003_250.png").first - start, 0.5, 0.1);
    EXPECT_NEAR(spread_of("slow/side_000003_750.png").first - start, 1.5, 0.1);
    for (const std::string options : {"", " --shutter 1.5 --aperture 2"}) {
        render("--ticks 3:4:0.5 --out range" + options);
        render("--ticks 4 --out alone.png" + options);
        render("--ticks 3.5 --out half.png" + options);
        EXPECT_EQ(picture("range/side_000004.png"), picture("alone.png"));
        EXPECT_EQ(picture("range/side_000003_500.png"), picture("half.png"));
    }
}

TEST_F(FilmCamera, MotionBlurIsAsLongAsTheWayGoneAndCheckDrawsTheSame) {
    render("--ticks 4 --alpha --out sharp.png");
    render("--ticks 4 --alpha --shutter 4 --out blurred.png");
    const double mean = spread_of("sharp.png").first;
    EXPECT_NEAR(spread_of("blurred.png").first, mean, 0.1);
    // The variances of the block's width, its way and a pixel add up.
    EXPECT_NEAR(spread_of("blurred.png").second, (4 * 4 + 8 * 8 + 1) / 12.0, 0.35);

    const ProgramRun run = shell(
        "mkdir scenarios && sed 's/fov = 2/&, ticks = 4, alpha = true, shutter = 4/' block.toml >scenarios/block.toml "
        "&& "
        "retick check --update && retick check");
    ASSERT_EQ(run.exit_code, 0) << run.all();
    EXPECT_EQ(picture("golden/block/side_000004.png"), picture("blurred.png"));
}

TEST_F(FilmCamera, AnotherProgramReadsItsExr) {
    render("--ticks 4 --alpha --out one.exr");
    const std::string planes =
        shell("ffmpeg -loglevel error -i one.exr -f rawvideo -pix_fmt gbrapf32le raw && cat raw").out;
    ASSERT_EQ(planes.size(), sizeof(float) * 4 * 32 * 16);
    const auto alpha_at = [&](std::size_t x, std::size_t y) {
        float value = 0;
        std::memcpy(&value, planes.data() + sizeof(float) * ((3 * 16 + y) * 32 + x), sizeof(float));
        return value;
    };
    EXPECT_EQ(alpha_at(16, 8), 1);
    EXPECT_EQ(alpha_at(1, 1), 0);
    for (const char* channel : {"depth.Z", "normal.X", "id.X"})
        EXPECT_EQ(shell(std::string("grep -qaF ") + channel + " one.exr").exit_code, 0) << channel;

    render("--ticks 3:4 --alpha --format exr --shard 1/1 --out parts/1");
    EXPECT_EQ(shell("retick merge parts --out all && cmp all/side_000004.exr one.exr").exit_code, 0);
    EXPECT_THAT(shell("truncate -s 999 parts/1/side_000003.exr; retick merge parts --out all").err,
                testing::HasSubstr("this is not the frame"));
}

TEST_F(FilmCamera, RefusesWhatItCannotWrite) {
    for (const char* options :
         {"0:1 --out a.exr", "0 --format exr --out a.png", "0 --format tiff --out a", "0 --alpha --out a.mp4",
          "8.5 --out a", "0 --shutter -1 --out a", "0 --silent --out a.wav"})
        EXPECT_EQ(shell(std::string("retick render block.toml --ticks ") + options).exit_code, 2) << options;
    EXPECT_EQ(files(), "block.toml");
}

}  // namespace
}  // namespace retick
