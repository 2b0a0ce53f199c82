#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "sim/engine/data/embedded.hpp"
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

/// A phase as `describe` spells it.
std::string_view name_of(Phase phase);

/// Who a system is, and when it runs.
struct SystemInfo {
    /// Lower case. The names of its fields begin with it and a dot.
    std::string_view name;
    /// One line, for `describe`.
    std::string_view about;
    /// Raise it whenever the same inputs would give another state.
    int rules_version = 1;
    /// The part of the tick in which it steps.
    Phase phase = Phase::analysis;
    /// It steps on the ticks that are multiples of this, which is 1 or more.
    int period = 1;
    /// Whether it runs even when a scenario does not list it.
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
    /// Advances its fields by one period.
    virtual void step(Tick& /*tick*/) const {}
};

/// A module: a system that a scenario may turn on, with what it brings. Begin with `system_type`:
///
///     system_type<Beavers>().with_files(beaver_files()).with(render::presenter<BeaverPresenter>())
struct SystemType {
    /// Something more to declare when the system is on, such as `render::presenter` or `viewer::hud_line`. It runs
    /// right after the system's constructor, with the same Setup.
    using Part = std::function<void(Setup&)>;

    /// What `--backend vulkan` gives to `Tick::accelerator`.
    struct Accelerator {
        /// The type that the system asks for.
        const std::type_info* interface = nullptr;
        /// Makes one on the device that `--device` names, or on the best if that is empty.
        std::function<std::shared_ptr<void>(std::string_view device)> make;
    };

    /// Who it is.
    SystemInfo info;
    /// Makes the system.
    std::unique_ptr<const System> (*create)(Setup&) = nullptr;
    /// Declares how what was stored under its old rules is brought up to date; null if it has no need.
    void (*migrations)(Migrations&) = nullptr;
    /// The data of its files, as one table; null if it has none.
    std::shared_ptr<const Value> data = nullptr;
    /// What is wrong with its files, or null. `built_in_data` throws it, where the program can report it.
    std::shared_ptr<const InputError> problem = nullptr;
    /// In the order in which they were added.
    std::vector<Part> parts = {};
    /// At most one for each interface.
    std::vector<Accelerator> accelerators = {};

    /// Adds the .toml files among these, each laid over those before it. Their table `viewer` declares tools, HUD lines
    /// and debug views. All else is built-in data, which lies under every scenario's own.
    SystemType with_files(std::span<const EmbeddedFile> files) const;
    /// Adds a part.
    SystemType with(Part part) const;
    /// Adds an accelerator.
    template <class Interface>
    SystemType with_accelerator(std::shared_ptr<Interface> (*make)(std::string_view device)) const {
        SystemType type = *this;
        type.accelerators.push_back({&typeid(Interface), make});
        return type;
    }
};

/// The module of a class that derives from System, with nothing else yet.
template <class Rule>
SystemType system_type() {
    SystemType type{Rule::info,
                    [](Setup& setup) -> std::unique_ptr<const System> { return std::make_unique<Rule>(setup); }};
    if constexpr (requires { &Rule::migrations; }) type.migrations = &Rule::migrations;
    return type;
}

/// The modules of a program. Within a phase they run in this order.
using SystemList = std::vector<SystemType>;

/// Retick's own modules.
const SystemList& built_in_systems();

/// The data of all these modules, whether on or off, each laid over those before it. Throws InputError for a file that
/// is not TOML.
Value built_in_data(const SystemList& systems);

}  // namespace retick
