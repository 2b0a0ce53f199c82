#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/systems/bodies/fracture.hpp"

namespace retick::bodies {

/// Throws blasted bodies, turns broken cells into debris or blasts, and makes a body of each part that is left. The
/// largest part keeps the id and the name. It writes the fields, so the stage must have been saved.
void break_apart(const Store& store, const Stage& stage, std::span<const Damage> damages);

/// Takes cells out of a body without a trace, and makes a body or debris of each part that is left. `gone` has 1 for
/// each of them. The caller books their matter.
void remove_cells(const Store& store, RowId id, std::vector<std::uint8_t> gone);

}  // namespace retick::bodies
