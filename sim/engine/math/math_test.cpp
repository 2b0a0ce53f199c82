#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "sim/engine/math/decimal.hpp"
#include "sim/engine/math/modular.hpp"
#include "sim/engine/math/noise.hpp"

namespace retick {
namespace {

constexpr int trials = 3000;
constexpr double step = 1.0 / Fixed::unit;
constexpr double turn = 2 * std::numbers::pi;

double real(Fixed number) {
    return number.raw * step;
}

Random draw(int trial, int key = 0) {
    return Random(1, "maths").at(trial, key);
}

Fixed within(int limit, int trial, int key = 0) {
    return draw(trial, key).between(Fixed::whole(-limit), Fixed::whole(limit));
}

TEST(Rounding, GoesToNearestWithHalvesAwayFromZero) {
    for (int value = -40; value <= 40; ++value) {
        EXPECT_EQ(shift_rounded(value, 3), std::lround(value / 8.0));
        EXPECT_EQ(multiply_shift(value, std::int64_t{1} << 59, 62), std::lround(value / 8.0));
        for (const int divisor : {-6, -5, -1, 1, 2, 7}) {
            EXPECT_EQ(divide_rounded(value, divisor), std::lround(1.0 * value / divisor));
            EXPECT_EQ(multiply_divide(value, std::int64_t{1} << 60, divisor * (std::int64_t{1} << 60)),
                      divide_rounded(value, divisor));
        }
    }
}

TEST(Fixed, RoundsAsExactArithmeticDoesAndMirrors) {
    for (int trial = 0; trial < trials; ++trial) {
        const Fixed a = within(100, trial);
        const Fixed b = abs(within(100, trial, 1)) + Fixed::whole(1);
        ASSERT_EQ((a * b).raw, std::lround(real(a) * b.raw));
        ASSERT_EQ((a / b).raw, std::lround(a.raw / real(b)));
        ASSERT_EQ(-a * b, -(a * b));
        ASSERT_EQ(a / -b, -(a / b));
        ASSERT_EQ(a.floor(), std::floor(real(a)));
        ASSERT_NEAR(real(lerp(a, b, Fixed::ratio(1, 4))), 0.75 * real(a) + 0.25 * real(b), step / 2);
    }
}

TEST(Functions, RootsAreExact) {
    EXPECT_EQ(integer_sqrt(std::numeric_limits<std::uint64_t>::max()), 0xffffffff);
    EXPECT_EQ(sqrt(Fixed::ratio(9, 4)), Fixed::ratio(3, 2));
    EXPECT_EQ(sqrt(Fixed::whole(-1)), Fixed{});
    for (int trial = 0; trial < trials; ++trial) {
        const std::uint64_t root = draw(trial).bits() >> (32 + trial % 32) | 1;
        ASSERT_EQ(integer_sqrt(root * root), root);
        ASSERT_EQ(integer_sqrt(root * root - 1), root - 1);
    }
}

TEST(Functions, AreWithinOneStepOfDoublePrecision) {
    for (int trial = 0; trial < trials; ++trial) {
        const Fixed x = within(10, trial);
        const Fixed y = within(10, trial, 1);
        const auto fine = static_cast<std::uint32_t>(draw(trial).bits());
        ASSERT_NEAR(real(sin(x)), std::sin(real(x) * turn), step);
        ASSERT_NEAR(real(cos(x)), std::cos(real(x) * turn), step);
        ASSERT_NEAR(real(exp(x)), std::exp(real(x)), step);
        ASSERT_NEAR(real(atan2(y.raw, x.raw)), std::atan2(y.raw, x.raw) / turn, step);
        ASSERT_NEAR(fine_sin(fine), std::sin(fine * 0x1p-32 * turn) * 0x1p30, 1);
        ASSERT_NEAR(static_cast<double>(fine_exp_negative(std::int64_t{fine} * 30)),
                    std::exp(fine * -0x1p-32 * 30) * 0x1p32, 1);
        ASSERT_EQ(sin(-x), -sin(x));
        ASSERT_EQ(cos(-x), cos(x));
    }
}

TEST(Functions, HoldAtTheEndsOfTheirRanges) {
    using Wide = std::numeric_limits<std::int64_t>;
    using Narrow = std::numeric_limits<std::int32_t>;
    EXPECT_EQ(atan2(0, 0), Fixed{});
    EXPECT_EQ(atan2(Wide::min(), Wide::min()), Fixed::ratio(-3, 8));
    EXPECT_EQ(exp({Narrow::max()}).raw, Narrow::max());
    EXPECT_EQ(exp({Narrow::min()}).raw, 0);
    for (int raw = 681'380; raw < 681'400; ++raw) EXPECT_GE(exp({raw + 1}), exp({raw}));
}

TEST(Vec3, HasKnownProductsAndLengths) {
    const Vec3 a = Vec3::corner_of({2, -3, 6});
    EXPECT_EQ(length(a * 1000), Fixed::whole(7000));
    EXPECT_EQ(dot(a, Vec3::corner_of({1, 2, 3})), Fixed::whole(14));
    EXPECT_EQ(cross(a, Vec3::corner_of({1, 2, 3})), Vec3::corner_of({-21, 0, 7}));
    EXPECT_EQ(with_length(a, Fixed::whole(14)), a * 2);
    EXPECT_EQ(normalised({}), Vec3{});
    EXPECT_EQ(Vec3::centre_of({-1, 0, 5}).cell(), (Int3{-1, 0, 5}));
}

TEST(Modular, AgreesWith128BitArithmetic) {
    using modular::prime;
    std::vector<std::uint64_t> values{0, 1, 58, 59, 60, prime / 2, prime - 60, prime - 2, prime - 1};
    for (int trial = 0; trial < 20; ++trial) values.push_back(modular::reduce(draw(trial).bits()));
    for (const std::uint64_t a : values) {
        for (const std::uint64_t b : values) {
            ASSERT_EQ(modular::add(a, b), static_cast<std::uint64_t>((UInt128{a} + b) % prime));
            ASSERT_EQ(modular::subtract(a, b), static_cast<std::uint64_t>((UInt128{a} + prime - b) % prime));
            ASSERT_EQ(modular::multiply(a, b), static_cast<std::uint64_t>(UInt128{a} * b % prime));
            ASSERT_EQ(modular::divide(modular::multiply(a, b), b), b == 0 ? 0 : a);
        }
    }
}

TEST(Random, MatchesPublishedValuesAndIsEven) {
    EXPECT_EQ(mix(0x9e3779b97f4a7c15), 0xe220a8397b1dcdaf);  // SplitMix64's first number from seed 0
    EXPECT_EQ(name_key("foobar"), mix(0x85944171f73967e8));  // a test vector of FNV-1a
    EXPECT_NE(draw(1, 2).bits(), draw(2, 1).bits());
    EXPECT_NE(Random(1, "rain").bits(), Random(1, "fire").bits());
    std::array<int, 6> counts{};
    for (int trial = 0; trial < trials; ++trial) ++counts.at(draw(trial).between(-2, 3) + 2);
    for (const int count : counts) EXPECT_NEAR(count, trials / 6.0, 80);
}

TEST(Decimal, ParsesAndPrintsExactly) {
    const auto again = [](std::string_view text) {
        const std::optional<Decimal> number = Decimal::parse(text);
        return number ? number->to_string() : "none";
    };
    EXPECT_EQ(again("+012.50"), "12.5");
    EXPECT_EQ(again("-2e-6"), "-0.000002");
    EXPECT_EQ(again("1.5E+3"), "1500");
    EXPECT_EQ(again("-0.0000000005"), "-0.000000001");
    EXPECT_EQ(again("-0.00000000049"), "0");
    EXPECT_EQ(again("9007199254740993.000000001"), "9007199254740993.000000001");
    for (const char* bad : {"", "-", ".", "1e", "1.2.3", "--1", "inf", "1e19", "1e99999", "1 "})
        EXPECT_EQ(again(bad), "none") << bad;
}

TEST(Decimal, CalculatesExactly) {
    EXPECT_EQ(Decimal("0.1") + Decimal("0.2"), Decimal("0.3"));
    EXPECT_EQ(Decimal("9.81") / Decimal("0.05"), Decimal("196.2"));
    EXPECT_EQ(Decimal("-1.5") * Decimal("1.5"), Decimal("-2.25"));
    EXPECT_EQ(Decimal("-2.5").scaled(1), -3);
    for (int trial = 0; trial < trials; ++trial)
        ASSERT_EQ(Decimal::of(within(32767, trial)).fixed(), within(32767, trial));
}

TEST(Noise, IsSmoothBalancedAndZeroOnTheLattice) {
    const Random pattern(1, "noise");
    const Fixed nudge = Fixed::ratio(1, 256);
    double sum = 0;
    double squares = 0;
    for (int trial = 0; trial < trials; ++trial) {
        // Every other point lies on the face of a cell, where a seam would show.
        const Fixed x = trial % 2 == 0 ? within(30'000, trial) : Fixed::whole(trial - trials / 2);
        const Vec3 at{x, within(30'000, trial, 1), within(30'000, trial, 2)};
        const Vec3 near = at - Vec3{nudge, nudge, nudge};
        ASSERT_NEAR(real(gradient_noise(pattern, at)), real(gradient_noise(pattern, near)), 0.02);
        ASSERT_NEAR(real(gradient_noise(pattern, at.x, at.y)), real(gradient_noise(pattern, near.x, near.y)), 0.02);
        ASSERT_EQ(gradient_noise(pattern, Vec3::corner_of(at.cell())), Fixed{});
        ASSERT_LE(abs(fractal_noise(pattern, at.x, at.y, {.count = 12})), Fixed::whole(1));
        const double value = real(fractal_noise(pattern, at, {}));
        sum += value;
        squares += value * value;
    }
    EXPECT_NEAR(sum / trials, 0, 0.01);
    EXPECT_GT(std::sqrt(squares / trials), 0.08);
    EXPECT_NE(gradient_noise(pattern, nudge * 99, nudge), gradient_noise(pattern.with(1), nudge * 99, nudge));
}

}  // namespace
}  // namespace retick
