#pragma once

#include "sim/engine/data/value.hpp"

namespace retick {

/// Puts the keys of a scenario, or of a part of one, in lower case, as they are declared. Its data keep their spelling,
/// because users name those entries. Throws InputError for two keys of a table that differ only in case.
void lower_keys(Value& document);

}  // namespace retick
