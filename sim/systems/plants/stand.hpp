#pragma once

#include <optional>

#include "sim/systems/plants/fields.hpp"
#include "sim/systems/plants/figure.hpp"

// Keeps the trees' rows and `member` in step with the terrain.

namespace retick::plants {

/// The voxel above a column's highest solid one that is no part of a tree; nothing if that is outside the world.
std::optional<Int3> ground_at(const View& view, int x, int y);

/// Whether another tree can stand.
bool has_vacancy(const View& view);

/// Makes a row for a tree and sends its voxels to the terrain. It takes the place of air and of what is not solid, such
/// as grass, and its wood that of other trees' leaves. False, with nothing changed, if it finds no place at all.
/// There must be a vacancy.
bool plant(Tick& tick, const Figure& figure);

/// Notes the voxels that trees have lost, or have got back.
void follow(Tick& tick, const terrain::Edited& edited);

/// The most health that a tree can have: the share of its leaves that it still has.
Fixed leaf_share(const Tree& tree);

}  // namespace retick::plants
