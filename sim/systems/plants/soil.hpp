#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/space/media.hpp"
#include "sim/systems/plants/fields.hpp"
#include "sim/systems/plants/species.hpp"

namespace retick::plants {

/// The columns of a cell of `soil_water`, at z = 0.
Box soil_columns(const World& world, Int3 cell);

/// The water in the ground. All amounts are in `water::voxel_units`.
class Soil {
public:
    explicit Soil(Setup& setup);

    /// Gives porous ground its first water.
    void moisten(Tick& tick) const;
    /// Asks for one second's share of the water that stands on porous ground.
    static void soak_pools(Tick& tick);
    /// Takes in a step's rain on porous ground and on the crowns over it. At a `pace` above 1 it stands for as much
    /// more.
    void soak_rain(Tick& tick, const space::Media& media, Decimal pace) const;
    /// Takes from a cell what so many days of a sun overhead draw up, unless it lies under water.
    void dry(Tick& tick, const space::Media& media, Int3 cell, Fixed sun_days) const;
    /// Takes water from within reach of a tree's roots, the wettest soil first: all of `amount`, or none.
    bool draw(Tick& tick, const Tree& tree, std::int64_t amount) const;

    /// How full the soil under a column is, from 0 to 1.
    Decimal moisture(const View& view, int x, int y) const;
    /// The same for the wettest cell within so many voxels of a column, and for the wettest that a tree's roots reach.
    Fixed moisture_near(const View& view, Int3 column, int reach) const;
    Fixed moisture_for(const View& view, const Tree& tree) const {
        return moisture_near(view, tree.foot, tree.spread + soil_cell);
    }
    /// Plants find no water in soil that is drier.
    static constexpr Fixed wilting_point = Fixed::ratio(1, 100);
    /// How well a moisture suits growth, from 0 to 1, which half-full soil reaches.
    static Fixed plenty(Fixed moisture) { return std::min(moisture * 2, Fixed::whole(1)); }
    static std::int64_t total(const View& view);

private:
    void take_from_pools(Tick& tick) const;
    /// What the soil of a cell can hold.
    std::int64_t capacity(const World& world, Int3 cell) const;

    const Flora* flora_;
    /// For one column, and for one column in one second.
    std::int64_t column_capacity_;
    std::int64_t column_rate_;
    /// What a column of full soil loses in a day of a sun overhead.
    std::int64_t column_drying_;
    Fixed first_moisture_;
};

}  // namespace retick::plants
