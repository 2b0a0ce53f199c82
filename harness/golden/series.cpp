#include "harness/golden/series.hpp"

#include <algorithm>
#include <cmath>

namespace retick {
namespace {

constexpr std::int64_t samples = 100;

}  // namespace

Series::Series(const Source& source)
    : source_(&source),
      stride_(std::max<std::int64_t>(divide_up(source.last_tick() - source.first_tick(), samples), 1)),
      probes_(source.scenario().probes.size()) {}

void Series::add(const Simulation& simulation, double tick_s) {
    const std::int64_t age = simulation.tick() - source_->first_tick();
    // The first tick builds the world, and would dwarf the others.
    if (age > 0) longest_s_ = std::max(longest_s_, tick_s);
    if (age % stride_ != 0 && simulation.tick() != source_->last_tick()) return;
    ticks_.push_back(simulation.tick());
    longest_us_.push_back(std::round(std::exchange(longest_s_, 0) * 1e6));
    for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
        probes_[probe].push_back(simulation.measure(source_->scenario().probes[probe].probe));
    }
}

Json Series::to_json() const {
    Json probes = Json::object();
    for (std::size_t probe = 0; probe < probes_.size(); ++probe)
        probes.set(source_->scenario().probes[probe].name, probes_[probe]);
    return Json::object({{"first_tick", source_->first_tick()},
                         {"last_tick", source_->last_tick()},
                         {"ticks", ticks_},
                         {"longest_tick_us", longest_us_},
                         {"probes", probes}});
}

}  // namespace retick
