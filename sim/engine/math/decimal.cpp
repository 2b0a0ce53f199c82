#include "sim/engine/math/decimal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "sim/engine/error.hpp"

namespace retick {
namespace {

constexpr int places = 9;
constexpr int whole_digits_max = 19;

bool all_digits(std::string_view text) {
    return std::ranges::all_of(text, [](char letter) { return letter >= '0' && letter <= '9'; });
}

/// Removes a leading sign, and says whether it was a minus.
bool take_sign(std::string_view& text) {
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    return negative;
}

std::optional<int> parse_exponent(std::string_view text) {
    const bool negative = take_sign(text);
    std::int16_t exponent = 0;
    if (!all_digits(text) || std::from_chars(text.begin(), text.end(), exponent).ec != std::errc{}) return std::nullopt;
    return negative ? -exponent : exponent;
}

}  // namespace

std::optional<Decimal> Decimal::parse(std::string_view text) {
    const bool negative = take_sign(text);
    const std::size_t mark = text.find_first_of("eE");
    const std::optional<int> exponent = mark == std::string_view::npos ? 0 : parse_exponent(text.substr(mark + 1));
    text = text.substr(0, mark);
    const std::size_t point = std::min(text.find('.'), text.size());
    std::string digits = std::string(text.substr(0, point)).append(text.substr(std::min(point + 1, text.size())));
    if (!exponent || digits.empty() || !all_digits(digits)) return std::nullopt;

    const std::size_t zeros = digits.find_first_not_of('0');
    if (zeros == std::string::npos) return Decimal();
    digits.erase(0, zeros);
    const auto kept = static_cast<std::int64_t>(point) - static_cast<std::int64_t>(zeros) + *exponent + places;
    if (kept > whole_digits_max + places) return std::nullopt;
    if (kept < 0) return Decimal();

    digits.resize(kept + 1, '0');  // one digit more, to round by
    Int128 tenths = 0;
    for (const char digit : digits) tenths = tenths * 10 + (digit - '0');
    return from_billionths(divide_rounded<Int128>(negative ? -tenths : tenths, 10));
}

Decimal Decimal::from_literal(std::string_view text) {
    const std::optional<Decimal> number = parse(text);
    RETICK_ASSERT(number, fmt::format("\"{}\" is not a decimal", text));
    return *number;
}

std::string Decimal::to_string() const {
    const Int128 magnitude = billionths_ < 0 ? -billionths_ : billionths_;
    std::string text = fmt::format("{}{}.{:09}", billionths_ < 0 ? "-" : "", magnitude / unit, magnitude % unit);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
    return text;
}

}  // namespace retick
