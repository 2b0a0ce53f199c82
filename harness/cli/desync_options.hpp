#pragma once

#include <functional>

#include "harness/cli/command.hpp"
#include "harness/desync/evidence.hpp"
#include "harness/desync/synctest.hpp"

// What bisect, synctest, fuzz and shrink have in common.

namespace retick {

inline constexpr CliOption evidence_option{"--out", "DIR", "Where a failure's files go (default: retick-out)"};
inline constexpr CliOption no_frames_option{"--no-frames", "", "Render nothing"};
inline constexpr CliOption last_tick_option{"--ticks", "N", "End at tick N"};

EvidenceOptions evidence_options(const Invocation& invocation);
SynctestOptions synctest_options(const Invocation& invocation, const SubjectFactory& factory, double patience_s);

/// The value of an option that takes a time.
std::optional<double> seconds_of(const Arguments& arguments, std::string_view option);

/// The tick at which to end SOURCE: that of `--ticks`, or the last that an incomplete replay finished, with a warning.
std::optional<std::int64_t> last_tick_to_compare(const Invocation& invocation);

/// These commands put the scenario into files, or send it to another program. Returns it, after a warning of each file
/// that it takes from outside its folder.
Scenario to_pass_on(Scenario scenario, const Console& console);

/// Those of these options that were given, as words for a command line, each with a space before it.
std::string words_for(const Arguments& arguments, std::initializer_list<std::string_view> options);
/// As Invocation::repeated_options, with only the faults that will fire in the command that they are for.
std::string repeated_options_with(const Invocation& invocation, const std::function<bool(const Fault&)>& fires);

/// For faults that another process was given, and has answered for.
void mark_faults_fired(const Invocation& invocation);

}  // namespace retick
