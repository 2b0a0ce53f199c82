#include "harness/report/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/io/quoting.hpp"
#include "harness/run/timings.hpp"

namespace retick {

std::string detail_lines(std::span<const std::pair<std::string, std::string>> details) {
    std::string lines;
    for (const auto& [label, text] : details) lines += fmt::format("\n     {:7} {}", label, text);
    return lines;
}

void print_result(const Console& console, const CheckResult& result, std::size_t name_width) {
    const auto line = [&](std::string_view verdict, Console::Colour colour, std::string_view text) {
        return fmt::format("{} {:{}}  {}", console.painted(verdict, colour), result.name, name_width, text);
    };
    if (result.status() != "pass") {
        console.fail(line(result.status() == "fail" ? "FAIL" : "ERROR", Console::Colour::red, result.message) +
                     detail_lines(result.details));
    } else if (!result.updated) {
        console.say(line("PASS", Console::Colour::green,
                         fmt::format("{}, {} in {:.2f} s; {}", counted(result.ticks_compared, "tick"),
                                     counted(result.frames_compared, "frame"), result.timings["wall_s"].number(),
                                     timings_line(result.timings))));
    } else if (result.updated->empty()) {
        console.say(line("SAME", Console::Colour::green, "nothing to update"));
    } else {
        for (const std::string& change : *result.updated) console.say(line("DONE", Console::Colour::yellow, change));
    }
}

std::string totals_line(std::span<const CheckResult> results, const std::string& alarm) {
    if (!alarm.empty()) return "Failed: " + alarm;
    const auto passed = std::ranges::count(results, "pass", &CheckResult::status);
    return fmt::format("{} passed, {} failed", passed, std::ssize(results) - passed);
}

}  // namespace retick
