#pragma once

#include <cstdint>

#include "sim/engine/data/value.hpp"

namespace retick {

/// The most that are held at once: those of a scenario, or of one tick of a replay. It is as many as a list of TOML
/// may have, and over four hours of an input on every tick.
inline constexpr std::int64_t inputs_max = 1'000'000;

/// A command at a tick. Those of one tick apply in order of peer, then of sequence.
struct Input {
    std::int64_t tick = 0;
    std::uint32_t peer = 0;
    std::uint32_t sequence = 0;
    Value command;

    friend bool operator==(const Input&, const Input&) = default;
};

}  // namespace retick
