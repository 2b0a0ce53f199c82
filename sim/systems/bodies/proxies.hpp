#pragma once

#include "sim/space/occupants.hpp"
#include "sim/systems/bodies/stage.hpp"

// How bodies meet the solid things of other systems, which are `others` throughout. See Proxy.

namespace retick::bodies {

/// Wakes the sleepers that a thing is moving against, and those whose support has gone or moved.
void wake_disturbed(const Store& store, const space::Occupants& others);

/// Once the awake bodies have their partners: adds to those the things that each may touch in this substep.
void add_proxies(const Store& store, const space::Occupants& others, Stage& stage);
/// Once they have their manifolds: turns those that lie on top of a proxy to its `top`.
void rest_on_proxies(Stage& stage);
/// Once those are solved: sums up what each proxy was given, and moves it.
void advance_proxies(Stage& stage);
/// Sends the owners their impulses, and takes the proxies off the stage.
void dismiss_proxies(const Store& store, Stage& stage);

/// Notes what the bodies that have just fallen asleep lie on.
void keep_supports(const Store& store, const Stage& stage);

}  // namespace retick::bodies
