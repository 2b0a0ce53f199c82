#pragma once

#include <cstdint>
#include <vector>

#include "harness/scenario/load.hpp"

namespace retick {

/// What a command was asked to run. It never changes, so any number of sessions may share it.
class Source {
public:
    /// `scenario` is resolved.
    Source(Scenario scenario, const SystemList& systems);
    /// Throws InputError.
    static Source open(const Path& path, const SystemList& systems, const Overrides& overrides = {});

    const Scenario& scenario() const { return scenario_; }
    const SystemList& systems() const { return *systems_; }
    std::int64_t first_tick() const { return 0; }
    std::int64_t last_tick() const { return scenario_.ticks; }
    /// Throws InputError for a tick that it does not have.
    void require_tick(std::int64_t tick) const;
    std::vector<Input> inputs_at(std::int64_t tick) const;

private:
    Scenario scenario_;
    const SystemList* systems_;
};

}  // namespace retick
