#pragma once

#include <span>

#include "sim/systems/learning/tasks.hpp"

namespace retick::learning {

/// Asks a network each sample, and adds how it did to its task's score.
void score(Tick& tick, const Task& task, const Network& network, std::span<const Sample> samples);

void declare_probes(Setup& setup);

}  // namespace retick::learning
