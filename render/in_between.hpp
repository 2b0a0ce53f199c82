#pragma once

#include <span>
#include <vector>

#include "render/scene/scene.hpp"

namespace retick::render {

/// Where a tick's instances are `ticks` later, or earlier if that is negative. `neighbours` are the instances of the
/// next tick in that direction. One that is among them moves and turns towards its pose there; any other, and one that
/// jumps there, goes on at its velocity.
std::vector<Instance> in_between(std::span<const Instance> instances, std::span<const Instance> neighbours,
                                 Fixed ticks);

}  // namespace retick::render
