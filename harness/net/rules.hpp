#pragma once

#include <string>
#include <vector>

#include "sim/engine/schedule/simulation.hpp"

namespace retick {

/// All that must be equal for two builds to run alike: a table with the version of the hash and of each system's rules,
/// and a digest of each built-in data table.
Value rules_of(const SystemList& systems);

/// How a guest's rules differ from these in what a run uses, such as "water rules: 2 at the host, 1 at the guest".
std::vector<std::string> differing_rules(const Simulation& run, const SystemList& systems, const Value& guest);

/// The names of the data tables that both have, with other content.
std::vector<std::string> differing_data(const Value& ours, const Value& theirs);

}  // namespace retick
