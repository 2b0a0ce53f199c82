#pragma once

#include <cstdint>
#include <string_view>

#include "sim/engine/math/box.hpp"
#include "sim/engine/math/fixed.hpp"

namespace retick {

/// A bijection in which every input bit reaches every output bit (the finaliser of SplitMix64).
constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

/// A name as a number: 64-bit FNV-1a of its bytes, mixed. Stored hashes depend on it.
constexpr std::uint64_t name_key(std::string_view name) {
    std::uint64_t bits = 0xcbf29ce484222325;
    for (const char letter : name) bits = (bits ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    return mix(bits);
}

/// A random number that is a pure function of the keys that led to it. There is no generator to advance, so the
/// order in which threads ask cannot matter. Asking twice gives the same number: derive another with `with`.
class Random {
public:
    /// The start of a chain of keys. A system gets one from `View::random`.
    constexpr Random(std::uint64_t seed, std::string_view purpose) : bits_(mix(mix(seed) + name_key(purpose))) {}

    /// The number for a tick, a row id, an attempt or any other key.
    constexpr Random with(std::int64_t key) const {
        return Random(mix(bits_ + mix(static_cast<std::uint64_t>(key) + 0x9e3779b97f4a7c15)));
    }
    /// The number for a column, or for a cell.
    constexpr Random at(std::int32_t x, std::int32_t y) const {
        return with(std::int64_t{y} * (std::int64_t{1} << 32) + static_cast<std::uint32_t>(x));
    }
    constexpr Random at(Int3 cell) const { return at(cell.x, cell.y).with(cell.z); }

    /// The number itself: any 64 bits, all equally likely.
    constexpr std::uint64_t bits() const { return bits_; }

    /// From 0 to count - 1. `count` is positive.
    template <class Integer>
    constexpr Integer below(Integer count) const {
        return static_cast<Integer>((UInt128{bits_} * static_cast<std::uint64_t>(count)) >> 64);
    }
    /// From `low` to `high`, both included.
    constexpr std::int32_t between(std::int32_t low, std::int32_t high) const {
        return static_cast<std::int32_t>(low + below(std::int64_t{high} - low + 1));
    }
    constexpr Fixed between(Fixed low, Fixed high) const { return {between(low.raw, high.raw)}; }
    /// From 0 to just under 1.
    constexpr Fixed share() const { return {below(Fixed::unit)}; }
    /// True with a probability from 0 to 1.
    constexpr bool chance(Fixed probability) const { return share() < probability; }

private:
    explicit constexpr Random(std::uint64_t bits) : bits_(bits) {}

    std::uint64_t bits_;
};

}  // namespace retick
