#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/engine/math/box.hpp"

namespace retick::space {

/// Whether two boxes of cells, neither of them empty, share a cell.
constexpr bool overlap(const Box& a, const Box& b) {
    // One test of six signs, as no branch could foresee which of them fails.
    const Int3 before = b.high - a.low;
    const Int3 after = a.high - b.low;
    return (before.x | before.y | before.z | after.x | after.y | after.z) >= 0;
}

/// The broad phase: a bounding volume hierarchy that finds which of many boxes overlap another. It is built whole, by
/// sorting along Morton's curve, and any number of threads may search it.
class BoxTree {
public:
    /// None of the boxes is empty.
    explicit BoxTree(std::span<const Box> boxes = {});

    /// Lists the indices of those that overlap a box, in no particular order. Returns how many boxes it compared.
    std::int64_t find(const Box& box, std::vector<std::uint32_t>& found) const;

    /// Two indices of boxes.
    using Pair = std::array<std::uint32_t, 2>;
    /// Every two of the boxes that overlap each other, once, and in no particular order.
    std::vector<Pair> pairs() const;

private:
    /// Adds the pairs with one box under each of two nodes, whose children lie at `level`. `first` is not after
    /// `second`.
    void add_pairs(std::size_t level, std::size_t first, std::size_t second, std::vector<Pair>& pairs) const;

    /// Those given, in the order of the curve, which keeps neighbours together. Each further level has one box around
    /// each few of the level before, until there are only a few.
    std::vector<std::vector<Box>> levels_;
    std::vector<std::uint32_t> indices_;
};

}  // namespace retick::space
