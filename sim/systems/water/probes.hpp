#pragma once

#include "sim/engine/schedule/setup.hpp"

namespace retick::water {

/// Declares the ways in which water is measured: its probes, its readings for `inspect` and its count for the ledger.
void declare_probes(Setup& setup);

}  // namespace retick::water
