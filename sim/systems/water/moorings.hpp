#pragma once

#include <span>
#include <vector>

#include "sim/engine/schedule/setup.hpp"
#include "sim/engine/schedule/tick.hpp"
#include "sim/space/occupants.hpp"

// A solid thing at rest is moored: its voxels are written into `moored`, where the survey takes them for terrain. Of a
// thing that can move, those are only the voxels that stand on the ground or on other such voxels.

namespace retick::water {

/// A thing is moored once there is water in a tile within so many columns, which no front crosses in a tick.
inline constexpr int mooring_reach = 8;

enum class Moor : std::uint8_t { near_water, anywhere };

struct Remoored {
    /// Where `moored` has changed.
    std::vector<Box> boxes;
    /// Whether a moored thing has left the world.
    bool is_any_gone = false;
};

void declare_moorings(Setup& setup);

/// Moors those of some things that have come to rest, and frees those that have moved or gone.
Remoored update_moorings(Tick& tick, const space::Occupants& occupants, std::span<const space::OccupantId> ids,
                         Moor where);

bool has_moorings(const View& view);
/// Whether a thing is moored. It holds in a turn in which `update_moorings` was called.
bool is_moored(Tick& tick, space::OccupantId id);
/// Appends the moored things of one kind.
void add_moored(Tick& tick, std::uint32_t kind, std::vector<space::OccupantId>& ids);

}  // namespace retick::water
