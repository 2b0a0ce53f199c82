#pragma once

#include "harness/export/npz.hpp"
#include "sim/engine/state/state.hpp"

namespace retick {

/// Adds an array for each column of each field: `FIELD`, or `FIELD.COLUMN` for a field that has several. Whole numbers
/// keep their type, and those with a fraction become doubles. docs/exports.md gives the shapes.
void add_fields(NpzFile& file, const State& state);

}  // namespace retick
