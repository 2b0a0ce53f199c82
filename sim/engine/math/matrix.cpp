#include "sim/engine/math/matrix.hpp"

#include <algorithm>

namespace retick::precise {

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

}  // namespace retick::precise
