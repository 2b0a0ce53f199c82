#pragma once

#include <array>

#include "sim/engine/math/real_vector.hpp"

namespace retick::precise {

/// Three rows.
struct Matrix {
    /// For x, y and z of a product.
    std::array<Vector, 3> rows;

    /// It leaves a vector as it is.
    static constexpr Matrix identity() { return {{Vector::along(0), Vector::along(1), Vector::along(2)}}; }

    /// A row, from 0 to 2.
    constexpr const Vector& operator[](int row) const { return rows[row]; }
    /// A row, from 0 to 2, for writing.
    constexpr Vector& operator[](int row) { return rows[row]; }
    friend constexpr Vector operator*(const Matrix& m, const Vector& a) {
        return {dot(m[0], a), dot(m[1], a), dot(m[2], a)};
    }
};

/// With rows for columns. That of a rotation is its inverse.
constexpr Matrix transposed(const Matrix& m) {
    return {{{{m[0].x, m[1].x, m[2].x}, {m[0].y, m[1].y, m[2].y}, {m[0].z, m[1].z, m[2].z}}}};
}
/// Each entry without its sign.
constexpr Matrix abs(const Matrix& m) {
    return {{abs(m[0]), abs(m[1]), abs(m[2])}};
}
/// a × bᵀ.
constexpr Matrix times_transposed(const Matrix& a, const Matrix& b) {
    return {{b * a[0], b * a[1], b * a[2]}};
}
/// Of a symmetric matrix whose eigenvalues are positive, and within a factor of 2^16 of each other.
Matrix inverted(const Matrix& m);

}  // namespace retick::precise
