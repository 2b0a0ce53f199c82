#pragma once

#include "harness/cli/command.hpp"

namespace retick {

/// Runs a command. One that takes each scenario of a matrix runs once for each, and ends as the worst of them did.
Outcome run_for_each_scenario(const CliCommand& command, const Invocation& invocation);

}  // namespace retick
