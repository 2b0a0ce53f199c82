#pragma once

#include "sim/engine/schedule/setup.hpp"
#include "sim/space/requests.hpp"

namespace retick::bodies {

/// Declares the ledger's line for what burns away.
void declare_burning(Setup& setup);

/// Chars a body's cells and takes away those that are gone. It may fall apart, or break under what it bore.
void burn_body(Tick& tick, RowId id, const space::Burn& burn);
/// Takes away a piece of debris.
void burn_piece(Tick& tick, RowId id, const space::Burn& burn);

}  // namespace retick::bodies
