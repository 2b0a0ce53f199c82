#include "harness/golden/series.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace retick {
namespace {

constexpr std::int64_t plotted_stretches = 100;

/// It counts all the matter of the world, which can cost several ticks, and a leak stays in it until the next count.
bool is_audit(const NamedProbe& probe) {
    return probe.probe["of"].type() == Value::Type::text && probe.probe["of"].text() == "ledger.error";
}

}  // namespace

Series::Series(const Subject& subject)
    : first_tick_(subject.first_tick()),
      last_tick_(subject.last_tick()),
      probes_(subject.scenario().probes),
      stride_(std::max<std::int64_t>(divide_up(last_tick_ - first_tick_, plotted_stretches), 1)),
      tracks_(probes_.size()) {}

void Series::add(const Subject& subject, double tick_s) {
    const std::int64_t tick = subject.tick();
    const std::int64_t age = tick - first_tick_;
    // The first tick builds the world, and would dwarf the others.
    if (age > 0) longest_s_ = std::max(longest_s_, tick_s);
    const bool ends_stretch = age % stride_ == 0 || tick == last_tick_;
    for (std::size_t probe = 0; probe < tracks_.size(); ++probe) {
        Track& track = tracks_[probe];
        if (ends_stretch || !is_audit(probes_[probe])) track.latest = {tick, subject.measure(probes_[probe].probe)};
        if (!open_ || track.latest.value < track.least.value) track.least = track.latest;
        if (!open_ || track.latest.value > track.greatest.value) track.greatest = track.latest;
    }
    open_ = tick;
    if (ends_stretch) end_stretch();
}

void Series::Track::end_stretch() {
    const Decimal start = ends.empty() ? latest.value : ends.back();
    if (least.value < std::min(start, latest.value)) peaks.push_back(least);
    if (greatest.value > std::max(start, latest.value)) peaks.push_back(greatest);
    ends.push_back(latest.value);
}

void Series::end_stretch() {
    if (!open_) return;
    ticks_.push_back(*open_);
    longest_us_.push_back(std::round(std::exchange(longest_s_, 0) * 1e6));
    for (Track& track : tracks_) track.end_stretch();
    open_.reset();
}

Json Series::to_json() const {
    Series ended = *this;
    ended.end_stretch();
    Json probes = Json::object();
    Json peaks = Json::object();
    for (std::size_t probe = 0; probe < tracks_.size(); ++probe) {
        Track& track = ended.tracks_[probe];
        std::ranges::sort(track.peaks, {}, &Reading::tick);
        Json readings = Json::list();
        for (const Reading& peak : track.peaks)
            readings.append(Json::object({{"tick", peak.tick}, {"value", peak.value}}));
        const std::string& name = probes_[probe].name;
        probes.set(name, track.ends);
        peaks.set(name, readings);
    }
    return Json::object({{"first_tick", first_tick_},
                         {"last_tick", last_tick_},
                         {"ticks", ended.ticks_},
                         {"longest_tick_us", ended.longest_us_},
                         {"probes", probes},
                         {"peaks", peaks},
                         {"golden", Json()}});
}

}  // namespace retick
