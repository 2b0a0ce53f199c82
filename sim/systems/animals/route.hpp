#pragma once

#include <optional>

#include "sim/systems/animals/ways.hpp"

// How a walker gets from place to place.

namespace retick::animals {

/// Moves a walker's position to a place in the same column or the next, if it can step there.
bool step_to(Vec3& position, Vec3 to, const Turn& turn);

/// Whether a walker could go so many voxels along a level direction of length 1.
bool leads_on(Vec3 position, Vec3 way, int voxels, const Turn& turn);

/// What a walker looks for a way to.
enum class Quest : std::uint8_t {
    /// Its `goal`.
    goal,
    /// A place well away from its `goal`, by a way that comes no nearer to that than it must.
    safety,
    /// Ground where it can stand with its body out of the water.
    dry_land,
};

struct Route {
    /// The furthest place on the way to which the walker can go straight.
    Vec3 waypoint;
    /// Where the way ends: at what was sought, or else as near to that as the search came.
    Vec3 end;
    bool is_complete = false;
};

/// A weighted A* search of bounded size, over a lattice of columns about half a body apart.
Route find_route(const Animal& animal, Quest quest, const Turn& turn);

}  // namespace retick::animals
