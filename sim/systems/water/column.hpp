#pragma once

#include <array>
#include <cstdint>

#include "sim/systems/water/rules.hpp"

namespace retick::water {

/// A run of free voxels, from the voxel at `floor` to the one under `ceiling`.
struct Span {
    std::int16_t floor = 0;
    std::int16_t ceiling = 0;

    std::int32_t bottom() const { return floor * voxel_units; }
    std::int32_t top() const { return ceiling * voxel_units; }
    std::int32_t capacity() const { return std::max(0, top() - bottom()); }
    Pool pool(std::int32_t held) const { return {bottom(), bottom() + std::min(held, capacity())}; }

    friend bool operator==(const Span&, const Span&) = default;
};

/// A column's spans, lowest first. The last reaches the sky, and zeros follow it.
using Spans = std::array<Span, spans_max>;
using Volumes = std::array<std::int32_t, spans_max>;

struct Displaced {
    Volumes volumes{};
    /// What would have taken a span past `volume_max`.
    std::int64_t spilled = 0;
};

/// Moves a column's water into new spans. Water whose place is still free stays there, and falls to the floor. The
/// rest rises through what is left of its span, whose highest part takes all that remains, under pressure if need be.
/// If nothing is left of the span, the next one above takes it.
Displaced displace(const Spans& before, const Volumes& volumes, const Spans& after);

}  // namespace retick::water
