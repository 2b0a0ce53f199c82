#pragma once

#include "sim/systems/water/column.hpp"

namespace retick::water {

/// A span and the water that it holds.
struct Reservoir {
    Span span;
    std::int32_t held = 0;

    Pool pool() const { return span.pool(held); }
    /// What it holds between the bottom and top of a box. Overfill counts as part of the span's highest voxel.
    std::int32_t held_in(const Box& box) const {
        const bool has_highest = box.low.z < span.ceiling && span.ceiling <= box.high.z + 1;
        return pool().between(box.low.z * voxel_units, (box.high.z + 1) * voxel_units) +
               (has_highest ? held - pool().depth() : 0);
    }
};

/// A box that reaches the top of the world also takes in the water that stands above it.
inline Box open_to_the_sky(Box box, const World& world) {
    if (box.high.z == world.size.z - 1) box.high.z = sky - 1;
    return box;
}

/// Reads spans by [x, y, layer].
class Reservoirs {
public:
    explicit Reservoirs(const View& view)
        : volume_(view.read(volume)), floor_(view.read(floor)), ceiling_(view.read(ceiling)) {}

    Reservoir at(Int3 place) const {
        const auto [x, y, layer] = place;
        return {{floor_.at(x, y, layer), ceiling_.at(x, y, layer)}, volume_.at(x, y, layer)};
    }

    /// Calls `visit(Int3 place, Reservoir)` for every span in the columns of a box, at any height.
    template <class Visit>
    void for_each(const Box& box, const Visit& visit) const {
        for (int y = box.low.y; y <= box.high.y; ++y) {
            for (int x = box.low.x; x <= box.high.x; ++x) {
                for (Int3 place{x, y, 0}; ceiling_.at(x, y, place.z) != 0; ++place.z) visit(place, at(place));
            }
        }
    }

private:
    Grid2<std::int32_t>::Reader volume_;
    Grid2<std::int16_t>::Reader floor_;
    Grid2<std::int16_t>::Reader ceiling_;
};

}  // namespace retick::water
