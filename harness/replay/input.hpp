#pragma once

#include <cstdint>

#include "sim/data/value.hpp"

namespace retick {

/// A command at a tick. Those of one tick apply in order of peer, then of sequence.
struct Input {
    std::int64_t tick = 0;
    std::uint32_t peer = 0;
    std::uint32_t sequence = 0;
    Value command;

    friend bool operator==(const Input&, const Input&) = default;
};

}  // namespace retick
