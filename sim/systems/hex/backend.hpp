#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/engine/schedule/tick.hpp"
#include "sim/systems/hex/plane.hpp"

namespace retick::hex {

/// All that the passes of one tick read, besides the bodies.
struct PassInputs {
    Constants constants;
    std::span<const TypeRule> types;
    std::span<const Reaction> reactions;
    /// Those that act in this tick.
    std::span<const Spell> spells;
    /// By `index_of`: the slot of the cell's body plus one, or 0.
    std::span<const std::int32_t> cells;
};

/// Runs the passes of passes_inl.hpp somewhere else than on the CPU: see `Tick::accelerator`.
class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    /// There is at least one body.
    virtual void run_passes(const PassInputs& inputs, std::span<Body> bodies) = 0;
};

void run_passes_on_cpu(Tick& tick, const PassInputs& inputs, std::vector<Body>& bodies);

}  // namespace retick::hex
