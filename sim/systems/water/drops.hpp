#pragma once

#include <span>

#include "sim/engine/schedule/tick.hpp"
#include "sim/systems/water/rules.hpp"

namespace retick::water {

/// Adds drops to those that fly. The caller takes their water from a span, or books it.
void launch(Tick& tick, std::span<const Drop> added);
/// The same for what has run off ledges, where the drops of a trickle gather into fewer.
void launch_spilt(Tick& tick, std::span<const Drop> added);

/// Moves every drop on by a tick. Those that meet water or ground join the span there, with their momentum. The spans
/// must be up to date.
void fly(Tick& tick, const Rules& rules);

/// Those of a tile's drops that are over the columns of one y.
std::span<const Drop> drops_in_row(std::span<const Drop> tile, int y);

/// Calls `visit(const Drop&)` for each drop over the columns of a box, at any height.
template <class Visit>
void for_each_drop(const View& view, const Box& box, const Visit& visit) {
    const Box columns{{box.low.x, box.low.y, 0}, {box.high.x, box.high.y, 0}};
    view.read(volume).layout().for_each_chunk(columns, [&](ChunkId tile) {
        for (const Drop& drop : view.read(drops).get(tile)) {
            if (columns.contains(drop.column())) visit(drop);
        }
    });
}

/// Removes the falling water that is in a box, and returns how much that was.
std::int64_t remove_drops(Tick& tick, const Box& box);

}  // namespace retick::water
