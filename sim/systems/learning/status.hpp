#pragma once

#include <string>

#include "sim/engine/schedule/view.hpp"

namespace retick::learning {

/// For the viewer's HUD: how many steps the networks have trained, and how many beat their baseline.
std::string status(const View& view);

}  // namespace retick::learning
