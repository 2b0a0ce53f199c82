#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "render/image.hpp"

namespace retick {

/// Changed pixels that lie near each other. Columns and rows count from 0 at the top left, and both ends are included.
struct ChangedArea {
    int left = 0;
    int top = 0;
    int right = 0;
    int bottom = 0;
    std::int64_t pixels = 0;
    /// One of the pixels that changed most, and its green in the map, which rises with the change.
    int peak_x = 0;
    int peak_y = 0;
    int peak_strength = 0;

    int width() const { return right - left + 1; }
    int height() const { return bottom - top + 1; }
};

inline constexpr std::size_t changed_areas_max = 48;

/// Groups every changed pixel of an ImageDifference's map into areas that do not overlap, with the most pixels first.
/// Where there would be more than `changed_areas_max`, they are grouped more coarsely.
std::vector<ChangedArea> changed_areas(const Image& map);

}  // namespace retick
