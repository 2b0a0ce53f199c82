#pragma once

#include <span>
#include <vector>

#include "sim/engine/schedule/tick.hpp"
#include "sim/systems/water/events.hpp"

// A real pond levels itself far faster than sun and soil take from it. Taken where they arise, a second's losses would
// dent the surface, and the ripples would outlast the next second. So each pond bears its losses as a whole.

namespace retick::water {

/// Water that sun or soil takes from one span.
struct Draw {
    /// Its column and layer.
    Int3 place;
    /// In `voxel_units`: at least 1, and no more than the span holds.
    std::int32_t amount = 0;
};

/// Parcels that lower each pond evenly, and take exactly as much from it as is drawn from its spans. A pond is the
/// spans that are joined by water that stands or only creeps. No span is drawn from twice.
std::vector<Parcel> spread_over_ponds(const View& view, std::span<const Draw> draws);

/// Sends an event that arrives once the water's spans have caught up with the terrain. Only its listener may call
/// `take_from_ponds`.
template <class Event>
void send_when_surveyed(Tick& tick, Event event) {
    tick.send(Transfer{.sender = "water.survey"});
    tick.send(std::move(event));
}

/// The caller holds or books the water at once. No receipt could say who it is for, and on fresh spans all of it comes.
inline void take_from_ponds(Tick& tick, std::span<const Draw> draws) {
    if (!draws.empty()) tick.send(Transfer{"water.ponds", spread_over_ponds(tick, draws)});
}

}  // namespace retick::water
