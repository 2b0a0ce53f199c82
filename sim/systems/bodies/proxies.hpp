#pragma once

#include "sim/space/occupants.hpp"
#include "sim/systems/bodies/stage.hpp"

// How bodies meet the solid things of other systems, which are `others` throughout. See Proxy.

namespace retick::bodies {

void declare_weights(Setup& setup);

/// Wakes the sleepers that a thing is moving against, and those whose support has gone or moved.
void wake_disturbed(const Store& store, const space::Occupants& others);

/// Once the awake bodies have their partners: adds to those the things that each may touch in this substep.
void add_proxies(const Store& store, const space::Occupants& others, Stage& stage);
/// Once they have their manifolds: turns those that lie on top of a proxy, or pin it against a wall or a ceiling, to
/// its `held`.
void hold_proxies(const Store& store, const space::Occupants& others, Stage& stage);
/// Once those are solved: sums up what each proxy was given, and moves it.
void advance_proxies(const Rules& rules, Stage& stage);
/// Sends the owners their impulses and presses, and takes the proxies off the stage.
void dismiss_proxies(const Store& store, Stage& stage);

/// Sends a `space::Press` for each thing on which a body has slept through this tick.
void press_with_sleepers(const Store& store);
/// Notes what the bodies that have just fallen asleep lie on, and how hard.
void keep_supports(const Store& store, const Stage& stage);

}  // namespace retick::bodies
