#pragma once

#include "sim/systems/motion/forces.hpp"

namespace retick::motion {

/// Shows the entities to other systems, and lets those push them. `forces` outlives the simulation's turns.
void publish_entities(Setup& setup, const Forces& forces);

/// The entities that reach into a box, in order of id.
std::vector<Mover> entities_in(const View& view, const Aabb& box);

}  // namespace retick::motion
