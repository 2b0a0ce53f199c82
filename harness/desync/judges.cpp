#include "harness/desync/judges.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>

#include "harness/io/child.hpp"
#include "harness/io/quoting.hpp"
#include "harness/run/expectations.hpp"
#include "harness/scenario/save.hpp"

namespace retick {
namespace {

constexpr std::string_view passed = "passed";
constexpr std::string_view hang = "a hang";

// The statuses of timeout(1) and of the shell.
constexpr int exit_timed_out = 124;
constexpr int exit_cannot_run = 126;
constexpr int exit_signalled = 128;

std::string first_failed_expectation(const Source& source, const SessionOptions& options,
                                     std::atomic<std::int64_t>& tick) {
    Session session(source, options);
    Expectations expectations(source.scenario());
    while (!session.finished() && expectations.failures().empty()) {
        tick = session.next_tick();
        session.advance();
        expectations.check(session.simulation());
    }
    if (expectations.failures().empty()) return std::string(passed);
    const Expectations::Failure& failure = expectations.failures().front();
    const Expectation& expected = *failure.expectation;
    const bool is_low = expected.min > failure.value;
    return fmt::format("{} {} {}", source.scenario().probes[expected.probe].name, is_low ? "below" : "above",
                       (is_low ? expected.min : expected.max).value().to_string());
}

/// ` at sim/a.cpp:12`, from the last words of a failed assertion. Its message may hold values, which shrinking changes.
std::string place_of_assertion(const Path& errors) {
    constexpr std::string_view opening = "retick: bug";
    const Bytes bytes = read_file(errors);
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    const std::size_t found = text.rfind(opening);
    if (found == std::string_view::npos) return {};
    const std::string_view rest = text.substr(found + opening.size());
    return std::string(rest.substr(0, rest.find(": ")));
}

}  // namespace

std::optional<Symptom> symptom_of_run(const Scenario& scenario, const SystemList& systems, SessionOptions options,
                                      double timeout_s) {
    options.on_notice = {};
    const TemporaryFolder folder;
    const Path errors = folder / "errors";
    write_file(errors, "");
    const auto work = [&](std::atomic<std::int64_t>& tick) {
        if (std::freopen(errors.c_str(), "a", stderr) != nullptr) std::setvbuf(stderr, nullptr, _IONBF, 0);
        return first_failed_expectation(Source(scenario, systems), options, tick);
    };
    const ChildResult child = run_in_child(work, timeout_s);
    const std::int64_t tick = std::max(child.progress, scenario.first_tick());
    switch (child.end) {
        case ChildResult::End::timed_out: return Symptom{std::string(hang), tick};
        case ChildResult::End::crashed:
            return Symptom{fmt::format("a crash with {}{}", child.cause, place_of_assertion(errors)), tick};
        case ChildResult::End::finished: break;
    }
    return child.output == passed ? std::nullopt : std::optional(Symptom{child.output, tick});
}

std::optional<Symptom> symptom_of_command(const Scenario& scenario, const SystemList& systems,
                                          const std::string& command, double timeout_s) {
    const TemporaryFolder folder;
    const Path file = folder / (scenario.name + ".toml");
    save_scenario(scenario, systems, file);
    const std::string line = fmt::format("exec >/dev/null 2>&1 </dev/null; timeout -k 1 {:.3f} sh -c {} sh {}",
                                         timeout_s, shell_word(command), shell_word(file.string()));
    // In a child, because std::system would make this process deaf to Ctrl-C.
    const auto work = [&](std::atomic<std::int64_t>& exit_status) {
        const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor): the user's own command
        exit_status = WIFSIGNALED(status) ? exit_signalled + WTERMSIG(status) : WEXITSTATUS(status);
        return std::string("ended");
    };
    const std::int64_t status = run_in_child(work, 0).progress;
    if (status == exit_cannot_run || status == exit_not_found) {
        throw InputError(
            fmt::format("--while: the shell cannot start {}; check the program's path", shell_word(command)));
    }
    if (status == 0) return std::nullopt;
    return Symptom{status == exit_timed_out ? std::string(hang) : fmt::format("exit status {}", status)};
}

}  // namespace retick
