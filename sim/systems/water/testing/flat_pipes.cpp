#include "sim/systems/water/testing/flat_pipes.hpp"

namespace retick::water::flat_pipes {

void step(std::int32_t* __restrict level, std::int32_t* __restrict east, std::int32_t* __restrict north) {
    for (int y = 1; y < side - 1; ++y) {
        const int first = y * side + 1, last = first + side - 2;
        for (int i = first; i < last; ++i) {
            east[i] += (level[i] - level[i + 1]) >> 3;
            north[i] += (level[i] - level[i + side]) >> 3;
        }
        for (int i = first; i < last; ++i) level[i] += east[i - 1] - east[i] + north[i - side] - north[i];
    }
}

}  // namespace retick::water::flat_pipes
