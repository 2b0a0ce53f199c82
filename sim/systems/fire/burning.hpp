#pragma once

#include "sim/systems/fire/effects.hpp"

namespace retick::fire {

/// The automaton: flames heat their neighbours, which catch, burn through their fuel and leave a residue.
class Burning {
public:
    Burning(Setup& setup, const Rules& rules);

    void step(Tick& tick, Effects& effects) const;

private:
    const Rules* rules_;
    Sleep warm_;
};

}  // namespace retick::fire
