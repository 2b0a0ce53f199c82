#pragma once

#include <functional>
#include <string>

#include "sim/systems/compounds/rules.hpp"

// What the readers of the data tables share.

namespace retick::compounds {

/// The most of one thing in a formula, a process or an organelle. It keeps the market's sums within 64 bits.
inline constexpr int count_max = 100;

inline Fine per_step(const Value& per_second) {
    return per_second.number().scaled(one, steps_per_second);
}

/// The names of a table's entries, of which there must be from one to `most`.
std::vector<std::string> names_in(const Value& table, std::size_t most, std::string_view what);

/// Calls `visit(index, value)` for each entry of a table whose keys are among `names`.
void for_each_named(const Value& table, const std::vector<std::string>& names, std::string_view what,
                    const std::function<void(int, const Value&)>& visit);

/// A number that stands by itself in a table, checked as `parameter` says.
Value checked_number(Setup& setup, const Value& number, const Parameter& parameter, std::string_view what);

/// Reads a table such as `{glucose = 1, oxygen = 6}`. `what` names its entry in errors.
Terms read_terms(Setup& setup, const Rules& rules, const Value& table, std::string_view what);

/// Fills in the species of rules that have their compounds and processes.
void read_species(Setup& setup, const Value& organelles, const Value& species, Rules& rules);

}  // namespace retick::compounds
