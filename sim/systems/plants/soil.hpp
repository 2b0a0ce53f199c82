#pragma once

#include <cstdint>

#include "sim/systems/plants/fields.hpp"
#include "sim/systems/plants/species.hpp"

namespace retick::plants {

/// The water in the ground. All amounts are in `water::voxel_units`.
class Soil {
public:
    explicit Soil(Setup& setup);

    /// Gives porous ground its first water.
    void moisten(Tick& tick) const;
    /// Asks for one second's share of the water that stands on porous ground.
    static void soak_pools(Tick& tick);
    /// Takes in one second of the rain that lands on porous ground.
    void soak_rain(Tick& tick) const;
    /// Takes water from within reach of a tree's roots, the wettest soil first: all of `amount`, or none.
    bool draw(Tick& tick, const Tree& tree, std::int64_t amount) const;

    /// How full the soil under a column is, from 0 to 1.
    Decimal moisture(const View& view, int x, int y) const;
    static std::int64_t total(const View& view);

private:
    void take_from_pools(Tick& tick) const;
    /// What the soil of a cell can hold.
    std::int64_t capacity(const World& world, Int3 cell) const;

    const Flora* flora_;
    /// For one column, and for one column in one second.
    std::int64_t column_capacity_;
    std::int64_t column_rate_;
    Fixed first_moisture_;
};

}  // namespace retick::plants
