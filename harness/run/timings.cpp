#include "harness/run/timings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>

namespace retick {
namespace {

double seconds(Timings::Clock::duration taken) {
    return std::chrono::duration<double>(taken).count();
}

std::atomic<bool> is_tick_rate_known = true;

}  // namespace

Timings::Timings(std::span<const SystemEntry> systems) {
    for (const SystemEntry& entry : systems) systems_.push_back({std::string(entry.info.name)});
}

void Timings::add_tick(Clock::duration taken, Clock::duration hashing) {
    ticks_ += taken;
    hashing_ += hashing;
    longest_ = std::max(longest_, taken);
    ++tick_count_;
    ++histogram_[static_cast<std::size_t>(std::log2(seconds(taken) * 1e9 + 1) * buckets_per_doubling)];
}

double Timings::percentile_us(double share) const {
    std::int64_t left = std::llround(std::ceil(share * static_cast<double>(tick_count_)));
    std::size_t bucket = 0;
    while ((left -= histogram_[bucket]) > 0) ++bucket;
    const double nanoseconds = std::round(std::exp2((static_cast<double>(bucket) + 0.5) / buckets_per_doubling));
    return std::min(nanoseconds, static_cast<double>(std::chrono::nanoseconds(longest_).count())) / 1e3;
}

void Timings::add(const Timings& other) {
    systems_.resize(other.systems_.size());
    for (std::size_t system = 0; system < systems_.size(); ++system) {
        systems_[system] = {other.systems_[system].name, systems_[system].taken + other.systems_[system].taken};
    }
    ticks_ += other.ticks_;
    hashing_ += other.hashing_;
    longest_ = std::max(longest_, other.longest_);
    tick_count_ += other.tick_count_;
    std::ranges::transform(histogram_, other.histogram_, histogram_.begin(), std::plus());
}

Json Timings::to_json(double wall_s) const {
    Json systems = Json::object();
    for (const SystemTime& system : systems_) systems.set(system.name, seconds(system.taken));
    const double longest_us = std::chrono::duration<double, std::micro>(longest_).count();
    return Json::object({
        {"wall_s", wall_s},
        {"ticks_s", seconds(ticks_)},
        {"hash_s", seconds(hashing_)},
        {"systems", systems},
        {"tick_us", Json::object({{"p50", percentile_us(0.5)}, {"p99", percentile_us(0.99)}, {"max", longest_us}})},
    });
}

std::string timings_line(const Json& timings) {
    const Json systems = timings["systems"];
    std::string parts;
    for (const std::string& name : systems.keys()) {
        if (systems[name].number() >= 0.0005) parts += fmt::format("{} {:.3f}, ", name, systems[name].number());
    }
    return fmt::format("ticks {:.3f} s ({}hash {:.3f}); a tick {:.0f} µs, p99 {:.0f} µs", timings["ticks_s"].number(),
                       parts, timings["hash_s"].number(), timings["tick_us"]["p50"].number(),
                       timings["tick_us"]["p99"].number());
}

void forget_tick_rate() {
    is_tick_rate_known = false;
}

std::string tick_and_time(std::int64_t tick) {
    if (!is_tick_rate_known) return fmt::format("tick {}", tick);
    return fmt::format("tick {} ({:.2f} s)", tick, static_cast<double>(tick) / ticks_per_second);
}

}  // namespace retick
