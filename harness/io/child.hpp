#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

namespace retick {

/// How a shell ends when it cannot find the command.
inline constexpr int exit_not_found = 127;

struct ChildResult {
    enum class End : std::uint8_t { finished, crashed, timed_out };

    End end = End::finished;
    /// What the work returned, which must not be empty.
    std::string output;
    /// For a crash: "signal 11 (Segmentation fault)" or "exit status 1".
    std::string cause;
    /// For a crash that was no signal.
    int exit_status = 0;
    /// The last value that the work stored, or -1. It outlives a crash.
    std::int64_t progress = -1;
};

using ChildWork = std::function<std::string(std::atomic<std::int64_t>& progress)>;

/// Runs work in a forked copy of this process, so that its crash or hang is only a result. A timeout of 0 is none.
/// Threads do not survive a fork, so this process must not have used a Renderer or run a simulation on several.
ChildResult run_in_child(const ChildWork& work, double timeout_s);

}  // namespace retick
