#pragma once

#include <array>
#include <cstdint>

#include "sim/engine/math/fixed.hpp"

namespace retick::learning {

/// The table has an entry for every 1/128 up to 6, beyond which tanh is 1 to within a step.
inline constexpr int table_step_bits = 9;
inline constexpr std::int32_t table_end = Fixed::whole(6).raw;
/// An entry is the value, and in this many bits below it the rise to the next one, so that one load finds both.
inline constexpr int rise_bits = table_step_bits + 1;
using TanhTable = std::array<std::int32_t, (table_end >> table_step_bits) + 1>;

const TanhTable& tanh_table();

}  // namespace retick::learning
