#include "sim/systems/bodies/shape.hpp"

#include <algorithm>
#include <cstdlib>

#include "sim/space/flood_fill.hpp"

namespace retick::bodies {
namespace {

/// Each moment of inertia is raised by the sum of all three over this, so that a thin rod's can be inverted.
constexpr std::int64_t inertia_spread_max = 1 << 15;

void link_cells(Shape& shape) {
    const std::size_t count = shape.cells.size();
    shape.neighbours.assign(count, {Shape::none, Shape::none, Shape::none, Shape::none, Shape::none, Shape::none});
    shape.thickness.assign(count, {1, 1, 1});
    for (int axis = 0; axis < 3; ++axis) {
        const auto along = int3_parts[axis];
        Int3 step;
        step.*along = 1;
        // The cells are sorted, so the search for each one's neighbour goes on from the last.
        for (std::size_t cell = 0, next = 0; cell < count; ++cell) {
            const Int3 wanted = shape.cells[cell].at() + step;
            next = std::max(next, cell + 1);
            while (next < count && shape.cells[next].at() < wanted) ++next;
            if (next == count || shape.cells[next].at() != wanted) continue;
            shape.neighbours[cell][2 * axis + 1] = static_cast<std::int32_t>(next);
            shape.neighbours[next][2 * axis] = static_cast<std::int32_t>(cell);
            shape.thickness[next].*along = shape.thickness[cell].*along + 1;
        }
        for (std::size_t cell = count; cell-- > 0;) {
            const std::int32_t next = shape.neighbours[cell][2 * axis + 1];
            if (next != Shape::none) shape.thickness[cell].*along = shape.thickness[next].*along;
        }
    }
}

void weigh(Shape& shape, const Rules& rules) {
    Real total;
    Int128 pull = 0;
    std::array<Int128, 3> moment{};
    shape.least_strength = huge;
    for (const Cell& cell : shape.cells) {
        const Substance& substance = rules[cell.material()];
        total += substance.density;
        pull += wide_product(substance.density, substance.gravity_scale);
        const Vector place = Vector::centre_of(cell.at()) * shape.side;
        for (int axis = 0; axis < 3; ++axis) moment[axis] += wide_product(substance.density, place[axis]);
        shape.least_strength = std::min(shape.least_strength, substance.strength);
        shape.bounds = shape.bounds.joined({cell.at(), cell.at()});
    }
    const auto mean = [&](Int128 sum) { return capped(divide_rounded<Int128>(sum, total.raw)); };
    shape.mass = total * (shape.side * shape.side * shape.side);
    shape.gravity_scale = mean(pull);
    shape.centre = {mean(moment[0]), mean(moment[1]), mean(moment[2])};

    std::array<std::array<Int128, 3>, 3> spread{};
    Int128 furthest = 0;
    for (std::size_t cell = 0; cell < shape.cells.size(); ++cell) {
        const Real density = rules[shape.cells[cell].material()].density;
        const Vector arm = shape.arm(cell);
        shape.shares.push_back(density / total);
        const Vector corner = abs(arm) + Vector::all(shape.side / 2);
        furthest = std::max(furthest, wide_dot(corner, corner));
        for (int row = 0; row < 3; ++row) {
            for (int column = 0; column < 3; ++column)
                spread[row][column] += wide_product(density, arm[row] * arm[column]);
        }
    }
    shape.radius = wide_sqrt(furthest);
    const Real trace = mean(spread[0][0] + spread[1][1] + spread[2][2]);
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column) shape.inertia[row][column] = -mean(spread[row][column]);
        shape.inertia[row][row] += trace + shape.side * shape.side / 6 + trace * 2 / inertia_spread_max;
    }
    shape.inverse_inertia = inverted(shape.inertia);
}

void factor_inertia(Shape& shape) {
    const Matrix& inertia = shape.inertia;
    const Real xx = sqrt(inertia[0].x);
    const Real yx = inertia[1].x / xx;
    const Real zx = inertia[2].x / xx;
    const Real yy = sqrt(inertia[1].y - yx * yx);
    const Real zy = (inertia[2].y - zx * yx) / yy;
    const Real zz = sqrt(inertia[2].z - zx * zx - zy * zy);
    shape.inertia_root = {{{{xx, yx, zx}, {zero, yy, zy}, {zero, zero, zz}}}};
    Matrix& inverse = shape.inverse_root;
    inverse[0] = Vector::along(0) / xx;
    inverse[1] = (Vector::along(1) - inverse[0] * yx) / yy;
    inverse[2] = (Vector::along(2) - inverse[0] * zx - inverse[1] * zy) / zz;
}

void find_boxes(Shape& shape, const Rules& rules) {
    const auto is_solid = [&](const Cell& cell) { return rules[cell.material()].solid; };
    const bool has_solid = std::ranges::any_of(shape.cells, is_solid);
    for (const Cell& cell : shape.cells) {
        if (has_solid && !is_solid(cell)) continue;
        CollisionBox* last = shape.boxes.empty() ? nullptr : &shape.boxes.back();
        if (last != nullptr && last->material == cell.material() && last->cells.high + Int3{0, 0, 1} == cell.at()) {
            last->cells.high = cell.at();
        } else {
            shape.boxes.push_back({{cell.at(), cell.at()}, cell.material()});
        }
    }
    space::merge_boxes(shape.boxes, shape.side, shape.centre);
    std::ranges::stable_sort(shape.boxes, {}, [](const CollisionBox& box) { return -box.cells.volume(); });
}

