#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace retick::space {

/// Points sorted into the cells of a uniform grid, for a crowd in which each looks at its neighbours on every step. For
/// that it is faster than a BoxTree (see the benchmark `crowd_neighbours`), and it lets a look into a
/// full cell stop early. All other searches by place use Occupants or a BoxTree.
class CellLists {
public:
    /// Lists the things numbered below `count`, each in the cell `cell_of(thing)`, which is below `cells`.
    template <class CellOf>
    void sort(std::size_t cells, std::size_t count, const CellOf& cell_of) {
        starts_.assign(cells + 1, 0);
        for (std::size_t thing = 0; thing < count; ++thing) ++starts_[cell_of(thing)];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        things_.resize(count);
        for (std::size_t thing = count; thing-- > 0;)
            things_[--starts_[cell_of(thing)]] = static_cast<std::uint32_t>(thing);
    }

    /// The things in a cell, in order of number.
    std::span<const std::uint32_t> operator[](std::size_t cell) const {
        return std::span(things_).subspan(starts_[cell], starts_[cell + 1] - starts_[cell]);
    }

private:
    /// Where each cell's things begin, and last where they all end.
    std::vector<std::uint32_t> starts_;
    std::vector<std::uint32_t> things_;
};

}  // namespace retick::space
