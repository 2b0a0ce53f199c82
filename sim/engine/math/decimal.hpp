#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/engine/math/fixed.hpp"

namespace retick {

/// A number as people write it, exact to nine places. Settings, data and probe readings are decimals; a system
/// turns them into its own fixed point once, at load. Write one as a whole number or as text: `5`, `"9.81"`.
class Decimal {
public:
    /// The billionths in 1.
    static constexpr std::int64_t unit = 1'000'000'000;

    constexpr Decimal() = default;
    /// A whole number, or text that `parse` reads.
    constexpr Decimal(std::int64_t whole) : billionths_(Int128{whole} * unit) {}
    template <std::size_t Size>
    Decimal(const char (&literal)[Size]) : Decimal(from_literal({literal, Size - 1})) {}

    /// From a count of 10^-9.
    static constexpr Decimal from_billionths(Int128 billionths) {
        Decimal number;
        number.billionths_ = billionths;
        return number;
    }
    /// The quotient, rounded to nine places. The denominator is not zero.
    static constexpr Decimal ratio(Int128 numerator, Int128 denominator) {
        return from_billionths(divide_rounded(numerator * unit, denominator));
    }
    /// Rounded to nine places.
    static constexpr Decimal of(Fixed number) { return ratio(number.raw, Fixed::unit); }
    /// Reads `-12.5` or `2e-6`, rounding to nine places. Nothing for other text, or for 10^19 and more.
    static std::optional<Decimal> parse(std::string_view text);

    /// This number as a count of 10^-9.
    constexpr Int128 billionths() const { return billionths_; }
    /// Whether it has no fraction.
    constexpr bool is_whole() const { return billionths_ % unit == 0; }
    /// This number times `numerator` over `denominator`, rounded once. The result fits 64 bits.
    constexpr std::int64_t scaled(std::int64_t numerator, std::int64_t denominator = 1) const {
        return static_cast<std::int64_t>(divide_rounded(billionths_ * numerator, Int128{unit} * denominator));
    }
    /// Rounded to 16.16. It is within ±32,768.
    constexpr Fixed fixed() const { return Fixed::from_raw(scaled(Fixed::unit)); }
    /// The shortest text that parses to this number.
    std::string to_string() const;

    friend constexpr auto operator<=>(Decimal, Decimal) = default;
    friend constexpr Decimal operator-(Decimal a) { return from_billionths(-a.billionths_); }
    friend constexpr Decimal operator+(Decimal a, Decimal b) { return from_billionths(a.billionths_ + b.billionths_); }
    friend constexpr Decimal operator-(Decimal a, Decimal b) { return from_billionths(a.billionths_ - b.billionths_); }
    friend constexpr Decimal operator*(Decimal a, Decimal b) {
        return from_billionths(divide_rounded<Int128>(a.billionths_ * b.billionths_, unit));
    }
    friend constexpr Decimal operator/(Decimal a, Decimal b) { return ratio(a.billionths_, b.billionths_); }

private:
    static Decimal from_literal(std::string_view text);

    Int128 billionths_ = 0;
};

}  // namespace retick
