#pragma once

#include "sim/systems/water/survey.hpp"

namespace retick::water {

/// Declares the ways in which water enters and leaves the spans: `pour`, `drain` and the Transfer event.
void declare_exchanges(Setup& setup, const Survey& survey);

}  // namespace retick::water
