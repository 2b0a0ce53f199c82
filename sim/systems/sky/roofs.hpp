#pragma once

#include "sim/engine/schedule/setup.hpp"

namespace retick::sky {

/// Declares `roof`.
void declare_roofs(Setup& setup);

/// Brings `roof` up to date, and looks again only over the things that have changed.
void update_roofs(Tick& tick);

}  // namespace retick::sky
