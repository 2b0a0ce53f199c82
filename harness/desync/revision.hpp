#pragma once

#include "harness/desync/checkout.hpp"

namespace retick {

/// Builds the running program as a commit has it, unless that was done before, and returns the path of the result.
/// A user's program is configured as the CMake build folder that it lies in was. Throws EnvironmentError.
Path build_revision(const Commit& commit);

}  // namespace retick