void find_tips(Shape& shape, const Rules& rules) {
    // Less than this, such as the grass on a clod, gives way.
    constexpr Real crown_share = one / 16;
    const auto is_solid = [&](const Cell& cell) { return rules[cell.material()].solid; };
    Real foliage;
    std::vector<Cell> ends;
    for (std::size_t cell = 0; cell < shape.cells.size(); ++cell) {
        if (!is_solid(shape.cells[cell])) foliage += shape.shares[cell];
    }
    if (foliage < crown_share || !rules[shape.boxes.front().material].solid) return;
    // Only the top and the bottom of each column can be outermost.
    const auto is_in_column = [&](std::size_t cell, std::size_t other) {
        return other < shape.cells.size() && shape.cells[cell].place[0] == shape.cells[other].place[0] &&
               shape.cells[cell].place[1] == shape.cells[other].place[1];
    };
    for (std::size_t cell = 0; cell < shape.cells.size(); ++cell) {
        if (!is_in_column(cell, cell - 1) || !is_in_column(cell, cell + 1)) ends.push_back(shape.cells[cell]);
    }
    Box::of_size({1, 1, 1}).grown(2).for_each([&](Int3 way) {
        if (std::max({std::abs(way.x), std::abs(way.y), std::abs(way.z)}) < 2) return;
        const Cell& tip = *std::ranges::max_element(ends, {}, [&](const Cell& cell) {
            return cell.place[0] * way.x + cell.place[1] * way.y + cell.place[2] * way.z;
        });
        const Vector arm = Vector::centre_of(tip.at()) * shape.side - shape.centre;
        if (!is_solid(tip) && std::ranges::find(shape.tips, arm) == shape.tips.end()) shape.tips.push_back(arm);
    });
}

}  // namespace

Shape::Shape(std::span<const Cell> sorted_cells, int cell_grade, const Rules& rules)
    : cells(sorted_cells.begin(), sorted_cells.end()),
      grade(cell_grade),
      side(Real::ratio(cell_grade, world_grade)),
      per_side(one / side) {
    RETICK_ASSERT(!cells.empty(), "a body has no cells");
    link_cells(*this);
    weigh(*this, rules);
    factor_inertia(*this);
    find_boxes(*this, rules);
    find_tips(*this, rules);
    middle = Vector::middle_of(bounds) * side - centre;
    half = Vector::of(bounds.size()) * side / 2;
}

Shape::Shape(const space::Occupant& occupant, const Rules& rules)
    : mass(std::max(rules.mass(occupant.mass_g), Real{1})) {
    if (const space::VoxelShape* voxels = occupant.shape.get()) {
        bounds = voxels->cells;
        side = Real::of(voxels->cell_side);
        per_side = one / side;
        centre = Vector::middle_of(bounds) * side;
        half = Vector::of(bounds.size()) * side / 2;
        bounds.for_each([&](Int3 at) {
            const terrain::Voxel voxel = voxels->at(at);
            if (rules[voxel.material].solid) cells.push_back(Cell::of(at, voxel));
        });
        find_boxes(*this, rules);
    } else {
        half = Vector::of(occupant.bounds.size()) / 2;
        boxes.push_back({.material = occupant.material, .half = half});
    }
    radius = length(half);
}

std::int32_t Shape::find(Int3 at) const {
    if (!bounds.contains(at)) return none;
    const auto found = std::ranges::partition_point(cells, [&](const Cell& cell) { return cell.at() < at; });
    return found != cells.end() && found->at() == at ? static_cast<std::int32_t>(found - cells.begin()) : none;
}

std::vector<std::int32_t> Shape::cells_in(const Box& box) const {
    std::vector<std::int32_t> found;
    auto cell = std::ranges::partition_point(cells, [&](const Cell& each) { return each.at() < box.low; });
    for (; cell != cells.end() && cell->at() <= box.high; ++cell) {
        if (box.contains(cell->at())) found.push_back(static_cast<std::int32_t>(cell - cells.begin()));
    }
    return found;
}

std::int32_t Shape::nearest_cell(const Vector& point) const {
    const auto distance = [&](std::size_t cell) {
        const Vector offset = arm(cell) - point;
        return wide_dot(offset, offset);
    };
    std::size_t nearest = 0;
    for (std::size_t cell = 1; cell < cells.size(); ++cell) {
        if (distance(cell) < distance(nearest)) nearest = cell;
    }
    return static_cast<std::int32_t>(nearest);
}

std::vector<std::vector<std::int32_t>> connected_parts(const Shape& shape, std::span<const std::uint8_t> removed) {
    std::vector<std::uint8_t> seen(removed.begin(), removed.end());
    std::vector<std::vector<std::int32_t>> parts;
    for (std::size_t first = 0; first < seen.size(); ++first) {
        if (seen[first] != 0) continue;
        seen[first] = 1;
        std::vector<std::int32_t> part{static_cast<std::int32_t>(first)};
        space::flood_fill(part, [&](std::int32_t cell) {
            for (const std::int32_t neighbour : shape.neighbours[cell]) {
                if (neighbour == Shape::none || seen[neighbour] != 0) continue;
                seen[neighbour] = 1;
                part.push_back(neighbour);
            }
            return true;
        });
        std::ranges::stable_sort(part);
        parts.push_back(std::move(part));
    }
    return parts;
}

}  // namespace retick::bodies
