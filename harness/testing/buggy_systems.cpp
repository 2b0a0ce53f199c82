#include "harness/testing/buggy_systems.hpp"

#include <unistd.h>

#include <cstdlib>

#include "harness/io/console.hpp"
#include "harness/io/quoting.hpp"

namespace retick {
namespace {

class Brittle final : public System {
public:
    static constexpr SystemInfo info{.name = "brittle", .about = "Crashes or hangs when told to"};

    explicit Brittle(Setup& setup) {
        setup.command({.name = "crash", .about = "Aborts", .apply = [](Tick& /*tick*/, const Value& /*arguments*/) {
                           std::abort();
                       }});
        setup.command(
            {.name = "hang", .about = "Never returns", .apply = [](Tick& /*tick*/, const Value& /*arguments*/) {
                 for (;;) pause();
             }});
    }
};

/// Makes each tick longer by the percentage in RETICK_SLOWDOWN, for trying the timing gate on a known slowdown.
class Sluggish final : public System {
public:
    static constexpr SystemInfo info{.name = "sluggish", .about = "Wastes a share of each tick"};

    explicit Sluggish(Setup& /*setup*/) {
        const char* percent = std::getenv("RETICK_SLOWDOWN");
        share_ = percent != nullptr ? static_cast<double>(parse_unsigned(percent).value_or(0)) / 100 : 0;
    }
    void step(Tick& tick) const override {
        auto& since_last_turn = tick.cache<Stopwatch>();
        for (const double end_s = since_last_turn.seconds() * (1 + share_); since_last_turn.seconds() < end_s;) {
        }
        since_last_turn = {};
    }

private:
    double share_ = 0;
};

}  // namespace

SystemList buggy_systems() {
    return {
        system_type<Brittle>(),
        system_type<Sluggish>(),
    };
}

}  // namespace retick
