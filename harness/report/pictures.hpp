#pragma once

#include <string>

#include "harness/golden/result.hpp"
#include "harness/io/files.hpp"

namespace retick {

/// HTML that compares each frame that differs with its golden. The images are looked for by name in `folder`, as it may
/// have been moved, and one that is not there is said to be missing.
std::string frame_comparisons(const Path& folder, const CheckResult& result);

}  // namespace retick
