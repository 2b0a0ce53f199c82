#pragma once

#include "sim/engine/math/fixed.hpp"

namespace retick {

/// For code that is full of shares. It is kept out of fixed.hpp, which users include.
inline constexpr Fixed one = Fixed::whole(1);

}  // namespace retick
