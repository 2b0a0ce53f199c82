#pragma once

#include <cstdint>
#include <vector>

#include "sim/systems/bodies/shape.hpp"

namespace retick::bodies {

/// A body's stresses in one tick.
struct Stresses {
    std::vector<Fixed> cells;
    /// The part that comes from a blast's pressure on each cell; empty if there is none.
    std::vector<Fixed> blast;
    Fixed peak;
};

/// A body gives way where it is stressed most, which relieves the rest. So cells crack from a stress of 1, or from
/// near the peak if that is higher.
Fixed crack_threshold(const Stresses& stresses);

/// The exact rule: 1 for each cell that cracks. A cell that cracks loads its neighbours, which may crack in turn.
/// Nothing relieves a blast's pressure or an explosive, which always crack from 1.
std::vector<std::uint8_t> find_cracks(const Shape& shape, const Rules& rules, const Stresses& stresses);

}  // namespace retick::bodies
