#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/schedule/migrations.hpp"
#include "sim/space/materials.hpp"

namespace retick {

/// Reads a data table whose keys name materials, and returns the checked entry of each material id, or `none`.
/// A material starts from the entry of the one that it is `like`. Throws InputError for a key that names no material.
std::vector<Value> entries_by_material(Setup& setup, std::string_view table, const std::vector<Parameter>& parameters);

/// Declares the migration of such a table whose keys, up to a rules version, also served the materials that had them as
/// a word of their name. A replay of those rules gets an entry for each material that was served, filled in from
/// `defaults`. In a scenario, a key that is only such a word is given to those materials, with a warning.
void migrate_entries_by_word(Migrations& add, const std::string& table, int last_version, const Value& defaults);

}  // namespace retick
