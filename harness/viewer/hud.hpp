#pragma once

#include <string>
#include <vector>

#include "sim/engine/schedule/simulation.hpp"

namespace retick::viewer {

/// A label and its text, in the HUD or the inspector.
struct Fact {
    std::string name;
    std::string value;

    friend bool operator==(const Fact&, const Fact&) = default;
};

/// The lines that the running modules declare. Probes with one name add up. Throws InputError for a wrong declaration.
std::vector<Fact> read_hud(Simulation& simulation);

}  // namespace retick::viewer
