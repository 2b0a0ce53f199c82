#pragma once

#include <span>
#include <vector>

#include "sim/systems/compounds/fields.hpp"

namespace retick::compounds {

/// The water's motion, as the share of a cell that crosses each of its sides in a step. The swirl is the curl of a
/// stream function that is zero along the banks, so it neither gathers nor thins what it carries.
class Current {
public:
    explicit Current(const Rules& rules);

    /// Across a cell's east and north sides, outwards.
    Fine east(int cell) const { return east_[cell]; }
    Fine north(int cell) const { return north_[cell]; }

private:
    std::vector<Fine> east_;
    std::vector<Fine> north_;
};

/// A working copy of the clouds, in plain rows.
class Clouds {
public:
    void load(const View& view, const Rules& rules);
    /// Writes the tiles that differ.
    void store(Tick& tick) const;

    Fine& at(int cell, int compound) { return amounts_[index_of(cell, compound)]; }
    Fine at(int cell, int compound) const { return amounts_[index_of(cell, compound)]; }
    /// Adds the matter among some amounts to a cell. Energy is lost.
    void release(int cell, const Amounts& amounts);

    /// One step of diffusion and drift.
    void spread(Tick& tick, const Current& current);
    /// One step of the processes that run in open water.
    void react(Fine light);

private:
    std::size_t index_of(int cell, int compound) const {
        return static_cast<std::size_t>(compound) * rules_->cell_count() + cell;
    }
    void spread_layer(int compound, const Current& current);
    /// Calls `visit(chunk, place in the tile, index in amounts_, length)` for each row of each tile.
    template <class Visit>
    void for_each_row(const Layout& layout, Visit&& visit) const;

    const Rules* rules_ = nullptr;
    std::vector<Fine> amounts_;
    std::vector<Fine> before_;
};

}  // namespace retick::compounds
