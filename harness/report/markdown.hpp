#pragma once

#include <span>
#include <string>
#include <string_view>

#include "harness/golden/result.hpp"

namespace retick {

/// The first line of each summary, which a reader does not see. A bot can find its earlier comment by it.
inline constexpr std::string_view summary_opening = "<!-- retick check -->";

/// An account of a check for a pull request: the verdict, then the gravest and largest changes. It stays under a
/// hundred lines however many there are. `accept` is the command that would accept them all, if one is known. An alarm
/// heads it: see Reports.
std::string markdown_summary(std::span<const CheckResult> results, const std::string& alarm, const std::string& accept);

}  // namespace retick
