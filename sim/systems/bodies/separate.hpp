#pragma once

#include <span>

#include "sim/systems/bodies/fracture.hpp"

namespace retick::bodies {

/// Throws blasted bodies, turns broken cells into debris or blasts, and makes a body of each part that is left. The
/// largest part keeps the id and the name. It writes the fields, so the stage must have been saved.
void break_apart(const Store& store, const Stage& stage, std::span<const Damage> damages);

}  // namespace retick::bodies
