#pragma once

#include <span>
#include <string>
#include <string_view>

#include "harness/triage/finding.hpp"

namespace retick {

/// Such as `12 reports: 7 with 2 faults, 1 damaged, 4 clean`.
std::string triage_totals(std::span<const Finding> findings, std::span<const FaultGroup> groups);

/// One page that needs no other file: the groups, and then all other reports by status. `options` are added to the
/// commands that it shows.
std::string triage_page(std::span<const Finding> findings, std::span<const FaultGroup> groups,
                        std::string_view options);

}  // namespace retick
