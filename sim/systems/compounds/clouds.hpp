#pragma once

#include <span>
#include <vector>

#include "sim/systems/compounds/habitat.hpp"

namespace retick::compounds {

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
    void spread(Tick& tick, const Habitat& habitat);
    /// One step of the processes that run in open water.
    void react(Fine light, const Habitat& habitat);
    /// Moves the clouds of dry cells to the water beside them. Returns what had none beside it, and has left the world.
    Amounts leave_dry_land(const Habitat& habitat);

private:
    std::size_t index_of(int cell, int compound) const {
        return static_cast<std::size_t>(compound) * rules_->cell_count() + cell;
    }
    void spread_layer(int compound, const Habitat& habitat);
    /// Calls `visit(chunk, place in the tile, index in amounts_, length)` for each row of each tile.
    template <class Visit>
    void for_each_row(const Layout& layout, Visit&& visit) const;

    const Rules* rules_ = nullptr;
    std::vector<Fine> amounts_;
    std::vector<Fine> before_;
};

}  // namespace retick::compounds
