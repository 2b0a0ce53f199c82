#pragma once

#include <span>
#include <string>

#include "harness/golden/result.hpp"

namespace retick {

/// JUnit XML with a test case for each scenario, and one more that has the alarm as its error: see Reports.
std::string junit_xml(std::span<const CheckResult> results, const std::string& alarm);

}  // namespace retick
