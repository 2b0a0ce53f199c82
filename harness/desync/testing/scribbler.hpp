#pragma once

#include "sim/engine/schedule/system.hpp"

namespace retick {

/// Writes its fields in every way that a system can. In tick RETICK_WHEN (by default 7), the write that RETICK_SLIP
/// names gives another value. Each such line ends in a comment with its name.
SystemType scribbler_system();

}  // namespace retick
