#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/testing/workspace.hpp"

// What needs a browser is tested in ci/browser.

namespace retick {
namespace {

using testing::HasSubstr;

class ReportPage : public testing::Test, public Workspace {};

TEST_F(ReportPage, SeriesKeepTheLeastAndGreatestValueOfEachStretch) {
    std::string text =
        "ticks = 1001\nsystems = []\n[world]\nsize = [4, 4, 4]\n[[probe]]\nname = 'stone'\nof = 'voxels'\n";
    const auto fill = [&](int tick, int last_x, const std::string& material) {
        text += "[[input]]\ntick = " + std::to_string(tick) + "\ndo = 'fill'\nmaterial = '" + material +
                "'\nbox = [[0, 0, 0], [" + std::to_string(last_x) + ", 0, 0]]\n";
    };
    fill(100, 1, "stone");
    fill(503, 3, "stone");
    fill(504, 3, "air");
    fill(505, 1, "stone");
    write("a.toml", text);
    const Json series = shell("retick check a.toml --out out --json").json()["scenarios"].items().at(0)["series"];
    const std::vector<Json> peaks = series["peaks"]["stone"].items();
    ASSERT_EQ(peaks.size(), 2);
    EXPECT_EQ(peaks[0]["tick"].integer(), 503);
    EXPECT_EQ(peaks[0]["value"].number(), 4);
    EXPECT_EQ(peaks[1]["tick"].integer(), 504);
    EXPECT_EQ(peaks[1]["value"].number(), 0);
    EXPECT_EQ(series["ticks"].items().back().integer(), 1001);
    EXPECT_EQ(series["probes"]["stone"].items().size(), series["ticks"].items().size());
}

TEST_F(ReportPage, NeitherACrashNorAnErrorHidesAnEarlierFailure) {
    const std::string failing =
        "ticks = 40\nsystems = ['brittle', 'bodies']\n[world]\nsize = [4, 4, 4]\n[[probe]]\nname = 'stone'\nof = "
        "'voxels'\n"
        "[[expect]]\nprobe = 'stone'\ntick = 5\nmin = 1\n";
    write("crash.toml", failing + "[[input]]\ntick = 30\ndo = 'crash'\n");
    write("error.toml", failing + "[[probe]]\nname = 'lost'\nof = 'body.speed'\nbody = 'nobody'\n");

    EXPECT_THAT(shell("retick_buggy check crash.toml --out out").detail("expect"), HasSubstr("stone is 0 at tick 5"));
    EXPECT_THAT(read("out/report.html"), testing::ContainsRegex("<dt>tick 5</dt>.*<dt>tick 30</dt><dd>crashed"));

    EXPECT_EQ(shell("retick_buggy check error.toml --out out").exit_code, 2);
    EXPECT_THAT(read("out/report.html"), testing::AllOf(HasSubstr("first bad tick 5"), HasSubstr("<polyline")));
}

}  // namespace
}  // namespace retick
