#pragma once

#include <span>
#include <vector>

#include "harness/io/console.hpp"
#include "harness/subject/factory.hpp"
#include "harness/triage/finding.hpp"

// Each report is run in a forked copy of this process, which must therefore have simulated and rendered nothing.

namespace retick {

struct TriageOptions {
    int jobs = 1;
    /// A tick that takes longer is a hang.
    double timeout_s = 0;
};

/// Every file at or under these paths, each once and in order, but for `left_out` and the picture that the bug key puts
/// beside its replay. A folder that cannot be read stands for itself. Throws InputError for a path that does not exist.
std::vector<Path> files_of_inbox(std::span<const Path> paths, const Path& left_out);

/// One finding for each file, in their order.
std::vector<Finding> triage(std::span<const Path> files, const SubjectFactory& factory, const TriageOptions& options,
                            const Console& console);

/// Gives each group the picture of a note of its shortest report, or else a frame of it, where either can be had.
void add_stills(std::span<FaultGroup> groups, const SubjectFactory& factory, const TriageOptions& options,
                const Console& console);

/// That of the last note that has one; empty if none has.
Bytes picture_in(const Finding& finding);

}  // namespace retick
