#pragma once

#include <functional>

#include "harness/subject/factory.hpp"
#include "harness/triage/finding.hpp"

namespace retick {

/// Is told how far the examination of a report has come, since it may not live to return.
struct ExaminationWatch {
    /// With all that the file says of itself, before anything is simulated.
    std::function<void(const Finding&)> on_read;
    /// Before each turn, by the tick and an index into the replay's rules.
    std::function<void(std::int64_t tick, std::size_t turn)> before_turn;
};

/// Reads a report, verifies it, checks its expectations, and runs the tick that it never finished. Whatever the file
/// holds it returns, unless the subject takes this process with it, or the machine fails.
Finding examine(const Path& path, const SubjectFactory& factory, const ExaminationWatch& watch);

}  // namespace retick
