#include "harness/testing/buggy_systems.hpp"

#include <unistd.h>

#include <cstdlib>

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

}  // namespace

SystemList buggy_systems() {
    return {
        system_type<Brittle>(),
    };
}

}  // namespace retick
