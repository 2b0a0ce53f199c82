#pragma once

#include <deque>
#include <functional>
#include <utility>

#include "harness/io/child.hpp"

namespace retick {

/// Runs child processes in the order in which they were added, a few at a time. All callbacks are on the caller's
/// thread.
class JobPool {
public:
    using Start = std::function<Child()>;
    using End = std::function<void(ChildResult)>;

    /// `meanwhile` is called many times a second while it waits.
    explicit JobPool(int jobs, std::function<void()> meanwhile = {}) : jobs_(jobs), meanwhile_(std::move(meanwhile)) {}

    void add(Start start, End end) { waiting_.emplace_back(std::move(start), std::move(end)); }
    /// Returns when all have ended. An exception from a callback ends those that are running.
    void run();

private:
    int jobs_;
    std::function<void()> meanwhile_;
    std::deque<std::pair<Start, End>> waiting_;
};

}  // namespace retick
