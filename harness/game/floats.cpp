#include "harness/game/floats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <charconv>

#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// Within one, floats round to nearest and keep their denormals. The game's own flags come back untouched.
class UsualFloats {
public:
    UsualFloats() {
        std::fegetenv(&theirs_);
        std::fesetenv(FE_DFL_ENV);
    }
    UsualFloats(const UsualFloats&) = delete;
    UsualFloats& operator=(const UsualFloats&) = delete;
    ~UsualFloats() { std::fesetenv(&theirs_); }

private:
    std::fenv_t theirs_{};
};

std::uint64_t sign_bit(int bytes) {
    return std::uint64_t{1} << (8 * bytes - 1);
}

std::uint64_t infinity_bits(int bytes) {
    return bytes == 4 ? 0x7f800000 : 0x7ff0000000000000;
}

std::uint64_t quiet_nan_bits(int bytes) {
    return bytes == 4 ? 0x7fc00000 : 0x7ff8000000000000;
}

std::uint64_t magnitude_of(FloatBits number) {
    return number.bits & (sign_bit(number.bytes) - 1);
}

template <class Number, class... Base>
bool read_whole(std::string_view text, Number& number, Base... base) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
    return error == std::errc() && end == text.data() + text.size();
}

std::optional<FloatBits> parse_float(std::string_view text, int bytes) {
    constexpr std::string_view nan_opening = "nan(0x";
    if (text == "nan") return FloatBits{quiet_nan_bits(bytes), bytes};
    if (text.starts_with(nan_opening) && text.ends_with(')')) {
        FloatBits number{0, bytes};
        text = text.substr(nan_opening.size(), text.size() - nan_opening.size() - 1);
        const bool fits = read_whole(text, number.bits, 16) && number.bits / 2 < sign_bit(bytes);
        return fits && number.is_nan() ? std::optional(number) : std::nullopt;
    }
    const UsualFloats usual;
    float narrow = 0;
    double wide = 0;
    if (!(bytes == 4 ? read_whole(text, narrow) : read_whole(text, wide))) return std::nullopt;
    const FloatBits number{bytes == 4 ? std::bit_cast<std::uint32_t>(narrow) : std::bit_cast<std::uint64_t>(wide),
                           bytes};
    return number.is_nan() ? std::nullopt : std::optional(number);
}

/// 0 to nearest, 1 downward, 2 upward, 3 toward zero; plus 4 if denormals are flushed.
unsigned float_mode_number() {
#if defined(__x86_64__)
    // Games set this register directly, and `fegetround` reads the x87's.
    constexpr unsigned flush_bits = 0x8040;
    const unsigned control = __builtin_ia32_stmxcsr();
    return (control >> 13 & 3) | ((control & flush_bits) != 0 ? 4 : 0);
#else
    constexpr std::array roundings{FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    const volatile float denormal = 1e-40F;
    const auto rounding = static_cast<unsigned>(std::ranges::find(roundings, std::fegetround()) - roundings.begin());
    return rounding % 4 | (denormal + denormal == 0 ? 4 : 0);
#endif
}

}  // namespace

FloatBits FloatBits::of(double number, int bytes) {
    if (bytes == 8) return {std::bit_cast<std::uint64_t>(number), bytes};
    const UsualFloats usual;
    // Volatile, so that the conversion stays within the guard.
    const volatile double wide = number;
    const volatile auto narrow = static_cast<float>(wide);
    return {std::bit_cast<std::uint32_t>(float{narrow}), bytes};
}

FloatBits FloatBits::of(const Value& value, int bytes) {
    const std::string text = value.type() == Value::Type::text ? value.text() : value.number().to_string();
    const std::optional<FloatBits> number = parse_float(text, bytes);
    if (!number) value.refuse(fmt::format("{} is no float of {} bytes", excerpt(value.to_string()), bytes));
    return *number;
}

bool FloatBits::is_nan() const {
    return magnitude_of(*this) > infinity_bits(bytes);
}

bool FloatBits::is_finite() const {
    return magnitude_of(*this) < infinity_bits(bytes);
}

double FloatBits::to_double() const {
    if (bytes == 8) return std::bit_cast<double>(bits);
    const UsualFloats usual;
    const volatile auto narrow = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    const volatile double wide = narrow;
    return wide;
}

std::string FloatBits::to_string() const {
    if (is_nan()) return bits == quiet_nan_bits(bytes) ? "nan" : fmt::format("nan({:#x})", bits);
    const UsualFloats usual;
    std::array<char, 32> text{};
    char* const first = text.data();
    char* const last = first + text.size();
    return {first, bytes == 4 ? std::to_chars(first, last, std::bit_cast<float>(static_cast<std::uint32_t>(bits))).ptr
                              : std::to_chars(first, last, std::bit_cast<double>(bits)).ptr};
}

std::optional<Decimal> FloatBits::to_decimal() const {
    return is_finite() ? Decimal::parse(to_string()) : std::nullopt;
}

Value FloatBits::to_value() const {
    // Whole numbers beyond 64 bits are no TOML.
    const Decimal limit = 1'000'000'000'000'000;
    const std::optional<Decimal> number = to_decimal();
    const bool is_exact = number && *number<limit&& * number> - limit && of(Value(*number), bytes).bits == bits;
    return is_exact ? Value(*number) : Value(to_string());
}

std::optional<std::uint64_t> ulps_between(FloatBits a, FloatBits b) {
    if (a.is_nan() || b.is_nan()) return std::nullopt;
    const std::uint64_t first = magnitude_of(a);
    const std::uint64_t second = magnitude_of(b);
    if (((a.bits ^ b.bits) & sign_bit(a.bytes)) != 0) return first + second;
    return std::max(first, second) - std::min(first, second);
}

std::string gap_between(FloatBits a, FloatBits b) {
    const std::optional<std::uint64_t> ulps = ulps_between(a, b);
    if (!ulps) return a.is_nan() && b.is_nan() ? "both are NaNs, of other bits" : "one is a NaN";
    if (*ulps == 0) return "only the sign of zero differs";
    return fmt::format("{} {} apart", *ulps, *ulps == 1 ? "ulp" : "ulps");
}

std::string_view float_mode() {
    constexpr std::array<std::string_view, 8> modes{
        "rounds to nearest and keeps denormals",   "rounds downward and keeps denormals",
        "rounds upward and keeps denormals",       "rounds toward zero and keeps denormals",
        "rounds to nearest and flushes denormals", "rounds downward and flushes denormals",
        "rounds upward and flushes denormals",     "rounds toward zero and flushes denormals"};
    return modes.at(float_mode_number());
}

std::optional<std::string> float_mode_note(std::string_view ours, std::string_view theirs, std::string_view our_name,
                                           std::string_view their_name) {
    if (ours.empty() || theirs.empty() || ours == theirs) return std::nullopt;
    const auto rounding = [](std::string_view mode) { return mode.substr(0, mode.find(" and ")); };
    const std::string_view what = rounding(ours) != rounding(theirs) ? "rounding mode" : "flushing of denormals";
    return fmt::format("the {} differs: {} {}, and {} {}", what, our_name, ours, their_name, theirs);
}

}  // namespace retick
