#pragma once

#include <gmock/gmock.h>

#include <string>

#include "harness/testing/workspace.hpp"

namespace retick {

/// A test that types commands, in a folder that has `small_flood` as flood.toml.
class CommandTest : public testing::Test, protected Workspace {
protected:
    CommandTest() { write("flood.toml", small_flood()); }

    ProgramRun expect_exit(int code, const std::string& line) const {
        ProgramRun run = shell(line);
        EXPECT_EQ(run.exit_code, code) << line << "\n" << run.all();
        return run;
    }
    ProgramRun succeed(const std::string& line) const { return expect_exit(0, line); }
    Json json_of(const std::string& line, int code = 0) const { return expect_exit(code, line + " --json").json(); }
    std::string final_hash(const std::string& arguments) const {
        return json_of("retick run " + arguments)["final_hash"].text();
    }
};

}  // namespace retick
