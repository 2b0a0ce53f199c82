#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/space/media.hpp"
#include "sim/systems/compounds/fields.hpp"

namespace retick::compounds {

/// The world's water, as microbes meet it: the highest pool of each column. In a dish all is water.
class Waters {
public:
    Waters(const View& view, const Rules& rules);

    bool is_wet(Spot spot) const;
    /// Whether one can swim straight from one spot to another, with no dry land and no fall to climb on the way.
    bool are_joined(Spot from, Spot to) const;
    /// Where a move ends. It slides along the shore.
    Spot moved(Spot from, Spot by) const;
    /// In cells a tick; zero on dry land.
    Spot current_at(Spot spot) const;
    /// A spot of a cell that has water, and its middle if that has.
    std::optional<Spot> water_in(int x, int y) const;
    /// The share of the light above that reaches a microbe, on average over the depth.
    Fixed clearness_at(Spot spot) const;

private:
    Int3 column_of(Spot spot) const;
    /// Zeros where there is too little to live in.
    space::Pool pool_of(Int3 column) const;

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
