#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/space/airflow.hpp"
#include "sim/systems/sky/fields.hpp"

namespace retick::sky {

/// All the vapour, laid out as plain columns for one step. The same integer always leaves one cell and enters another.
class VapourColumns {
public:
    /// The flow outlives the step.
    void load(const View& view, const space::Airflow& flow);
    void store(const Grid3<std::int32_t>::Writer& grid) const;

    /// Both are shares of a cell's vapour.
    void rise_and_spread(Fixed rising, Fixed diffusion);
    /// Carries it so many cells along x or y. The world is a patch of wider country, so what blows out of one side
    /// comes in at the other.
    void blow(Int3 axis, Fixed shift);

    /// From the bottom up.
    std::span<std::int32_t> column(int x, int y) { return std::span(amounts_).subspan(index_of({x, y, 0}), size_.z); }
    Int3 size() const { return size_; }

private:
    std::size_t column_of(Int3 at) const { return static_cast<std::size_t>(at.x) * size_.y + at.y; }
    std::size_t index_of(Int3 at) const { return column_of(at) * size_.z + at.z; }
    void find_open_sky(const View& view, int side);
    bool is_in_open_sky(Int3 cell) const { return cell.z >= open_from_[column_of(cell)]; }
    bool is_buried(Int3 cell) const { return !is_in_open_sky(cell) && flow_->is_buried(cell); }
    /// Both cells lie in the grid.
    bool is_open(Int3 cell, Int3 step) const;
    Int3 downwind_of(Int3 cell, Int3 step) const;

    const space::Airflow* flow_ = nullptr;
    Int3 size_;
    std::vector<std::int32_t> amounts_;
    /// The amounts as a pass found them.
    std::vector<std::int32_t> before_;
    /// For each column, the first layer that lies above all shelter.
    std::vector<int> open_from_;
};

}  // namespace retick::sky
