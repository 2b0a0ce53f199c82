// Runs every scenario under tests/cases/ as a test of its own. docs/development.md gives the rules.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>

#include "harness/io/quoting.hpp"
#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

constexpr const char* cases_folder = "tests/cases";

/// Each case's path within the folder, less ".toml". A twin stands for its case, so that one left alone fails.
std::set<std::string> case_names(const Path& folder) {
    std::set<std::string> names;
    std::error_code absent;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, absent)) {
        Path name = entry.path().lexically_relative(folder);
        if (name.extension() != ".toml" || std::ranges::count(name, Path("data")) > 0) continue;
        if (name.replace_extension().extension() == ".same") name.replace_extension();
        names.insert(name.string());
    }
    return names;
}

/// What is wrong with a case, or nothing.
std::string fault_of_case(const Path& folder, const std::string& name) {
    const Workspace user;
    const auto run = [&](const Path& file) {
        return user.shell("retick run --json " + shell_word(std::filesystem::absolute(file).string()));
    };
    const Path file = folder / (name + ".toml");
    if (!std::filesystem::exists(file)) return file.string() + " is missing beside its twin";
    const bool is_refused = name.ends_with(".refused");
    const ProgramRun result = run(file);
    if (result.exit_code != (is_refused ? 2 : 0))
        return "it exits " + std::to_string(result.exit_code) + ":\n" + result.all();
    if (is_refused && result.err.empty()) return "it is refused without a message";

    constexpr std::string_view mark = "# message: ";
    std::istringstream lines(read_text(file));
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with(mark) && result.err.find(line.substr(mark.size())) == std::string::npos)
            return "it does not say \"" + line.substr(mark.size()) + "\":\n" + result.err;
    }

    const Path twin = folder / (name + ".same.toml");
    if (!std::filesystem::exists(twin)) return "";
    const ProgramRun plain = run(twin);
    if (plain.exit_code != 0) return "its twin exits " + std::to_string(plain.exit_code) + ":\n" + plain.all();
    if (result.json()["final_hash"].text() == plain.json()["final_hash"].text()) return "";
    return "its twin has another final_hash\n" + result.err + plain.err;
}

class Case : public testing::TestWithParam<std::string> {};

TEST_P(Case, Holds) {
    const std::string fault = fault_of_case(cases_folder, GetParam());
    EXPECT_TRUE(fault.empty()) << cases_folder << "/" << GetParam() << ".toml: " << fault;
}

std::string test_name_of(const testing::TestParamInfo<std::string>& named) {
    std::string name = named.param;
    std::ranges::replace_if(
        name, [](char letter) { return std::isalnum(static_cast<unsigned char>(letter)) == 0; }, '_');
    return name;
}

INSTANTIATE_TEST_SUITE_P(Cases, Case, testing::ValuesIn(case_names(cases_folder)), test_name_of);

TEST(CaseRunner, FailsACaseThatBreaksAnyRule) {
    using testing::HasSubstr;
    const TemporaryFolder folder;
    const std::string empty = "ticks = 1\nsystems = []\nworld.size = [8, 8, 8]\n";
    const std::string filled = empty + "build = [{do = 'fill', box = [[0, 0, 0], [1, 1, 1]], material = 'stone'}]\n";
    const auto fault = [&](const std::string& name, const std::string& text) {
        write_file(folder / (name + ".toml"), text);
        return fault_of_case(folder.path(), name);
    };
    EXPECT_EQ(fault("a", empty), "");
    EXPECT_THAT(
        fault("a", empty + "probe = [{name = 'n', of = 'voxels'}]\nexpect = [{probe = 'n', tick = 1, min = 1}]"),
        HasSubstr("exits 1"));
    write_file(folder / "a.same.toml", empty);
    EXPECT_THAT(fault("a", filled), HasSubstr("another final_hash"));
    EXPECT_THAT(fault("b.refused", empty), HasSubstr("exits 0"));
    EXPECT_EQ(fault("b.refused", "# message: tocks\ntocks = 1\n" + empty), "");
    EXPECT_THAT(fault("b.refused", "# message: gravy\ntocks = 1\n" + empty), HasSubstr("does not say"));
    write_file(folder / "c.same.toml", empty);
    EXPECT_THAT(fault_of_case(folder.path(), "c"), HasSubstr("missing"));
    EXPECT_THAT(case_names(folder.path()), testing::ElementsAre("a", "b.refused", "c"));
}

}  // namespace
}  // namespace retick
