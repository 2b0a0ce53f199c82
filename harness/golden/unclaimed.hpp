#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/golden/discover.hpp"
#include "harness/golden/golden.hpp"

// Whose a golden is. Several suites may share one folder of goldens, so each golden names its scenario's file.

namespace retick {

/// What a golden in the folder `goldens` says of its scenario. It stays as `old` has it while that still holds.
Owner owner_for(const CheckItem& item, const Path& goldens, const Golden* old);

/// The file that the golden was made from, if that is not the item's and still has the item's name.
std::optional<Path> other_owner(const Golden& golden, const CheckItem& item, const Path& goldens);

/// A result for each golden of this suite whose scenario is gone: a failure, or with `update` an account of its
/// removal. The result's `path` is the golden's folder. Files that were named one by one are no suite.
std::vector<CheckResult> judge_unclaimed_goldens(const Suite& suite, const CheckOptions& options);

}  // namespace retick
