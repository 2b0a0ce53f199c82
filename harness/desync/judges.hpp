#pragma once

#include <optional>
#include <string>

#include "harness/desync/shrinker.hpp"
#include "harness/subject/factory.hpp"

// The two ways to tell how a scenario fails. Each has a process of its own, so a crash or a hang is only a symptom.

namespace retick {

/// Runs it as `retick run` does. The symptom is the first expectation that fails and the bound that it breaks, or the
/// signal and the assertion of a crash, or a hang: one tick that takes longer than `timeout_s`. Throws InputError where
/// `run` would refuse an expectation.
std::optional<Symptom> symptom_of_run(const SubjectFactory& factory, const Scenario& scenario, double timeout_s);

/// Runs a line of the shell with the scenario's file as `$1`. The symptom is its exit status, unless that is 0.
/// `last_words` gets the last line that it printed. Throws InputError when the shell cannot start the command.
std::optional<Symptom> symptom_of_command(const SubjectFactory& factory, const Scenario& scenario,
                                          const std::string& command, double timeout_s, std::string& last_words);

}  // namespace retick
