#pragma once

#include "sim/engine/schedule/setup.hpp"

namespace retick::water {

/// Declares the command `spring`, with its field and its account.
void declare_springs(Setup& setup);

/// Lets each spring give a tick's water. The spans must be up to date.
void run_springs(Tick& tick);

}  // namespace retick::water
