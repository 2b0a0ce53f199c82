#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>
#include <vector>

#include "sim/engine/data/checker.hpp"
#include "sim/engine/schedule/catalogue.hpp"
#include "sim/engine/schedule/config.hpp"
#include "sim/engine/schedule/key_migration.hpp"
#include "sim/engine/schedule/ledger.hpp"
#include "sim/engine/schedule/sleep.hpp"
#include "sim/engine/schedule/workers.hpp"
#include "sim/engine/state/state.hpp"

namespace retick {

/// The insides of a simulation, which Setup, View, Tick and Simulation each show a part of. Private to sim/schedule.
/// The maps by type are only ever searched, so their order, which differs between compilers, cannot leak.
struct Engine {
    struct Listener {
        std::size_t system = 0;
        std::function<void(Tick&, const void*)> handle;
    };
    /// A `Taker`, without its type.
    struct Bid {
        int rank = 0;
        std::function<bool(const View&, const void*)> accepts;
        Listener taker;
    };
    /// The account that a hand-over leaves.
    struct Giver {
        Field* account = nullptr;
        std::int64_t scale = 1;
    };
    struct Event {
        /// Null if there are none.
        const std::vector<Listener>* listeners = nullptr;
        std::shared_ptr<const void> content;
        /// Of a hand-over: those who may take it, or null.
        const std::vector<Bid>* bids = nullptr;
        Giver giver;
    };
    struct Sleeper {
        SleepRule rule;
        std::optional<AwakeSet> awake;
    };
    using Counters = std::map<std::string, std::int64_t, std::less<>>;

    explicit Engine(RunOptions run_options)
        : options(std::move(run_options)), workers(options.threads, options.shuffle_seed) {}

    Checker checker() { return {world.size, &config.assets, options.load_file}; }

    RunOptions options;
    Workers workers;
    /// As it was given, with the built-in data under its own. Systems take their part of it during set-up.
    Config given;
    /// What they took, checked and with defaults filled in.
    Config config;
    World world;
    SystemList known_systems;
    KeyMigration key_migration{SystemList()};

    std::map<std::type_index, std::shared_ptr<const void>> shared;
    std::vector<SystemEntry> systems;
    std::map<std::type_index, std::vector<Listener>> listeners;
    /// Highest rank first.
    std::map<std::type_index, std::vector<Bid>> takers;
    /// The fields of each group, by the key of its name.
    std::map<std::uint64_t, std::vector<FieldName>> groups;
    std::map<std::string, std::function<std::int64_t(std::int64_t)>, std::less<>> faults;
    Ledger ledger;

    State state;
    std::int64_t tick = 0;
    std::deque<Event> events;
    std::vector<Notice> notices;
    /// The command that is being applied, if any.
    const Value* command = nullptr;
    /// Of the hand-over that is being taken, if any.
    Giver giver;

    std::vector<Sleeper> sleepers;
    std::map<std::pair<std::size_t, std::type_index>, std::shared_ptr<void>> caches;
    /// What `View::derived` made.
    mutable std::map<std::type_index, std::shared_ptr<void>> derived;  // hazard-ok: a cache, which may be emptied
    std::map<std::type_index, std::shared_ptr<void>> accelerators;
    /// For each system.
    std::vector<Counters> counters;
};

}  // namespace retick
