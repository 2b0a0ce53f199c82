#pragma once

#include <cstdint>

#include "sim/engine/math/rounding.hpp"

/// Arithmetic modulo 2^64 - 59, the largest prime of 64 bits. Arguments are already reduced.
namespace retick::modular {

inline constexpr std::uint64_t gap = 59;
inline constexpr std::uint64_t prime = 0 - gap;

constexpr std::uint64_t reduce(std::uint64_t value) {
    return value >= prime ? value - prime : value;
}

constexpr std::uint64_t subtract(std::uint64_t a, std::uint64_t b) {
    // No branch: on digests it would be mispredicted half the time.
    return a - b - (gap & (0 - static_cast<std::uint64_t>(a < b)));
}

constexpr std::uint64_t add(std::uint64_t a, std::uint64_t b) {
    return subtract(a, prime - b);
}

constexpr std::uint64_t multiply(std::uint64_t a, std::uint64_t b) {
    // 2^64 is `gap` modulo the prime, so the high half folds into the low one.
    UInt128 product = UInt128{a} * b;
    product = (product >> 64) * gap + static_cast<std::uint64_t>(product);
    return add(reduce(static_cast<std::uint64_t>(product)), static_cast<std::uint64_t>(product >> 64) * gap);
}

/// a / b, by Fermat's little theorem; 0 when `b` is 0.
constexpr std::uint64_t divide(std::uint64_t a, std::uint64_t b) {
    for (std::uint64_t power = prime - 2; power != 0; power /= 2) {
        if (power % 2 == 1) a = multiply(a, b);
        b = multiply(b, b);
    }
    return a;
}

}  // namespace retick::modular
