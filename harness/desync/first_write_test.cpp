#include "harness/desync/first_write.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "harness/io/ranges.hpp"
#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

TEST(FirstWrite, IsTheEarliestThatTheOtherSideDidNotMakeAlike) {
    const auto first = [](const std::vector<CellWrite>& ours, const std::vector<CellWrite>& theirs) {
        const std::optional<WriteOfASide> write = first_differing_write(ours, theirs);
        return write ? fmt::format("{} {}", write->is_ours ? "ours" : "theirs", write->index) : "none";
    };
    EXPECT_EQ(first({{0, 1}, {1, 2}}, {{1, 2}, {0, 1}}), "none");
    EXPECT_EQ(first({{0, 1}, {0, 2}, {0, 3}}, {{0, 2}, {0, 3}, {0, 4}}), "ours 0");
    EXPECT_EQ(first({{1, 5}, {0, 1}, {1, 6}}, {{1, 5}, {0, 2}, {1, 7}}), "ours 1");
    EXPECT_EQ(first({{0, 1}}, {{0, 1}, {0, 2}}), "theirs 1");
    EXPECT_EQ(first({{0, 1}, {0, 11}}, {{0, 1}, {0, 2}, {0, 12}}), "theirs 1");
    EXPECT_EQ(first({{0, 1}, {0, 2}, {0, 12}}, {{0, 1}, {0, 11}}), "ours 1");
    EXPECT_EQ(first({{1, 1}}, {{0, 9}, {1, 10}}), "theirs 0");
}

#ifdef __x86_64__
class SourceOfADesync : public testing::Test, protected Workspace {
protected:
    Json run_with(std::string_view system, const std::string& line, int ticks = 9) const {
        write("a.toml", fmt::format("ticks = {}\nsystems = ['{}']\nworld.size = [16, 16, 8]\n", ticks, system));
        const ProgramRun run = shell(line + " a.toml --no-frames --json");
        EXPECT_EQ(run.exit_code, 1) << line << "\n" << run.all();
        return run.json();
    }

    /// The line that a result names, read from the checkout.
    static std::string code_at(const Json& result) {
        const Json source = result["source"];
        if (source.is_null()) return result["notes"].to_string();
        const std::string text = read_text(source["file"].text());
        return std::string(split(text, '\n').at(source["line"].integer() - 1));
    }
};

TEST_F(SourceOfADesync, IsTheLineOfTheWriteHoweverItIsMade) {
    bool here = false;
    for (const std::string slip : {"span", "first of two", "extra", "algorithm", "draft", "uniform", "fresh",
                                   "reference", "operator", "insert", "erase", "global", "listener", "blob"}) {
        here = !here;
        const std::string variable = fmt::format("RETICK_SLIP=\"{}\"", slip);
        const Json json = run_with("scribbler", fmt::format("{} retick_buggy bisect --with '{} retick_buggy'",
                                                            here ? variable : "", here ? "RETICK_SLIP=" : variable));
        EXPECT_THAT(code_at(json), testing::EndsWith("// " + slip));
    }
}

TEST_F(SourceOfADesync, MayBeAWriteThatOnlyTheOtherSideMakes) {
    const Json json = run_with("scribbler", "retick_buggy bisect --with 'RETICK_SLIP=extra retick_buggy'");
    EXPECT_THAT(code_at(json), testing::EndsWith("// extra"));
    EXPECT_EQ(json["source"]["side"].text(), "theirs");
    EXPECT_EQ(json["source"]["at"].to_string(), "[9,2]");
    EXPECT_THAT(json["source"]["file"].text(), testing::EndsWith("harness/desync/testing/scribbler.cpp"));
}

TEST_F(SourceOfADesync, IsFoundLateInARun) {
    const Json json =
        run_with("scribbler", "retick_buggy bisect --with 'RETICK_WHEN=700 RETICK_SLIP=reference retick_buggy'", 700);
    EXPECT_EQ(json["tick"].integer(), 700);
    EXPECT_THAT(code_at(json), testing::EndsWith("// reference"));
}

TEST_F(SourceOfADesync, IsFoundInTheModesOfSynctest) {
    const std::vector<std::array<std::string, 3>> bugs{{"forgetful", "rollback", "set(++steps_)"},
                                                       {"counting", "late-join", "set(0, 0, ++steps)"},
                                                       {"hasty", "threads", "tile[index] = ++next"},
                                                       {"sneaky", "full-hash", "++const_cast"},
                                                       {"drowsy", "no-sleep", "cell = std::max(cell - 1, 0)"},
                                                       {"fickle", "repeat", "set(getpid())"}};
    for (const auto& [system, mode, code] : bugs) {
        EXPECT_THAT(code_at(run_with(system, "retick_buggy synctest --mode " + mode)), testing::HasSubstr(code));
    }
}

TEST_F(SourceOfADesync, IsNoSystemsLineForAFault) {
    const Json json =
        run_with("scribbler", "retick_buggy bisect --with 'retick_buggy --fault 9:scribbler:scribbler.count:row=0'");
    EXPECT_THAT(code_at(json), testing::HasSubstr("no source line: a --fault made that write"));
}

TEST_F(SourceOfADesync, IsOnlyANoteWithoutAddr2line) {
    const Json json = run_with("scribbler", R"(program=$(command -v retick_buggy); PATH=/none "$program" bisect )"
                                            R"(--with "RETICK_SLIP=span '$program'")");
    EXPECT_EQ(json["field"].text(), "scribbler.copy");
    EXPECT_THAT(code_at(json), testing::HasSubstr("install binutils"));
}
#endif

}  // namespace
}  // namespace retick
