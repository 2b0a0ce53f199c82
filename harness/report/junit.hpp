#pragma once

#include <span>
#include <string>

#include "harness/golden/result.hpp"

namespace retick {

/// JUnit XML with a test case for each scenario.
std::string junit_xml(std::span<const CheckResult> results);

}  // namespace retick
