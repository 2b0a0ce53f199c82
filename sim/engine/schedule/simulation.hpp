#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

#include "sim/engine/schedule/catalogue.hpp"
#include "sim/engine/schedule/config.hpp"
#include "sim/engine/schedule/ledger.hpp"
#include "sim/engine/state/hash.hpp"
#include "sim/engine/state/snapshot.hpp"

namespace retick {

/// Is told of each system's turn, for timing it, hashing after it or planting a fault. Every system that is on has a
/// turn in every tick, even when its period skips the tick. The turn includes the events that it sends.
class Observer {
public:
    Observer() = default;
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    virtual ~Observer() = default;

    /// `system` is an index into `Simulation::systems`.
    virtual void before_turn(std::size_t /*system*/) {}
    virtual void after_turn(std::size_t /*system*/) {}
};

/// A world and the systems that step it.
class Simulation {
public:
    /// Sets up an empty world. Throws InputError.
    explicit Simulation(Config config, RunOptions options = {}, const SystemList& known_systems = built_in_systems());
    Simulation(Simulation&& other) noexcept;
    Simulation& operator=(Simulation&& other) noexcept;
    ~Simulation();

    /// Every system, setting, data table and file in use, with nothing left to a default.
    const Config& config() const;
    /// Those that are on, in the order in which they run. The first is `commands`.
    std::span<const SystemEntry> systems() const;
    int threads() const;

    /// Checks a table whose `do` names a command, and returns it in canonical form. Its files join the config.
    Value check_command(const Value& command);
    /// Likewise for a table whose `of` names a probe.
    Value check_probe(const Value& probe);
    /// What was out of date in the config, and in the commands and probes checked so far: see Migrations.
    const std::vector<Notice>& migration_warnings() const;

    /// Runs tick 0: the checked commands, then each system's `start`.
    std::vector<Notice> build(std::span<const Value> commands, Observer* observer = nullptr);
    /// Runs the next tick: the checked commands, then each system's `step`.
    std::vector<Notice> step(std::span<const Value> commands = {}, Observer* observer = nullptr);
    std::int64_t tick() const;

    View view() const;
    Decimal measure(const Value& checked_probe) const;
    /// False while what the probe names does not exist: see `Probe::is_present`.
    bool is_present(const Value& checked_probe) const;
    /// The declaration of a checked probe.
    const Probe& probe_of(const Value& checked_probe) const;
    std::vector<Ledger::Balance> balances() const;
    /// Work done so far, as `system.counter`.
    std::map<std::string, std::int64_t> counters() const;

    /// Calls `hear` with each event of a type from now on, after the systems that listen for it. It changes no state.
    template <class Event>
    void overhear(std::function<void(const Event&)> hear) {
        overhear(typeid(Event),
                 [told = std::move(hear)](const void* event) { told(*static_cast<const Event*>(event)); });
    }

    /// Brings the hash tree up to date, at the cost of what changed.
    const StateHash& hash();
    Snapshot snapshot();
    void restore(const Snapshot& snapshot);

    /// For loading a stored state, together with `set_tick`. Hashes and caches follow what is written here.
    State& state();
    const State& state() const;
    void set_tick(std::int64_t tick);
    /// Gives a system a turn outside any tick, and delivers the events that it sends. A migration writes this way.
    std::vector<Notice> extra_turn(std::size_t system, const std::function<void(Tick&)>& work);
    /// Changes one value to another valid one. False when the field has no record at that place.
    bool plant_fault(std::string_view field, const Place& place);
    /// Empties every cache, which no result may notice.
    void drop_caches();

private:
    std::vector<Notice> run_tick(std::span<const Value> commands, Observer* observer);
    void apply(const Value& command);
    void deliver_events();
    void overhear(const std::type_info& type, std::function<void(const void*)> hear);

    std::unique_ptr<Engine> engine_;
    std::unique_ptr<StateHash> hash_;
    std::unique_ptr<Snapshots> snapshots_;
};

/// A small simulation with every system on, for listing what they declare.
Simulation simulation_of_everything(const SystemList& known_systems);

}  // namespace retick
