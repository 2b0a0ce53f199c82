#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/desync/player.hpp"
#include "harness/desync/synctest.hpp"

namespace retick {

struct FuzzOptions {
    int threads = 1;
    /// Is asked at the end of a run which of the factory's faults have fired in it.
    std::function<std::vector<std::string>()> fired_faults;
    SynctestOptions synctest;
    double timeout_s = 0;
};

struct FuzzFailure {
    /// `crash`, `timeout`, `ledger`, `invariant` or `desync`.
    std::string cause;
    std::optional<std::int64_t> tick;
    std::string headline;
    Details details;
    /// The name of the synctest mode in which it showed; empty when a plain run shows it.
    std::string mode;
    /// The system after whose turn a desync began.
    std::string system;
    /// See FuzzOptions::fired_faults. Nothing when the run did not live to tell.
    std::optional<std::vector<std::string>> fired_faults;
    /// Whether two plain runs differ, whatever the faults and the backend.
    bool plain_differs = false;
};

struct FuzzRun {
    Tallies tallies;
    std::optional<FuzzFailure> failure;
};

/// The scenario with its own expectations, which random commands would break, replaced by the invariants of its
/// systems: the ledger's error, and each probe whose name ends in `.violations`, must be 0 on every tick.
Scenario with_invariants(const SubjectFactory& factory, Scenario scenario);

/// Plays a scenario with random commands among its own, then plays the same again in a synctest mode. The seed alone
/// decides the commands and the mode. Each part runs in a forked process, and the first records to `replay`, even when
/// it crashes.
FuzzRun fuzz_once(const SubjectFactory& factory, const Scenario& scenario, std::uint64_t seed, const Path& replay,
                  const FuzzOptions& options);

}  // namespace retick
