#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "harness/io/console.hpp"
#include "harness/io/json.hpp"
#include "sim/engine/schedule/catalogue.hpp"

namespace retick {

/// Where the time of a run went. Its memory does not grow with the run.
class Timings {
public:
    using Clock = std::chrono::steady_clock;

    Timings() = default;
    explicit Timings(std::span<const SystemEntry> systems);

    void add_turn(std::size_t system, Clock::duration taken) { systems_[system].taken += taken; }
    /// `taken` includes `hashing`.
    void add_tick(Clock::duration taken, Clock::duration hashing);
    /// Adds those of another run of the same systems, or the first to timings that have none.
    void add(const Timings& other);

    /// `wall_s`, `ticks_s`, `hash_s`, `systems` and `tick_us`.
    Json to_json(double wall_s) const;

private:
    struct SystemTime {
        std::string name;
        Clock::duration taken{};
    };
    static constexpr int buckets_per_doubling = 32;

    double percentile_us(double share) const;

    std::vector<SystemTime> systems_;
    Clock::duration ticks_{};
    Clock::duration hashing_{};
    Clock::duration longest_{};
    std::int64_t tick_count_ = 0;
    /// Ticks by the logarithm of their nanoseconds, which puts a percentile within about 1 %.
    std::array<std::int64_t, 64 * buckets_per_doubling> histogram_{};
};

/// What `Timings::to_json` gave, in a line for people.
std::string timings_line(const Json& timings);

/// `tick 412 (6.87 s)`
std::string tick_and_time(std::int64_t tick);

/// Leaves the time out from now on, in all of the process: an outside game has a tick rate of its own.
void forget_tick_rate();

}  // namespace retick
