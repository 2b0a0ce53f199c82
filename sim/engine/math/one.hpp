#pragma once

#include "sim/engine/math/fixed.hpp"

namespace retick {

/// For code that is full of shares. It is installed, but <retick.hpp> leaves it out, as many programs have a `one`.
inline constexpr Fixed one = Fixed::whole(1);

}  // namespace retick
