#pragma once

#include <span>
#include <string>

#include "harness/golden/result.hpp"
#include "harness/io/files.hpp"

namespace retick {

/// One page that needs no other file, with the images that the results left in the folder `out`. An alarm heads it in
/// place of the totals: see Reports.
std::string html_report(const Path& out, std::span<const CheckResult> results, const std::string& alarm);

}  // namespace retick
