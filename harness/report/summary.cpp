#include "harness/report/summary.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "harness/io/quoting.hpp"
#include "harness/run/timings.hpp"

namespace retick {

std::string detail_lines(std::span<const std::pair<std::string, std::string>> details) {
    std::string lines;
    for (const auto& [label, text] : details) {
        // A probe's name may be of several words, which must not run into the text.
        lines += fmt::format("\n     {:7}{}{}", label, label.size() > 7 ? "  " : " ", text);
    }
    return lines;
}

std::vector<CheckResult::Detail> account_of(const CheckResult& result) {
    std::vector<CheckResult::Detail> lines = result.details;
    auto place = std::ranges::find_if(lines, [](const CheckResult::Detail& line) {
        return line.first == "expect" || line.first == "frames" || line.first == "replay" || line.first == "repeat";
    });
    for (const ProbeChange& change : result.changes) place = lines.emplace(place, change.probe, change.describe()) + 1;
    if (result.changes.empty() && result.first_difference && result.probes_compared > 0)
        lines.emplace(place, "probes", "all read as before");
    return lines;
}

void print_result(const Console& console, const CheckResult& result, std::size_t name_width) {
    std::vector<CheckResult::Detail> account = account_of(result);
    const auto line = [&](std::string_view verdict, Console::Colour colour, std::string_view text) {
        return fmt::format("{} {:{}}  {}{}", console.painted(verdict, colour), result.name, name_width, text,
                           detail_lines(account));
    };
    if (result.status() != "pass") {
        console.fail(line(result.status() == "fail" ? "FAIL" : "ERROR", Console::Colour::red, result.message));
    } else if (!result.updated) {
        std::string text = counted(result.ticks_compared, "tick") + ", " + counted(result.frames_compared, "frame");
        if (isatty(STDOUT_FILENO) != 0)
            text += fmt::format(" in {:.2f} s; {}", result.timings["wall_s"].number(), timings_line(result.timings));
        console.say(line("PASS", Console::Colour::green, text));
    } else if (result.updated->empty()) {
        console.say(line("SAME", Console::Colour::green, "nothing to update"));
    } else {
        for (const std::string& change : std::span(*result.updated).subspan(1)) account.emplace_back("golden", change);
        console.say(line("DONE", Console::Colour::yellow, result.updated->front()));
    }
}

std::string totals_line(std::span<const CheckResult> results, const std::string& alarm) {
    if (!alarm.empty()) return "Failed: " + alarm;
    const auto passed = std::ranges::count(results, "pass", &CheckResult::status);
    return fmt::format("{} passed, {} failed", passed, std::ssize(results) - passed);
}

}  // namespace retick
