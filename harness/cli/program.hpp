#pragma once

#include "sim/engine/schedule/system.hpp"

namespace retick {

/// The whole `retick` program, with some systems of your own beside the built-in ones. Returns the exit status.
int run_program(int argc, const char* const* argv, const SystemList& own_systems = {});

}  // namespace retick
