#pragma once

#include <span>

#include "sim/systems/bodies/store.hpp"

// What `undo` needs of bodies. All of it does nothing while that system is off.

namespace retick::bodies {

/// For a command that is about to move, break or delete these bodies: keeps them as they are, and makes them and all
/// their later fragments part of its stroke.
void keep_for_undo(const Store& store, std::span<const RowId> ids);

/// For a command that makes bodies: the stroke to give them, or 0.
terrain::StrokeId stroke_of_new_bodies(Tick& tick);

/// The stroke of a command of this tick, which its crater belongs to, or 0.
terrain::StrokeId stroke_of_this_tick(const View& view);

/// Call it before `listen_to_terrain`, whose listener removes all that still belongs to a recalled stroke.
void listen_to_undo(Setup& setup);

}  // namespace retick::bodies
