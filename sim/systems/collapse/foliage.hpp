#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "sim/space/hand_overs.hpp"

namespace retick::collapse {

/// What a voxel is to the foliage beside it.
enum class Hold : std::uint8_t { nothing, foliage, standing };

/// A voxel of foliage, and the index of the chunk that it hangs on.
struct Leaf {
    Int3 at;
    std::size_t chunk = 0;
};

/// The foliage that falls with some chunks. Each voxel hangs on whatever bears that is nearest, by way of other
/// foliage, so crowns that touch come apart between their trees. A tuft of up to `tuft_max` voxels is not torn: it
/// stays whole if it touches the floor or anything that stands. The search goes no further than four times the depth of
/// what falls.
std::vector<Leaf> falling_foliage(std::span<const terrain::Loosen> chunks, const std::function<Hold(Int3)>& hold_of,
                                  std::size_t tuft_max);

}  // namespace retick::collapse
