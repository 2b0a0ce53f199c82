#pragma once

#include <span>

#include "harness/replay/input.hpp"
#include "sim/engine/data/assets.hpp"

// A replay is passed around, so it holds only the imported files that it needs.

namespace retick {

/// Those of `assets` that a value names, at any depth.
Assets assets_named_by(const Value& value, const Assets& assets);
Assets assets_named_by(std::span<const Input> inputs, const Assets& assets);

}  // namespace retick
