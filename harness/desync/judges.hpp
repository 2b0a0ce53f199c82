#pragma once

#include <optional>
#include <string>

#include "harness/desync/shrinker.hpp"
#include "harness/run/session.hpp"

// The two ways to tell how a scenario fails. Each forks, so a crash or a hang is only a symptom.

namespace retick {

/// Runs it as `retick run` does. The symptom is the first expectation that fails and the bound that it breaks, or the
/// signal and the assertion of a crash, or a hang.
std::optional<Symptom> symptom_of_run(const Scenario& scenario, const SystemList& systems, SessionOptions options,
                                      double timeout_s);

/// Runs a line of the shell with the scenario's file as `$1`. The symptom is its exit status, unless that is 0.
/// Throws InputError when the shell cannot start the command.
std::optional<Symptom> symptom_of_command(const Scenario& scenario, const SystemList& systems,
                                          const std::string& command, double timeout_s);

}  // namespace retick
