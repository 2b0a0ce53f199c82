#pragma once

#include "sim/engine/schedule/engine.hpp"

namespace retick {

/// Checks a config, then sets up its systems in the order in which they run. Throws InputError.
void configure(Engine& engine, Config config, const SystemList& known_systems);

}  // namespace retick
