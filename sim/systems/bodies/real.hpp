#pragma once

#include <array>

#include "sim/engine/math/rotation.hpp"

namespace retick::bodies {

// Bodies are stepped in 32.32. These are the names that a call's arguments cannot lead the compiler to.
using precise::capped;
using precise::huge;
using precise::length;
using precise::Matrix;
using precise::normalised;
using precise::one;
using precise::Real;
using precise::Rotation;
using precise::Vector;
using precise::wide_sqrt;
using precise::zero;

/// The parts of an Int3 by axis: `cell.*int3_parts[axis]`.
inline constexpr std::array int3_parts{&Int3::x, &Int3::y, &Int3::z};

}  // namespace retick::bodies
