#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/io/json.hpp"
#include "harness/subject/subject.hpp"

namespace retick {

/// A run's probes and tick times for the plots of a report. The run is cut into about a hundred stretches, and each
/// keeps its last, least and greatest value, so that nothing brief is lost.
class Series {
public:
    explicit Series(const Subject& subject);

    /// Call it after each tick, with the time that the tick took.
    void add(const Subject& subject, double tick_s);
    /// `first_tick` and `last_tick`; the `ticks` at which stretches end, with `longest_tick_us` of each and `probes` by
    /// name; and by name the `peaks`, each a `tick` and a `value`, which lie beyond both ends of their stretch.
    /// A run that has not ended has its latest tick last. `golden` is null, for `add_changes` to fill with the
    /// golden's own `ticks` and `probes`.
    Json to_json() const;

private:
    struct Reading {
        std::int64_t tick = 0;
        Decimal value;
    };

    struct Track {
        std::vector<Decimal> ends;
        std::vector<Reading> peaks;
        /// Of the open stretch.
        Reading latest;
        Reading least;
        Reading greatest;

        void end_stretch();
    };

    void end_stretch();

    std::int64_t first_tick_;
    std::int64_t last_tick_;
    std::vector<NamedProbe> probes_;
    std::int64_t stride_;
    /// The latest tick of the open stretch, if it has any.
    std::optional<std::int64_t> open_;
    double longest_s_ = 0;
    std::vector<std::int64_t> ticks_;
    std::vector<double> longest_us_;
    std::vector<Track> tracks_;
};

}  // namespace retick
