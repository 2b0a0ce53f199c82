#include "sim/engine/math/real.hpp"

#include <bit>

#include "sim/engine/math/functions.hpp"

namespace retick::precise {

Real wide_sqrt(Int128 wide) {
    if (wide <= 0) return zero;
    const auto excess_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(wide >> 64)));
    const int halved = (excess_bits + 1) / 2;
    return {std::int64_t{integer_sqrt(static_cast<std::uint64_t>(wide >> (2 * halved)))} << halved};
}

}  // namespace retick::precise
