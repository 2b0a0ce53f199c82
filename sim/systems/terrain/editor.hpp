#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "sim/systems/terrain/canvas.hpp"

namespace retick::terrain {

/// The voxels that edits added to the terrain, less those that they took from it.
inline constexpr Account booked{"ledger.terrain"};

/// The one way in which terrain is written. An edit keeps colours and shapes with their voxels, books what was gained
/// or lost, leaves uniform leaves as tiles, stamps only the leaves that change, and sends Edited. Each function makes
/// one edit and says whether it changed anything. It works in terrain's own turns: other systems send an Edit.
class Editor {
public:
    Editor(Tick& tick, Cause cause, StrokeId stroke = 0) : tick_(&tick), cause_(cause), stroke_(stroke) {}

    /// Calls `brush` in parallel, once for each leaf that holds part of the box. It reads no terrain but its
    /// canvas. Then come the patches `over`, which lie within the box.
    bool paint(const Box& box, const std::function<void(Canvas&)>& brush, std::span<const Patch> over = {}) const;
    /// Later patches cover earlier ones.
    bool apply(std::span<const Patch> patches) const;
    /// The same for the terrain's side of a hand-over, by which it gains so many voxels. `Tick::receive` books those.
    void transfer(std::span<const Patch> patches, std::int64_t gain) const;

private:
    /// Each leaf is listed once.
    bool paint_leaves(std::span<const ChunkId> leaves, const std::function<void(Canvas&)>& brush) const;

    Tick* tick_;
    Cause cause_;
    StrokeId stroke_;
};

}  // namespace retick::terrain
