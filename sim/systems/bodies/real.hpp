#pragma once

#include <array>

#include "sim/engine/math/rotation.hpp"

namespace retick::bodies {

// Bodies are stepped in 32.32. These are the names that a call's arguments cannot lead the compiler to.
/// A raw value, within ±`huge`.
using precise::capped;
/// Where quotients stop: 2^27.
using precise::huge;
/// Of a Vector.
using precise::length;
/// Three rows.
using precise::Matrix;
/// The same direction, of length 1.
using precise::normalised;
/// 1 as a Real.
using precise::one;
/// A 32.32 number.
using precise::Real;
/// A unit quaternion.
using precise::Rotation;
/// Three Reals.
using precise::Vector;
/// The root of a sum of products.
using precise::wide_sqrt;
/// 0 as a Real.
using precise::zero;

/// Of a number that is at least 2^-24: 2^64 over its raw value, in one machine division.
constexpr Real reciprocal_of(Real a) {
    return {static_cast<std::int64_t>(UINT64_MAX / static_cast<std::uint64_t>(a.raw))};
}

/// The parts of an Int3 by axis: `cell.*int3_parts[axis]`.
inline constexpr std::array int3_parts{&Int3::x, &Int3::y, &Int3::z};

}  // namespace retick::bodies
