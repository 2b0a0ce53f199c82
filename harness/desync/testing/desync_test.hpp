#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "harness/testing/workspace.hpp"

namespace retick::desync_test {

/// A small world with a dig at tick 7, and these systems on.
inline std::string yard(std::string_view systems, int ticks = 20) {
    return fmt::format(R"(ticks = {}
systems = [{}]
world.size = [24, 16, 12]
[[build]]
do = "fill"
box = [[0, 0, 0], [23, 15, 4]]
material = "stone"
[[input]]
tick = 7
do = "dig"
at = [9, 9, 4]
radius = 2
)",
                       ticks, systems);
}

/// What follows a label in a failure's report.
inline std::string line_of(const ProgramRun& run, const std::string& label) {
    const std::string text = run.all();
    const std::size_t begin = text.find_first_not_of(' ', text.find("     " + label + " ") + 5 + label.size());
    return text.substr(begin, text.find('\n', begin) - begin);
}

class Desyncs : public testing::Test, protected Workspace {
protected:
    Desyncs() { write("flood.toml", small_flood()); }

    Json expect_exit(int code, const std::string& line) const {
        const ProgramRun run = shell(line + " --json");
        EXPECT_EQ(run.exit_code, code) << line << "\n" << run.all();
        return run.json();
    }
    std::string error_of(int code, const std::string& line) const {
        return expect_exit(code, line)["error"]["message"].text();
    }
};

}  // namespace retick::desync_test
