#include "sim/systems/bodies/real.hpp"

#include <bit>

namespace retick::bodies {

Real wide_sqrt(Int128 wide) {
    if (wide <= 0) return zero;
    const auto excess_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(wide >> 64)));
    const int halved = (excess_bits + 1) / 2;
    return {std::int64_t{integer_sqrt(static_cast<std::uint64_t>(wide >> (2 * halved)))} << halved};
}

Vector perpendicular(const Vector& direction) {
    const bool lies_along_y = abs(direction.y) > Real::ratio(3, 4);
    const Vector across =
        lies_along_y ? Vector{zero, direction.z, -direction.y} : Vector{direction.z, zero, -direction.x};
    return across * (one / length(across));
}

Matrix inverted(const Matrix& m) {
    // With the entries scaled to at most 1, the cofactors and the determinant are exact in 128 bits.
    const Real scale = m[0].x + m[1].y + m[2].z;
    const Matrix small{{m[0] / scale, m[1] / scale, m[2] / scale}};
    const auto cofactor = [&](int row, int column) {
        const Vector& a = small[(row + 1) % 3];
        const Vector& b = small[(row + 2) % 3];
        return wide_product(a[(column + 1) % 3], b[(column + 2) % 3]) -
               wide_product(a[(column + 2) % 3], b[(column + 1) % 3]);
    };
    Int128 determinant = 0;
    for (int column = 0; column < 3; ++column) determinant += cofactor(0, column) * small[0][column].raw;
    constexpr int spare_bits = 8;
    const Int128 divisor = std::max<Int128>(determinant >> spare_bits, 1);
    Matrix inverse;
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column) {
            inverse[row][column] = capped(cofactor(row, column) * (Int128{1} << (64 - spare_bits)) / divisor) / scale;
        }
    }
    return inverse;
}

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

}  // namespace retick::bodies
