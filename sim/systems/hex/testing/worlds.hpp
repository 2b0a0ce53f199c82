#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/systems/hex/fields.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::hex {

/// A Sandbox's config for a plane of that size, with `more` lines. It has three types that never react: `bead` (1 kg),
/// `drop` (1 kg, with cohesion and viscosity) and `kite` (1 kg, in the air).
std::string plane_config(int columns, int rows, std::string_view more = "");

/// The commands of one tick, from 1, that keep a plane of 16 by 12 busy for ever with every type and shape of spell.
std::vector<std::string> busy_commands(std::int64_t tick);

/// In order of id.
std::vector<Object> objects_of(const Sandbox& box);

/// The least distance between two objects of one layer, in cells: of all pairs, over all edges, in floating point.
double least_distance(const std::vector<Object>& all, Int2 size);

}  // namespace retick::hex
