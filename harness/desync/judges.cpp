#include "harness/desync/judges.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdio>

#include "harness/io/child.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/signals.hpp"
#include "harness/run/expectations.hpp"
#include "harness/subject/lost.hpp"

namespace retick {
namespace {

constexpr std::string_view passed = "passed";
constexpr std::string_view hang = "a hang";

/// Begins the message of an InputError, on its way from the child.
constexpr std::string_view refused = "refused: ";

/// How a shell ends when it finds the command and cannot run it.
constexpr int exit_cannot_run = 126;

std::string first_failed_expectation(const SubjectFactory& factory, const Scenario& scenario, double timeout_s,
                                     std::atomic<std::int64_t>& tick) {
    std::signal(SIGALRM, SIG_DFL);
    set_alarm(timeout_s);
    const std::unique_ptr<Subject> subject = factory.open(scenario);
    Expectations expectations(subject->scenario());
    while (!subject->finished() && expectations.failures().empty()) {
        tick = subject->next_tick();
        set_alarm(timeout_s);
        subject->advance();
        try {
            expectations.check(*subject);
        } catch (const InputError& error) {
            return std::string(refused) + error.what();
        }
    }
    if (expectations.failures().empty()) return std::string(passed);
    const Expectations::Failure& failure = expectations.failures().front();
    const Expectation& expected = *failure.expectation;
    const NamedProbe& probe = scenario.probes[expected.probe];
    // Or taking out the input that makes a thing would pass for the same failure.
    if (const auto kind = subject->missing(probe.probe)) return fmt::format("{} of no {}", probe.name, *kind);
    const bool is_low = expected.min > failure.value;
    return fmt::format("{} {} {}", probe.name, is_low ? "below" : "above",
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

std::optional<Symptom> symptom_of_run(const SubjectFactory& factory, const Scenario& scenario, double timeout_s) {
    const TemporaryFolder folder;
    const Path errors = folder / "errors";
    write_file(errors, "");
    const auto work = [&](std::atomic<std::int64_t>& tick) {
        if (std::freopen(errors.c_str(), "a", stderr) != nullptr) std::setvbuf(stderr, nullptr, _IONBF, 0);
        try {
            return first_failed_expectation(factory, scenario, timeout_s, tick);
        } catch (const SubjectLost& lost) {
            return lost.is_hang() ? std::string(hang) : "a crash with " + lost.cause();
        }
    };
    const ChildResult child = run_in_child(work, 0);
    const std::int64_t tick = std::max(child.progress, scenario.first_tick());
    if (child.signal == SIGALRM) return Symptom{std::string(hang), tick};
    if (child.end != ChildResult::End::finished) {
        return Symptom{fmt::format("a crash with {}{}", child.cause, place_of_assertion(errors)), tick};
    }
    if (child.output.starts_with(refused)) throw InputError(child.output.substr(refused.size()), scenario.origin);
    return child.output == passed ? std::nullopt : std::optional(Symptom{child.output, tick});
}

std::optional<Symptom> symptom_of_command(const SubjectFactory& factory, const Scenario& scenario,
                                          const std::string& command, double timeout_s, std::string& last_words) {
    const TemporaryFolder folder;
    const Path file = folder / (scenario.name + ".toml");
    factory.save(scenario, file);
    Launch launch = Launch::shell("exec 2>&1\n" + command, {file.string()});
    launch.timeout_s = timeout_s;
    const ChildResult child = run_child(launch);
    last_words = child.output.substr(0, child.output.find_last_not_of('\n') + 1);
    last_words.erase(0, last_words.rfind('\n') + 1);
    if (child.end == ChildResult::End::timed_out) return Symptom{std::string(hang)};
    const int status = child.shell_status();
    if (status == exit_cannot_run || status == exit_not_found) {
        throw InputError(
            fmt::format("--while: the shell cannot start {}; check the program's path", shell_word(command)));
    }
    return status == 0 ? std::nullopt : std::optional(Symptom{fmt::format("exit status {}", status)});
}

}  // namespace retick
