#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/space/box_tree.hpp"
#include "sim/space/collision_boxes.hpp"
#include "sim/space/ground.hpp"
#include "sim/systems/bodies/rules.hpp"

namespace retick::bodies {

using space::CollisionBox;
using space::Ground;
using space::overlap;

/// All that follows from a body's cells. Directions are along the body's own axes.
struct Shape {
    static constexpr std::int32_t none = -1;

    /// The cells are in order of x, y and z, and there is at least one.
    Shape(std::span<const Cell> sorted_cells, int cell_grade, const Rules& rules);
    /// What collides of another system's thing, about the middle of its box: its solid cells, or else its bounds. It
    /// has no inertia, and no boxes if no cell is solid.
    Shape(const space::Occupant& occupant, const Rules& rules);

    /// The index of the cell at a place, or `none`.
    std::int32_t find(Int3 at) const;
    /// From the centre of mass to the middle of a cell, or of a box of them.
    Vector arm(std::size_t cell) const { return Vector::centre_of(cells[cell].at()) * side - centre; }
    /// The place in the grid of a point that is given from the centre of mass.
    Int3 place_of(const Vector& point) const { return ((point + centre) * per_side).cell(); }
    /// The indices of the cells in a box.
    std::vector<std::int32_t> cells_in(const Box& box) const;
    std::int32_t nearest_cell(const Vector& point) const;
    std::int64_t matter() const { return std::ssize(cells) * matter_of(grade); }

    std::vector<Cell> cells;
    /// For each cell, the one before it and the one after it along x, then y, then z.
    std::vector<std::array<std::int32_t, 6>> neighbours;
    /// For each cell, the length of the unbroken row through it along each axis.
    std::vector<Int3> thickness;
    /// Each cell's share of the mass.
    std::vector<Real> shares;
    /// What collides, largest first: the solid cells, or all if none is solid.
    std::vector<CollisionBox> boxes;
    /// If much of its mass is foliage: the arms of the outermost cells of that, in each direction.
    std::vector<Vector> tips;
    Box bounds;
    int grade = world_grade;
    Real side;
    Real per_side;
    Real mass;
    /// The centre of mass, from the grid's origin.
    Vector centre;
    /// The middle of the bounds from the centre of mass, and half their size.
    Vector middle;
    Vector half;
    /// No part is further from the centre of mass.
    Real radius;
    /// Both are for a mass of 1.
    Matrix inertia;
    Matrix inverse_inertia;
    /// With Cholesky's `inertia` = L Lᵀ, these are Lᵀ and L⁻¹.
    Matrix inertia_root;
    Matrix inverse_root;
    Real gravity_scale;
    Real least_strength;
};

/// The sets of cells that are joined by their faces once the `removed` ones are gone, in order of their first cells.
std::vector<std::vector<std::int32_t>> connected_parts(const Shape& shape, std::span<const std::uint8_t> removed);

/// The voxels of the world that a box may overlap.
inline Box voxels_around(const Vector& middle, const Vector& half) {
    return {(middle - half).cell(), (middle + half).cell()};
}

inline Box bounds_of(const Shape& shape, const Vector& position, const Matrix& axes) {
    return voxels_around(position + axes * shape.middle, abs(axes) * shape.half);
}

}  // namespace retick::bodies
