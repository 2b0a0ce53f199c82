#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "sim/engine/error.hpp"

namespace retick {

/// About 190 days.
inline constexpr std::int64_t ticks_max = 1'000'000'000;

/// The parts of `text` between separators, the empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);

/// `T` or `FROM:TO[:STEP]`, with TO included.
struct TickRange {
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::int64_t step = 1;

    /// Throws InputError.
    static TickRange parse(std::string_view text, const Origin& origin = {});

    bool contains(std::int64_t tick) const { return tick >= first && tick <= last && (tick - first) % step == 0; }
    std::int64_t count() const { return (last - first) / step + 1; }
    std::int64_t operator[](std::int64_t index) const { return first + index * step; }
};

/// One of several jobs that share a list of work: `I/N`, counted from 1.
struct Shard {
    std::int64_t number = 1;
    std::int64_t of = 1;

    /// Throws InputError.
    static Shard parse(std::string_view text);

    /// Deals the items out in turn.
    bool takes(std::int64_t index) const { return index % of == number - 1; }
    // Or as one run of neighbours, from `begin` up to but without `end`.
    std::int64_t begin(std::int64_t count) const { return count * (number - 1) / of; }
    std::int64_t end(std::int64_t count) const { return count * number / of; }
};

}  // namespace retick
