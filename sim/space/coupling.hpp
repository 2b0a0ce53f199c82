#pragma once

#include "sim/space/publishing.hpp"

namespace retick::space {

/// Does for the things of one kind what their owner leaves to the contract: before each of its steps, water and wind
/// push them, and their weight presses what they stand on.
void couple(Setup& setup, const OccupantKind& kind, const Responses& responses);

}  // namespace retick::space
