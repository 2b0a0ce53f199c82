#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/golden/check.hpp"

namespace retick {

/// The scenarios and replays among some files and folders, in order of name. Folders are searched to any depth, but for
/// `skipped` and those named `data`. Throws InputError for a missing path, for two of one name, and when there are
/// none.
std::vector<CheckItem> find_scenarios(std::span<const Path> paths, const Path& skipped = {});

/// The names of the goldens in a folder that none of these scenarios has.
std::vector<std::string> orphan_goldens(const Path& golden, std::span<const CheckItem> items);

}  // namespace retick
