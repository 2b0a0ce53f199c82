#pragma once

#include "sim/systems/water/survey.hpp"

namespace retick::water {

/// Declares what the water keeps about the things in it.
void declare_things(Setup& setup);

/// Lets the water follow the things of all systems: those at rest dam it, and the others displace it and splash. It
/// costs what has moved in or near water. The spans must be up to date, and stay so.
void follow_things(Tick& tick, const Survey& survey);

/// Makes solid the things at rest in a box, which water is about to reach. The spans stay up to date.
void moor_things_in(Tick& tick, const Survey& survey, const Box& box);

}  // namespace retick::water
