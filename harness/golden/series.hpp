#pragma once

#include <cstdint>
#include <vector>

#include "harness/io/json.hpp"
#include "harness/run/source.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick {

/// A run's probes and tick times at about a hundred ticks, for the plots of a report.
class Series {
public:
    explicit Series(const Source& source);

    /// Call it after each tick, with the time that the tick took.
    void add(const Simulation& simulation, double tick_s);
    /// `first_tick`, `last_tick`, `ticks`, `longest_tick_us` since each sample before, and `probes` by name.
    Json to_json() const;

private:
    const Source* source_;
    std::int64_t stride_;
    double longest_s_ = 0;
    std::vector<std::int64_t> ticks_;
    std::vector<double> longest_us_;
    std::vector<std::vector<Decimal>> probes_;
};

}  // namespace retick
