#pragma once

#include "sim/systems/compounds/rules.hpp"

namespace retick::compounds {

/// The atoms of an element in clouds, storage, organelles and remains.
Fine atoms_of(const View& view, const Rules& rules, const Element& element);

void declare_probes(Setup& setup, const Rules& rules);

}  // namespace retick::compounds
