#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "harness/scenario/scenario.hpp"

namespace retick {

/// How a scenario failed.
struct Symptom {
    /// For people. Two scenarios fail in the same way when these are equal.
    std::string description;
    /// When it showed, if that is known.
    std::optional<std::int64_t> tick;
};

/// Runs a scenario. Nothing when it does not fail.
using Judge = std::function<std::optional<Symptom>(const Scenario&)>;

/// Takes inputs and ticks from a scenario for as long as it keeps its symptom. No one input of the result can be
/// removed, and its inputs are as early as they would go.
Scenario shrink(Scenario scenario, const Symptom& symptom, const Judge& judge);

}  // namespace retick
