#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/parser.hpp"
#include "harness/io/quoting.hpp"
#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

TEST(Help, ShowsExamplesThatTheCommandAccepts) {
    const Workspace workspace;
    const std::vector<CliCommand> commands = all_commands();
    for (const CliCommand& command : commands) {
        if (command.hidden) continue;
        const std::string help = workspace.shell("retick " + std::string(command.name) + " --help").out;
        EXPECT_THAT(help, testing::HasSubstr("Examples:\n" + std::string(command.examples)));
        for (std::string_view example : split(command.examples, '\n')) {
            example.remove_prefix(example.find("retick ") + std::string_view("retick ").size());
            const std::string words =
                workspace.shell("printf '%s\\n' " + std::string(example.substr(0, example.find_first_of(")|")))).out;
            const std::vector<std::string_view> lines = split(words, '\n');
            const std::vector<std::string> line(lines.begin(), lines.end() - 1);
            EXPECT_EQ(parse_command_line(line, commands, common_options).command, &command) << example;
        }
    }
}

/// What is typed before Tab, and the line afterwards.
const std::vector<std::pair<std::string, std::string>> completions{
    {"retick che", "retick check"},
    {"retick --threads 2 che", "retick --threads 2 check"},
    {"retick --vers", "retick --version"},
    {"retick --json check --up", "retick --json check --update"},
    {"retick render check --up", "retick render check --up"},
    {"retick run --thr", "retick run --threads"},
    {"retick run --he", "retick run --help"},
    {"retick run flo", "retick run flood.toml"},
    {"retick run che", "retick run che"},
};

/// Starts a shell on a terminal, types each line with a Tab at its end, and reads what the line has become.
void expect_completions(const std::string& shell, const std::string& set_up) {
    const Workspace workspace;
    workspace.write("flood.toml", "");
    // Zsh has the terminals. Each line is typed only once the last has been answered; Ctrl-A goes to its start.
    workspace.write("type.zsh", R"(zmodload zsh/zpty
zpty shell $1
answer() { zpty -w shell "$1"; zpty -r shell text '*DONE*' }
answer "$2; echo done | tr a-z A-Z"
for line in $@[3,-1]; do answer $line$'\t\x01echo \x05 >>lines; echo done | tr a-z A-Z'; done
zpty -d shell
)");
    std::string command =
        "HOME=$PWD TERM=xterm timeout 60 zsh -f type.zsh " + shell_word(shell) + " " + shell_word(set_up);
    std::string expected;
    for (const auto& [typed, completed] : completions) {
        command += " " + shell_word(typed);
        expected += completed + "\n";
    }
    const ProgramRun run = workspace.shell(command);
    ASSERT_EQ(run.exit_code, 0) << run.all();
    EXPECT_EQ(workspace.read("lines"), expected);
}

TEST(Completion, WorksInBash) {
    expect_completions("bash --norc -i", "source <(retick completion bash)");
}

TEST(Completion, WorksInZsh) {
    expect_completions("zsh -f -i", "bindkey -e; source <(retick completion zsh)");
}

TEST(Completion, WorksInFish) {
    expect_completions("fish --no-config -i", "retick completion fish | source");
}

}  // namespace
}  // namespace retick
