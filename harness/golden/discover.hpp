#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "harness/golden/check.hpp"

namespace retick {

/// What one `check` was asked to look at.
struct Suite {
    /// In order of name.
    std::vector<CheckItem> items;
    /// The folders among the paths that were given.
    std::vector<Path> folders;
    /// Where those, and the folders in them, really are.
    std::set<Path> searched;
};

/// Finds the scenarios and replays among some files and folders. Folders are searched to any depth and through links,
/// but for hidden ones, those named `data`, and what a check left in `out`. Throws InputError for a missing path, for a
/// link to nothing, for two of one name, and when there are none.
Suite find_suite(std::span<const Path> paths, const Path& out = {});

/// Whether a search passes over this entry of a folder.
bool is_passed_over(const Path& path);

/// One for each combination of a matrix. A file that cannot be read goes by its own name, and its check reports why.
std::vector<CheckItem> items_of(const Path& path);

}  // namespace retick
