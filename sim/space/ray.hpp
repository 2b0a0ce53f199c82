#pragma once

#include <functional>
#include <optional>

#include "sim/space/aabb.hpp"

namespace retick::space {

/// The straight way from one point to another. Both are in voxels, within ±16,000.
struct Ray {
    /// Where it starts.
    Vec3 from;
    /// Where it ends.
    Vec3 to;
};

/// Where a ray enters a box or a cell.
struct Crossing {
    /// In the ray's units. It is the ray's start if that lies inside.
    Vec3 point;
    /// Out of the face that it enters by: 1 or -1 along one axis. Zero if it starts inside.
    Int3 normal;
};

/// Where a ray first lies in a box; nothing if it misses.
std::optional<Crossing> entry_into(const Aabb& box, const Ray& ray);

/// Calls `visit(cell, crossing)` for each unit cell of `bounds` that a ray passes through, in order, until it returns
/// true, and says whether it did. Each cell shares a face with the last, so nothing slips through a diagonal wall.
bool walk_cells(const Ray& ray, const Box& bounds, const std::function<bool(Int3, const Crossing&)>& visit);

}  // namespace retick::space
