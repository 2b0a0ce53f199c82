#pragma once

#include <optional>
#include <span>
#include <string>

#include "harness/desync/modes.hpp"
#include "harness/desync/report.hpp"

namespace retick {

struct SynctestOptions {
    /// Words for the command line of each mode's process, such as its `--fault`.
    std::string peer_options;
    /// Those among them.
    std::span<const Fault> faults;
    double patience_s = default_patience_s;
};

struct ModeResult {
    const Mode* mode = nullptr;
    std::optional<Desync> desync;
    /// `crash` or `timeout`, and the message, when the mode's process was lost.
    std::optional<std::pair<std::string, std::string>> loss;

    bool passed() const { return !desync && !loss; }
    /// `desync`, `crash` or `timeout`.
    std::string cause() const { return loss ? loss->first : "desync"; }
    std::string headline() const { return desync ? headline_of(*desync) : loss.value().second; }
    Details details() const;
};

/// Runs the reference's scenario in a mode, in a new process of this program, and compares every turn.
ModeResult test_mode(Reference& plain, const Mode& mode, const SynctestOptions& options);

}  // namespace retick
