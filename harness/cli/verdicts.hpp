#pragma once

#include <optional>
#include <span>
#include <string>

#include "harness/cli/command.hpp"
#include "harness/golden/discover.hpp"
#include "harness/report/reports.hpp"
#include "harness/report/shards.hpp"

// The files in which commands leave a verdict: the reports of `check` and `merge`, and a shard's record.

namespace retick {

inline constexpr CliOption summary_option{"--summary", "FILE.md", "Write what changed as Markdown, for a pull request"};

Reports reports_of(std::string_view command, const Arguments& arguments, const Console& console);

/// Takes back the verdicts at the paths that a command line names, and gives the reason in their place. It is done
/// before a command runs, in case it is killed, and again when it ends in an error.
void withdraw_verdicts(std::string_view command, const Arguments& arguments, const Console& console,
                       const std::string& reason);
/// The same for a line that may not parse. It throws nothing.
void withdraw_verdicts(std::span<const std::string> words, const Console& console, const std::string& reason);

/// For a shard that has a folder, all of its record but the outcome. It reads the job's inputs as they are now.
std::optional<ShardRecord> begin_shard_record(const CliCommand& command, const Invocation& invocation);

/// What the arguments of `check` name.
Suite suite_of(const Arguments& arguments);
Path goldens_of(const Arguments& arguments);

}  // namespace retick
