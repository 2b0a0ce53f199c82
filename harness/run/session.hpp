#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "harness/run/fault.hpp"
#include "harness/run/source.hpp"
#include "harness/run/timings.hpp"

namespace retick {

struct SessionOptions {
    RunOptions run;
    std::vector<Fault> faults;
    /// Is told what the systems have to say, with the tick.
    std::function<void(std::int64_t tick, const Notice&)> on_notice;
};

/// One run of a source: feeds the simulation its inputs, plants the faults, hashes every tick and keeps the time.
class Session {
public:
    /// The source outlives the session.
    Session(const Source& source, SessionOptions options);

    const Source& source() const { return *source_; }
    Simulation& simulation() { return simulation_; }
    const Timings& timings() const { return timings_; }
    /// Throws InputError for a fault that could never fire.
    void require_faults_to_fit() const;

    /// The tick that `advance` will run: at first, the source's first.
    std::int64_t next_tick() const { return started_ ? simulation_.tick() + 1 : source_->first_tick(); }
    bool finished() const { return next_tick() > source_->last_tick(); }
    /// Runs the next tick and hashes it. `observer` sees each turn after any fault is planted.
    const StateHash& advance(Observer* observer = nullptr);
    /// Goes forward until `tick` has run.
    void seek(std::int64_t tick);

private:
    const Source* source_;
    SessionOptions options_;
    Simulation simulation_;
    Timings timings_;
    bool started_ = false;
};

}  // namespace retick
