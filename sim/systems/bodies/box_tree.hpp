#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/engine/math/box.hpp"

namespace retick::bodies {

/// Finds which of many boxes overlap another, without looking at most of them.
class BoxTree {
public:
    explicit BoxTree(std::span<const Box> boxes);

    /// Lists the indices of those that overlap a box, in no particular order. Returns how many boxes it compared.
    std::int64_t find(const Box& box, std::vector<std::uint32_t>& found) const;

private:
    /// Those given, in the order of a curve that keeps neighbours together. Each further level has one box around each
    /// few of the level before, until there are only a few.
    std::vector<std::vector<Box>> levels_;
    std::vector<std::uint32_t> indices_;
};

}  // namespace retick::bodies
