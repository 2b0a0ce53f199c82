#pragma once

#include "harness/import/mesh.hpp"

namespace retick::mesh {

/// Cuts a polygon of three corners or more, which may be concave, into triangles that face as it does. They are given
/// as indices of its corners. Throws InputError for one that would take too long.
std::vector<std::array<std::size_t, 3>> triangulate(std::span<const Position> corners);

}  // namespace retick::mesh
