#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/engine/data/value.hpp"

// An outside game's floats, which are kept and compared as bits. No result here depends on the rounding or flushing
// that the game has set.

namespace retick {

/// An IEEE 754 number of 4 or 8 bytes.
struct FloatBits {
    std::uint64_t bits = 0;
    int bytes = 8;

    /// The nearest one.
    static FloatBits of(double number, int bytes = 8);
    /// Reads a number, or text as `to_string` writes it. Throws InputError.
    static FloatBits of(const Value& value, int bytes = 8);

    bool is_nan() const;
    bool is_finite() const;
    double to_double() const;
    /// The shortest text that gives the same bits: `0.1`, `-0`, `inf`, `nan`, and for any other NaN `nan(0xBITS)`.
    std::string to_string() const;
    /// A number where nine places give the same bits, and otherwise that text.
    Value to_value() const;
    /// Rounded to nine places. Nothing for a NaN, an infinity, and 10^19 or more.
    std::optional<Decimal> to_decimal() const;
};

/// How many floats one must step from one to the other. The two zeros are 0 apart. Nothing when either is a NaN.
std::optional<std::uint64_t> ulps_between(FloatBits a, FloatBits b);

/// How two floats of other bits differ: `3 ulps apart`, `only the sign of zero` or `one is a NaN`.
std::string gap_between(FloatBits a, FloatBits b);

/// How this thread rounds and what it does with denormals, such as `rounds to nearest and keeps denormals`.
std::string_view float_mode();

/// A line for a report, when the `float_mode`s of two sides are both known and differ.
std::optional<std::string> float_mode_note(std::string_view ours, std::string_view theirs, std::string_view our_name,
                                           std::string_view their_name);

}  // namespace retick
