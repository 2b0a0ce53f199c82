#include "harness/import/affine.hpp"

#include "harness/import/vectors.hpp"

namespace retick::mesh {

Affine Affine::of_matrix(std::span<const double> numbers) {
    const auto column = [&](std::size_t index) {
        return Position{numbers[4 * index], numbers[4 * index + 1], numbers[4 * index + 2]};
    };
    return {{column(0), column(1), column(2)}, column(3)};
}

Affine Affine::of_parts(std::span<const double> translation, std::span<const double> rotation,
                        std::span<const double> scale) {
    const double x = rotation[0];
    const double y = rotation[1];
    const double z = rotation[2];
    const double w = rotation[3];
    const double norm = x * x + y * y + z * z + w * w;
    const double k = norm > 0 ? 2 / norm : 0;
    Affine result{{{{1 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)},
                    {k * (x * y - z * w), 1 - k * (x * x + z * z), k * (y * z + x * w)},
                    {k * (x * z + y * w), k * (y * z - x * w), 1 - k * (x * x + y * y)}}},
                  {translation[0], translation[1], translation[2]}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for (double& part : result.axes[axis]) part *= scale[axis];
    }
    return result;
}

Position Affine::direction(const Position& vector) const {
    Position result{};
    for (std::size_t row = 0; row < 3; ++row) result[row] = dot(vector, {axes[0][row], axes[1][row], axes[2][row]});
    return result;
}

Position Affine::point(const Position& position) const {
    const Position turned = direction(position);
    return {turned[0] + origin[0], turned[1] + origin[1], turned[2] + origin[2]};
}

bool Affine::is_mirror() const {
    return dot(cross(axes[0], axes[1]), axes[2]) < 0;
}

Affine Affine::operator*(const Affine& inner) const {
    return {{direction(inner.axes[0]), direction(inner.axes[1]), direction(inner.axes[2])}, point(inner.origin)};
}

}  // namespace retick::mesh
