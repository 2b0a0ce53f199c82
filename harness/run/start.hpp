#pragma once

#include "harness/io/files.hpp"
#include "harness/scenario/scenario.hpp"
#include "sim/engine/schedule/system.hpp"

namespace retick {

/// The StartParser of scenarios. The world, and the seed, settings and data that the document leaves out, are the
/// replay's. Throws InputError.
Scenario parse_started_scenario(Value document, const Path& file, const Value& tick, const std::string& default_name,
                                const SystemList& systems);

/// Throws InputError for an input, expectation, frame or last tick that lies before the scenario's start.
void refuse_what_comes_before(const Scenario& scenario, const Value& ticks);

}  // namespace retick
