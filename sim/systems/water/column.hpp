#pragma once

#include <cstdint>
#include <span>
#include <vector>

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

/// A span and the water that it holds.
struct Reservoir {
    Span span;
    std::int32_t held = 0;
    /// The gap under its pool, and the room that things take up in that.
    std::int32_t hollow = 0;
    std::int32_t taken = 0;

    Pool pool() const {
        if (held <= 0) return span.pool(0);
        return {span.pool(hollow).surface, span.pool(hollow + held + taken).surface};
    }
    /// What it holds between the bottom and top of a box. Overfill counts as part of the span's highest voxel,
    /// and things as spread through the pool.
    std::int32_t held_in(const Box& box) const {
        if (taken != 0 && pool().depth() > 0) {
            const std::int32_t within = pool().between(box.low.z * voxel_units, (box.high.z + 1) * voxel_units);
            return static_cast<std::int32_t>(std::int64_t{held} * within / pool().depth());
        }
        const bool has_highest = box.low.z < span.ceiling && span.ceiling <= box.high.z + 1;
        return pool().between(box.low.z * voxel_units, (box.high.z + 1) * voxel_units) +
               (has_highest ? held - pool().depth() : 0);
    }
};

/// A column's spans, lowest first.
struct Spans {
    std::vector<Span> covered;
    Span open;

    int size() const { return static_cast<int>(covered.size()) + 1; }
    /// Zeros follow the last, as in the fields.
    Span operator[](int layer) const { return layer < size() - 1 ? covered[layer] : layer < size() ? open : Span{}; }
};

/// How water comes down whose bed has gone.
enum class Sink : std::uint8_t { by_falling, at_once };

struct Displaced {
    /// By layer.
    std::vector<std::int32_t> volumes;
    /// By layer: how far the pool has yet to sink to its floor.
    std::vector<std::int32_t> hollows;
    /// Water that is left in the air.
    std::vector<Pool> falling;
    /// What would have taken a span past `volume_max`.
    std::int64_t spilled = 0;
};

/// Moves a column's water into new spans. Water whose place is still free stays there. It sinks as a pool after a bed
/// that is dug away by less than its depth, and otherwise falls as a drop. The rest rises through what is left of its
/// span, whose highest part takes all that remains, under pressure if need be. If nothing is left of the span, the next
/// one above takes it.
Displaced displace(std::span<const Reservoir> before, const Spans& after, Sink sink);

}  // namespace retick::water
