#pragma once

#include <span>

#include "harness/import/mesh.hpp"

namespace retick::mesh {

/// An affine transform, by where it takes the three axes and the origin.
struct Affine {
    std::array<Position, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    Position origin{};

    /// From a 4×4 matrix, column by column.
    static Affine of_matrix(std::span<const double> numbers);
    /// Scales, then turns by a quaternion (x, y, z, w) of any length, then moves.
    static Affine of_parts(std::span<const double> translation, std::span<const double> rotation,
                           std::span<const double> scale);

    Position direction(const Position& vector) const;
    Position point(const Position& position) const;
    /// Whether it mirrors, which turns faces inside out.
    bool is_mirror() const;

    /// `inner` first, and then this.
    Affine operator*(const Affine& inner) const;
};

}  // namespace retick::mesh
