#pragma once

#include <memory>

#include "harness/sound/heard.hpp"
#include "render/camera.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick::sound {

/// Finds what there is to hear in a simulation. It knows only the contract, so a user's things are heard as ours are,
/// and it changes no state.
class Ear {
public:
    /// Either may outlive the other, but `listen` needs both.
    explicit Ear(Simulation& simulation);

    /// What happened in the tick that ran last, as heard at a camera. Call it after every tick: one that does not
    /// follow the one before, as after a seek, has no cues.
    Heard listen(const Camera& camera);

private:
    struct Memory;

    const Simulation* simulation_;
    std::shared_ptr<Memory> memory_;
};

}  // namespace retick::sound
