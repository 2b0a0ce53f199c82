#pragma once

#include <string_view>
#include <vector>

#include "sim/space/materials.hpp"

namespace retick {

/// Reads a data table whose keys name materials, and returns the checked entry of each material id, or `none`.
/// A material starts from the entry of the one that it is `like`. Throws InputError for a key that names no material.
std::vector<Value> entries_by_material(Setup& setup, std::string_view table, const std::vector<Parameter>& parameters);

}  // namespace retick
