#pragma once

#include <optional>
#include <string>

#include "harness/desync/report.hpp"
#include "harness/subject/factory.hpp"

namespace retick {

struct EvidenceOptions {
    Path folder;
    bool frame = true;
};

/// The files that show a desync.
struct Evidence {
    std::optional<std::string> replay;
    std::optional<std::string> frame;

    void add_to(Details& details) const;
    void add_to(Json& object) const;
};

/// Writes a replay of the tick that differs, and a frame with the place marked, from the states that `ours` had. A
/// diagnosis is worth having without either, so one that cannot be made only adds a note to the desync.
Evidence leave_evidence(const SubjectFactory& factory, const Subject& ours, Desync& desync,
                        const EvidenceOptions& options);

}  // namespace retick
