#include "harness/golden/series.hpp"

#include <algorithm>
#include <cmath>

namespace retick {
namespace {

constexpr std::int64_t samples = 100;

}  // namespace

Series::Series(const Subject& subject)
    : subject_(&subject),
      stride_(std::max<std::int64_t>(divide_up(subject.last_tick() - subject.first_tick(), samples), 1)),
      probes_(subject.scenario().probes.size()) {}

void Series::add(double tick_s) {
    const std::int64_t age = subject_->tick() - subject_->first_tick();
    // The first tick builds the world, and would dwarf the others.
    if (age > 0) longest_s_ = std::max(longest_s_, tick_s);
    if (age % stride_ != 0 && subject_->tick() != subject_->last_tick()) return;
    ticks_.push_back(subject_->tick());
    longest_us_.push_back(std::round(std::exchange(longest_s_, 0) * 1e6));
    for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
        probes_[probe].push_back(subject_->measure(subject_->scenario().probes[probe].probe));
    }
}

Json Series::to_json() const {
    Json probes = Json::object();
    for (std::size_t probe = 0; probe < probes_.size(); ++probe)
        probes.set(subject_->scenario().probes[probe].name, probes_[probe]);
    return Json::object({{"first_tick", subject_->first_tick()},
                         {"last_tick", subject_->last_tick()},
                         {"ticks", ticks_},
                         {"longest_tick_us", longest_us_},
                         {"probes", probes}});
}

}  // namespace retick
