#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/space/ground.hpp"
#include "sim/space/media.hpp"
#include "sim/systems/compounds/fields.hpp"

namespace retick::compounds {

/// A spot in one of the pools that lie over each other there.
struct Place {
    Spot at;
    /// As that of a Microbe. With 0 it is in the deepest pool.
    Fixed height;
};

/// Of a Microbe or its Remains.
template <class Row>
Place place_of(const Row& row) {
    return {row.at, Fixed::from_raw(std::clamp<Fine>(row.height / (one / Fixed::unit), 0, space::height_max.raw))};
}
template <class Row>
void put(Row& row, Place place) {
    row.at = place.at;
    row.height = place.height.raw * (one / Fixed::unit);
}

/// The world's water, as microbes meet it. In a dish all is water.
class Waters {
public:
    Waters(const View& view, const Rules& rules);

    /// Zeros where there is too little to live in, and in a dish.
    space::Pool pool_at(Place place) const;
    /// Likewise. It is the one that has the column's clouds.
    space::Pool deepest_pool(Int3 column) const;
    /// The same place with the height of its pool as that is now; nothing if it is dry.
    std::optional<Place> in_water(Place place) const;
    /// Where one ends who swims straight to a spot; nothing if there is dry land or a fall to climb on the way.
    std::optional<Place> reached(Place from, Spot to) const;
    /// Whether such a swim leads from one place to the other.
    bool are_joined(Place from, Place to) const;
    /// Where a move ends. It slides along the shore.
    Place moved(Place from, Spot by) const;
    /// In cells a tick; zero on dry land.
    Spot current_at(Place place) const;
    /// A place in a cell that has water, and at its middle if that has.
    std::optional<Place> water_in(int x, int y) const;
    /// The share of the light above that reaches a microbe, on average over the depth.
    Fixed clearness_at(Place place) const;

private:
    Int3 column_of(Spot spot) const;
    /// The pool of the free run that holds a voxel, or of the next run above it. Zeros as for `pool_at`.
    space::Pool pool_of(Int3 voxel) const;
    /// The pool that one of a column leads into in the next column; zeros if there is none.
    space::Pool pool_beside(space::Pool here, Int3 column, Int3 next) const;

    const Rules* rules_;
    space::Media media_;
    Decimal voxel_;
    int top_;
};

/// What each cell of the clouds is like in one step. Flows are the share of a cell that crosses a side, outwards. In a
/// dish the swirl is the curl of a stream function that is zero along the banks, so it neither gathers nor thins what
/// it carries.
class Habitat {
public:
    /// The dish.
    explicit Habitat(const Rules& rules);
    /// The world's water.
    Habitat(const Waters& waters, const Rules& rules);

    /// Across a cell's east and north sides.
    Fine east(int cell) const { return cells_[cell].east; }
    Fine north(int cell) const { return cells_[cell].north; }
    /// Whether water joins it to the next cell.
    bool opens_east(int cell) const { return cells_[cell].opens_east; }
    bool opens_north(int cell) const { return cells_[cell].opens_north; }
    bool is_wet(int cell) const { return cells_[cell].is_wet; }
    /// See `Waters::clearness_at`.
    Fixed clearness(int cell) const { return cells_[cell].clearness; }

private:
    struct Cell {
        Fine east = 0;
        Fine north = 0;
        Fixed clearness;
        bool is_wet = false;
        bool opens_east = false;
        bool opens_north = false;
    };

    /// Slows what leaves each cell to half of it, which with diffusion is no more than it has.
    void limit_outflows(int width);

    std::vector<Cell> cells_;
};

}  // namespace retick::compounds
