#pragma once

#include "sim/systems/sky/rules.hpp"

namespace retick::sky {

/// Answers `space::Boil` with vapour, made of the water or the film that is there.
void declare_boiling(Setup& setup, const Rules& rules);

}  // namespace retick::sky
