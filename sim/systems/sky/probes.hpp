#pragma once

#include "sim/systems/sky/moods.hpp"

namespace retick::sky {

/// Declares the probes, the readings, and the water that the sky's fields hold.
void declare_probes(Setup& setup, const Moods& moods);

}  // namespace retick::sky
