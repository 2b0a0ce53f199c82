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
    void add(const Subject& subject, double tick_s);
    /// `first_tick`, `last_tick`, `ticks`, `longest_tick_us` since each sample before, and `probes` by name. `golden`
    /// is null, for `add_changes` to fill with the golden's own `ticks` and `probes`.
    Json to_json() const;

private:
    std::int64_t first_tick_;
    std::int64_t last_tick_;
    std::vector<NamedProbe> named_;
    std::int64_t stride_;
    double longest_s_ = 0;
    std::vector<std::int64_t> ticks_;
    std::vector<double> longest_us_;
    std::vector<std::vector<Decimal>> probes_;
};

}  // namespace retick
