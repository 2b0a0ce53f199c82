#pragma once

#include <string>

#include "harness/golden/result.hpp"

namespace retick {

/// HTML for a table of the probes that differ from their goldens, before and after.
std::string changes_table(const CheckResult& result);

/// HTML for a plot of each probe and of the tick times. Probes that broke a bound come first, then those that changed,
/// which have their golden's curve too. Nothing for a result that has no series.
std::string plots_of(const CheckResult& result);

/// The plots of the probes alone, from `Series::to_json` and `Expectations::failures_json`. Nothing without probes.
std::string probe_plots_of(const Json& series, const Json& failed_expectations);

}  // namespace retick
