#pragma once

#include <cstdint>

namespace retick {

/// What the last frame cost.
struct FrameStats {
    std::int64_t uploaded_bricks = 0;  ///< Bricks that differed from the frame before.
    std::int64_t uploaded_bytes = 0;   ///< Of the brick maps.
    std::int64_t rays = 0;
    std::int64_t samples_cut_short = 0;  ///< Those that reached the limit on steps, and so may have missed something.
};

}  // namespace retick
