#pragma once

#include <cstdint>

#include "sim/engine/math/fixed.hpp"

namespace retick {

/// The largest integer whose square is at most `value`.
std::uint32_t integer_sqrt(std::uint64_t value);

/// The square root, rounded down; 0 for a negative number.
Fixed sqrt(Fixed value);

// Angles are in turns (1 is a full circle), so that wrapping is exact. Results are within one step of 16.16.

/// From -1 to 1, of any angle in turns.
Fixed sin(Fixed turns);
/// From -1 to 1, of any angle in turns.
Fixed cos(Fixed turns);

/// The angle of (x, y), from -1/2 to 1/2; 0 for the origin. Both have the same scale, which does not matter.
Fixed atan2(std::int64_t y, std::int64_t x);
/// The same for parts in 16.16, such as those of a Vec3.
inline Fixed atan2(Fixed y, Fixed x) {
    return atan2(std::int64_t{y.raw}, std::int64_t{x.raw});
}

/// e to the power of `value`. It stops growing at the largest Fixed, near 10.397.
Fixed exp(Fixed value);

/// Sine with 30 fraction bits, of an angle in 2^-32 turns, for work that 16.16 is too coarse for.
std::int32_t fine_sin(std::uint32_t angle);

/// e^-x with 32 fraction bits in both `x` and the result. `x` is not negative.
std::int64_t fine_exp_negative(std::int64_t x);

}  // namespace retick
