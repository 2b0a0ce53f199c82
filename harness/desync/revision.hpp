#pragma once

#include <string>

#include "harness/io/files.hpp"

namespace retick {

/// Builds the retick of a revision of the git repository around the current folder, unless it was built before, and
/// returns the program's path. The checkout is left as it is. Throws InputError or EnvironmentError.
Path build_revision(const std::string& revision);

}  // namespace retick
