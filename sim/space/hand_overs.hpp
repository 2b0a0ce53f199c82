#pragma once

#include <vector>

#include "sim/space/edit.hpp"

// How matter leaves the terrain for another system, and comes back. The ledger books both sides at once: see
// `Tick::hand_over`. The unit of all three hand-overs is one voxel.

namespace retick::terrain {

/// A voxel that is on its way out of the terrain, or into it.
struct LooseVoxel {
    /// Its place in the world.
    Int3 at;
    /// What it holds.
    Voxel voxel;
};

/// Send this to cut voxels out of the terrain. Terrain hands over each set of them that is joined by its faces as one
/// Detached. If no system takes it, it is put back, with a warning.
struct Loosen {
    /// In any order. Air, repeats and what lies outside the world are left out.
    std::vector<Int3> voxels;
    /// What listeners to Edited are told. With `impact`, what the cut leaves floating falls too. Only commands make
    /// strokes, so `tool` and `undo` count as `impact`.
    Cause cause = Cause::impact;
    /// The stroke that this follows from, which is undo's newest, or 0.
    StrokeId stroke = 0;
};

/// A chunk that has left the terrain, which hands it over. `bodies` takes it at rank 50 and `collapse` at rank 10.
///
/// The taker calls `Tick::receive` for its voxels. It keeps `stroke` with all that it makes of them, puts it in any
/// Deposit by which they settle, and drops them when it hears `undo::Recalled`.
struct Detached {
    /// The stroke that it fell by, or 0 if undo cannot bring it back.
    StrokeId stroke = 0;
    /// The smallest box around the voxels.
    Box bounds;
    /// At least one, in order of x, y and z. They are joined by their faces.
    std::vector<LooseVoxel> voxels;
};

/// Hand this over to lay matter down as terrain. Terrain receives the voxels that lie in the world, and books whatever
/// they replace as lost. `space::Heap` finds places for them.
struct Deposit {
    /// None of them is air, and none overlaps another.
    std::vector<Patch> patches;
    /// The stroke by which the matter fell, or 0.
    StrokeId stroke = 0;
};

/// Hand this over for voxels of terrain that the sender has just copied into its own fields, as a blast does with its
/// crater. Terrain removes them, and credits the sender's account with as many as it really held.
struct Excavation {
    /// Each once.
    std::vector<Int3> voxels;
    /// The stroke that this follows from, or 0.
    StrokeId stroke = 0;
};

}  // namespace retick::terrain
