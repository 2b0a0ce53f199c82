#pragma once

#include <string_view>
#include <vector>

#include "sim/space/materials.hpp"

namespace retick {

/// Reads a data table whose keys name materials, and returns the checked entry of each material id, or `none`.
/// A material with no entry of its own takes that of a word of its name, so `leaves` also serves `leaves_dark` and
/// `birch_leaves`. A word that names a solid never serves a material that is not, nor the other way round.
/// Throws InputError for a key that serves no material.
std::vector<Value> entries_by_material(Setup& setup, std::string_view table, const std::vector<Parameter>& parameters);

}  // namespace retick
