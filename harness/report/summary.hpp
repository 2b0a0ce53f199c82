#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "harness/golden/result.hpp"
#include "harness/io/console.hpp"

namespace retick {

/// Labelled lines to go under a verdict. Each begins with a line break.
std::string detail_lines(std::span<const std::pair<std::string, std::string>> details);

/// A result's details, with a line for each probe that changed after those that say where and why.
std::vector<CheckResult::Detail> account_of(const CheckResult& result);

/// Tells people how one scenario went. Names are padded to `name_width`. Only a terminal is shown times, so that the
/// logs of two runs can be compared.
void print_result(const Console& console, const CheckResult& result, std::size_t name_width);

/// `7 passed, 1 failed`, or the alarm: see Reports.
std::string totals_line(std::span<const CheckResult> results, const std::string& alarm);

}  // namespace retick
