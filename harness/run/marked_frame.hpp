#pragma once

#include <optional>
#include <span>

#include "render/renderer.hpp"
#include "sim/engine/schedule/simulation.hpp"
#include "sim/engine/state/diff.hpp"

namespace retick {

/// The voxels that a place in a field stands for. A row has them if it has a `position`.
std::optional<Box> voxels_at(const Field& field, const Place& place, Int3 world_size);

/// A close view of the first difference that has a place, which is outlined; without one, an overview.
Image marked_frame(Renderer& renderer, const Simulation& simulation, std::span<const FieldDifference> differences);

}  // namespace retick
