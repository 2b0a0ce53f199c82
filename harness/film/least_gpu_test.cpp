#include <fmt/core.h>

#include <filesystem>

#include "harness/io/quoting.hpp"
#include "harness/testing/command_test.hpp"

namespace retick {
namespace {

/// Commands on render/gpu/testing/least_gpu.c, under the validation layer.
class LeastGpu : public CommandTest {
protected:
    LeastGpu() {
        succeed(fmt::format("cc -Wall -Wextra -Werror -shared -fPIC {} -o least.so",
                            shell_word(std::filesystem::absolute("render/gpu/testing/least_gpu.c").string())));
        write("least.json",
              R"({"file_format_version": "1.0.0", "ICD": {"api_version": "1.1.0", "library_path": "./least.so"}})");
        write("suite/a.toml", R"(ticks = 2
systems = []
world.size = [16, 16, 16]
build = [{do = 'fill', box = [[2, 2, 0], [9, 9, 5]], material = 'stone'}]
frame = [{name = 'wide', ticks = [1], size = [8192, 16], fov = 1, quality = 'draft'}]
)");
    }

    static std::string on_it(const std::string& line) {
        return "VK_DRIVER_FILES=$PWD/least.json VK_ICD_FILENAMES=$PWD/least.json RETICK_VALIDATE=1 " + line;
    }
};

TEST_F(LeastGpu, DrawsWhatLavapipeDraws) {
    succeed("retick render suite/a.toml --ticks 1 --device lavapipe --out expected.png");
    EXPECT_EQ(json_of(on_it("retick render suite/a.toml --ticks 1 --out actual.png"))["device"].text(), "Least GPU");
    EXPECT_EQ(read_file(path("actual.png")), read_file(path("expected.png")));
}

TEST_F(LeastGpu, RunsTheHexSystem) {
    const std::string run =
        shell_word(std::filesystem::absolute("scenarios/hex-wildfire.toml").string()) + " --ticks 20";
    EXPECT_EQ(json_of(on_it("retick run --backend vulkan " + run))["final_hash"].text(), final_hash(run));
}

TEST_F(LeastGpu, ALossAtAnyTimeIsExitThreeAndWritesNoFrame) {
    // While the device is tested, before a frame's first submission, and after it.
    for (const char* line : {"0 retick render suite/a.toml --ticks 1 --out a.png", "1 retick check suite --update",
                             "2 retick render suite/a.toml --ticks 1 --out a.png"}) {
        EXPECT_THAT(expect_exit(3, on_it(fmt::format("LEAST_GPU_SUBMISSIONS={}", line))).all(),
                    testing::HasSubstr("\"Least GPU\" was lost"));
    }
    EXPECT_EQ(shell("find . -name '*.png'").out, "");
}

}  // namespace
}  // namespace retick
