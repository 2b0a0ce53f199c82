#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/data/parameter.hpp"

// An entry of a data table may name another in its key `like`, and start from that one's keys. `noun` says what an
// entry is, for messages: "species".

namespace retick::likeness {

/// The optional key `like`.
Parameter parameter(std::string_view noun);

/// The name of an entry of `all`, then of the one that it is like, and so on. Throws an InputError that begins with
/// `what` for a name of no entry, and for a loop.
std::vector<std::string> lineage(const Value& all, const std::string& name, std::string_view noun,
                                 std::string_view what);

/// An entry laid over those of its `lineage`. An `id` is never inherited.
Value inherited(const Value& all, const std::string& name, std::string_view noun, std::string_view what);

}  // namespace retick::likeness
