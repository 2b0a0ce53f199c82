#include "harness/golden/series.hpp"

#include <algorithm>
#include <cmath>

namespace retick {
namespace {

constexpr std::int64_t samples = 100;

}  // namespace

Series::Series(const Subject& subject)
    : first_tick_(subject.first_tick()),
      last_tick_(subject.last_tick()),
      named_(subject.scenario().probes),
      stride_(std::max<std::int64_t>(divide_up(subject.last_tick() - subject.first_tick(), samples), 1)),
      probes_(subject.scenario().probes.size()) {}

void Series::add(const Subject& subject, double tick_s) {
    const std::int64_t age = subject.tick() - first_tick_;
    // The first tick builds the world, and would dwarf the others.
    if (age > 0) longest_s_ = std::max(longest_s_, tick_s);
    if (age % stride_ != 0 && subject.tick() != last_tick_) return;
    ticks_.push_back(subject.tick());
    longest_us_.push_back(std::round(std::exchange(longest_s_, 0) * 1e6));
    for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
        probes_[probe].push_back(subject.measure(named_[probe].probe));
    }
}

Json Series::to_json() const {
    Json probes = Json::object();
    for (std::size_t probe = 0; probe < probes_.size(); ++probe) probes.set(named_[probe].name, probes_[probe]);
    return Json::object({{"first_tick", first_tick_},
                         {"last_tick", last_tick_},
                         {"ticks", ticks_},
                         {"longest_tick_us", longest_us_},
                         {"probes", probes},
                         {"golden", Json()}});
}

}  // namespace retick
