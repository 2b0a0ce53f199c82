#pragma once

#include <cstdint>
#include <vector>

#include "harness/io/json.hpp"
#include "harness/subject/subject.hpp"

namespace retick {

/// A run's probes and tick times at about a hundred ticks, for the plots of a report.
class Series {
public:
    explicit Series(const Subject& subject);

    /// Call it after each tick, with the time that the tick took.
    void add(double tick_s);
    /// `first_tick`, `last_tick`, `ticks`, `longest_tick_us` since each sample before, and `probes` by name.
    Json to_json() const;

private:
    const Subject* subject_;
    std::int64_t stride_;
    double longest_s_ = 0;
    std::vector<std::int64_t> ticks_;
    std::vector<double> longest_us_;
    std::vector<std::vector<Decimal>> probes_;
};

}  // namespace retick
