#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "sim/engine/schedule/setup.hpp"
#include "sim/engine/schedule/tick.hpp"

namespace retick {

class Migrations;

/// The parts of a tick, in order. Within a phase, systems run in the order of their list.
enum class Phase : std::uint8_t {
    commands = 0,
    terrain = 10,
    weather = 20,
    fluids = 30,
    reactions = 40,
    structure = 50,
    motion = 60,
    life = 70,
    analysis = 80,
};

std::string_view name_of(Phase phase);

struct SystemInfo {
    /// Lower case. The names of its fields begin with it and a dot.
    std::string_view name;
    std::string_view about;
    /// Raise it whenever the same inputs would give another state.
    int rules_version = 1;
    Phase phase = Phase::analysis;
    /// It steps on the ticks that are multiples of this.
    int period = 1;
    bool always_on = false;
};

/// A rule of the world. A system declares what it has in a constructor that takes a `Setup&`, and says who it is in
/// `static constexpr SystemInfo info`. After that it never changes: whatever affects a later tick is a field.
/// Once its fields, settings or data have changed, `static void migrations(Migrations&)` says how old ones open.
class System {
public:
    System() = default;
    System(const System&) = delete;
    System& operator=(const System&) = delete;
    virtual ~System() = default;

    /// Finishes tick 0, after the commands that build the world.
    virtual void start(Tick& /*tick*/) const {}
    virtual void step(Tick& /*tick*/) const {}
};

/// A system that a scenario may turn on.
struct SystemType {
    SystemInfo info;
    std::unique_ptr<const System> (*create)(Setup&) = nullptr;
    void (*migrations)(Migrations&) = nullptr;
};

template <class Rule>
SystemType system_type() {
    SystemType type{Rule::info,
                    [](Setup& setup) -> std::unique_ptr<const System> { return std::make_unique<Rule>(setup); }};
    if constexpr (requires { &Rule::migrations; }) type.migrations = &Rule::migrations;
    return type;
}

using SystemList = std::vector<SystemType>;

/// Retick's own systems.
const SystemList& built_in_systems();

}  // namespace retick
