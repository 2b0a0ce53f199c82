#include "sim/engine/math/rotation.hpp"

#include <cstdint>

namespace retick::precise {

Rotation Rotation::of_degrees(Decimal x, Decimal y, Decimal z) {
    const auto about = [](int direction, Decimal degrees) {
        constexpr std::uint32_t quarter_turn = 1U << 30;
        const auto half_angle = static_cast<std::uint32_t>(degrees.scaled(Real::unit, 720));
        const auto sine = [](std::uint32_t angle) { return Real{std::int64_t{fine_sin(angle)} * 4}; };
        return Rotation{Vector::along(direction, sine(half_angle)), sine(half_angle + quarter_turn)};
    };
    return about(2, z) * about(1, y) * about(0, x);
}

Matrix Rotation::matrix() const {
    const auto& [x, y, z] = axis;
    const Real w = scalar;
    const auto twice = [](Real a, Real b, Real c, Real d) {
        return Real::narrow(2 * (wide_product(a, b) + wide_product(c, d)));
    };
    return {{{{one - twice(y, y, z, z), twice(x, y, -w, z), twice(x, z, w, y)},
              {twice(x, y, w, z), one - twice(x, x, z, z), twice(y, z, -w, x)},
              {twice(x, z, -w, y), twice(y, z, w, x), one - twice(x, x, y, y)}}}};
}

Rotation Rotation::turned(const Vector& angle) const {
    if (angle == Vector{}) return *this;
    // The sine and cosine of half the angle to third order, then Newton's steps back to length 1.
    const Real square = dot(angle, angle);
    Rotation next = Rotation{angle * (one / 2 - square / 48), one - square / 8} * *this;
    for (int step = 0; step < 2; ++step) {
        const Real factor = (one * 3 - dot(next.axis, next.axis) - next.scalar * next.scalar) / 2;
        next = {next.axis * factor, next.scalar * factor};
    }
    return next;
}

}  // namespace retick::precise
