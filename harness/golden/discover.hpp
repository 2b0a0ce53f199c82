#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/golden/check.hpp"

namespace retick {

/// The scenarios among some files and folders, in order of name. Folders are searched to any depth, but for those
/// named `data`. Throws InputError for a missing path, for two scenarios of one name, and when there are none.
std::vector<CheckItem> find_scenarios(std::span<const Path> paths);

/// The names of the goldens in a folder that none of these scenarios has.
std::vector<std::string> orphan_goldens(const Path& golden, std::span<const CheckItem> items);

}  // namespace retick
