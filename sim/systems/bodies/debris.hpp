#pragma once

#include <span>

#include "sim/space/occupants.hpp"
#include "sim/systems/bodies/stage.hpp"

namespace retick::bodies {

/// How many more pieces may come of splitting. That fills only half of the table, and leaves the rest for whole cells.
std::int64_t spare_pieces(const Store& store);

/// One of the 27 parts of a piece whose directions are `axes`. Each part of `third` is -1, 0 or 1.
Piece third_of(const Piece& whole, const Matrix& axes, Int3 third);

void declare_debris(Setup& setup);

/// The part of its material's dust that returns to the terrain with a piece, in the ledger's unit.
std::int64_t dust_carried_by(const View& view, RowId id);

/// Adds pieces. Where that would pass the cap, the oldest become dust, and then an even share of the new. The dust of a
/// piece that would have settled is carried by one of its kind nearby.
void add_debris(const Store& store, std::span<const Piece> pieces);

/// Whether any piece is in motion.
bool has_moving_debris(const Store& store);

/// Moves the debris through one tick. It bounces off terrain and bodies, pushes nothing, and passes through itself.
void move_debris(const Store& store, const space::Occupants& others, const Stage& stage);

}  // namespace retick::bodies
