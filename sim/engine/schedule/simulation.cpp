#include "sim/engine/schedule/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/text.hpp"
#include "sim/engine/schedule/configure.hpp"
#include "sim/engine/state/fresh_digests.hpp"

namespace retick {
namespace {

template <class Declared>
struct Found {
    const Declared* declared = nullptr;
    std::size_t system = 0;
};

/// Finds a command or a probe by its exact name.
template <class Declared>
Found<Declared> find(std::span<const SystemEntry> systems, std::vector<Declared> SystemEntry::*list,
                     std::string_view name) {
    for (std::size_t system = 0; system < systems.size(); ++system) {
        for (const Declared& declared : systems[system].*list) {
            if (declared.name == name) return {&declared, system};
        }
    }
    return {};
}

/// Finds the command or probe that a user named, or explains why there is none.
template <class Declared>
const Declared& find_named(const Engine& engine, std::vector<Declared> SystemEntry::*list, const Value& name,
                           std::string_view what) {
    const std::string lowered = lower_case(name.text());
    if (const Declared* declared = find<Declared>(engine.systems, list, lowered).declared) return *declared;

    const Simulation everything = simulation_of_everything(engine.known_systems);
    std::vector<std::string> known;
    for (const SystemEntry& entry : everything.systems()) {
        for (const Declared& declared : entry.*list) known.push_back(declared.name);
    }
    const std::size_t system = find(everything.systems(), list, choose(name, known, what)).system;
    name.refuse(fmt::format("the {0} \"{1}\" belongs to {2}, which is off; add \"{2}\" to systems", what, lowered,
                            everything.systems()[system].info.name));
}

/// Checks a table in which `key` names a command or a probe, and the other keys are its arguments.
template <class Declared>
Value check_named(Engine& engine, std::vector<Declared> SystemEntry::*list, Value table, std::string_view key,
                  std::string_view what) {
    Value name = table.take(key);
    if (name.is_none()) table.refuse(fmt::format("the key \"{}\" is missing; it names the {}", key, what));
    using Of = Migrations::Key::Of;
    engine.key_migration.upgrade_call(std::same_as<Declared, Command> ? Of::command : Of::probe, name, table);
    const Declared& declared = find_named(engine, list, name, what);
    Value checked = engine.checker().check(table, declared.parameters, declared.name);
    checked.set(key, Value(declared.name).from(name.origin()));
    return checked;
}

void give_to_taker(Engine& engine, const Engine::Event& event) {
    const auto bid = std::ranges::find_if(
        *event.bids, [&](const Engine::Bid& offer) { return offer.accepts(View(engine), event.content.get()); });
    if (bid == event.bids->end()) return;
    Tick turn(engine, bid->taker.system);
    engine.giver = event.giver;
    bid->taker.handle(turn, event.content.get());
    engine.giver = {};
}

}  // namespace

Simulation::Simulation(Config config, RunOptions options, const SystemList& known_systems)
    : engine_(std::make_unique<Engine>(std::move(options))) {
    configure(*engine_, std::move(config), known_systems);
    hash_ = std::make_unique<StateHash>(engine_->state);
    snapshots_ = std::make_unique<Snapshots>(engine_->state);
}

Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

const Config& Simulation::config() const {
    return engine_->config;
}

std::span<const SystemEntry> Simulation::systems() const {
    return engine_->systems;
}

int Simulation::threads() const {
    return engine_->workers.threads();
}

Value Simulation::check_command(const Value& command) {
    Value checked = check_named(*engine_, &SystemEntry::commands, command, "do", "command");
    const Command& declared = *find(systems(), &SystemEntry::commands, checked["do"].text()).declared;
    if (declared.check) declared.check(view(), checked);
    return checked;
}

Value Simulation::check_probe(const Value& probe) {
    return check_named(*engine_, &SystemEntry::probes, probe, "of", "probe");
}

const std::vector<Notice>& Simulation::migration_warnings() const {
    return engine_->key_migration.warnings();
}

std::vector<Notice> Simulation::build(std::span<const Value> commands, Observer* observer) {
    RETICK_ASSERT(engine_->tick == 0, "a world is built before its first step");
    return run_tick(commands, observer);
}

std::vector<Notice> Simulation::step(std::span<const Value> commands, Observer* observer) {
    ++engine_->tick;
    return run_tick(commands, observer);
}

std::vector<Notice> Simulation::run_tick(std::span<const Value> commands, Observer* observer) {
    for (std::size_t index = 0; index < engine_->systems.size(); ++index) {
        const SystemEntry& entry = engine_->systems[index];
        Tick turn(*engine_, index);
        if (observer != nullptr) observer->before_turn(index);
        if (index == 0) {
            for (const Value& command : commands) apply(command);
        } else if (engine_->tick == 0) {
            entry.system->start(turn);
        } else if (engine_->tick % entry.info.period == 0) {
            for (const auto& prelude : entry.preludes) prelude(turn, entry.info.period);
            entry.system->step(turn);
        }
        deliver_events();
        if (observer != nullptr) observer->after_turn(index);
    }
    return std::exchange(engine_->notices, {});
}

void Simulation::apply(const Value& command) {
    const Found<Command> found = find(systems(), &SystemEntry::commands, command["do"].text());
    RETICK_ASSERT(found.declared != nullptr, command.to_string() + " was never checked");
    Tick turn(*engine_, found.system);
    engine_->command = &command;
    found.declared->apply(turn, command);
    deliver_events();
    engine_->command = nullptr;
}

void Simulation::deliver_events() {
    // First in, first out; and the listeners of one event in the order in which their systems run.
    for (; !engine_->events.empty(); engine_->events.pop_front()) {
        const Engine::Event& event = engine_->events.front();
        if (event.bids != nullptr) give_to_taker(*engine_, event);
        if (event.listeners == nullptr) continue;
        for (const Engine::Listener& listener : *event.listeners) {
            Tick turn(*engine_, listener.system);
            listener.handle(turn, event.content.get());
        }
    }
}

void Simulation::overhear(const std::type_info& type, std::function<void(const void*)> hear) {
    engine_->listeners[type].push_back(
        {0, [told = std::move(hear)](Tick& /*turn*/, const void* event) { told(event); }});
}

std::int64_t Simulation::tick() const {
    return engine_->tick;
}

View Simulation::view() const {
    return View(*engine_);
}

const Probe& Simulation::probe_of(const Value& checked_probe) const {
    const Probe* probe = find(systems(), &SystemEntry::probes, checked_probe["of"].text()).declared;
    RETICK_ASSERT(probe != nullptr, checked_probe.to_string() + " was never checked");
    return *probe;
}

Decimal Simulation::measure(const Value& checked_probe) const {
    return probe_of(checked_probe).measure(view(), checked_probe);
}

bool Simulation::is_present(const Value& checked_probe) const {
    const Probe& probe = probe_of(checked_probe);
    return !probe.is_present || probe.is_present(view(), checked_probe);
}

std::vector<Ledger::Balance> Simulation::balances() const {
    return engine_->ledger.balances(view());
}

std::map<std::string, std::int64_t> Simulation::counters() const {
    std::map<std::string, std::int64_t> all{{"hash.bytes", hash_->bytes_hashed()},
                                            {"snapshot.bytes", snapshots_->bytes_copied()}};
    for (std::size_t system = 0; system < engine_->systems.size(); ++system) {
        for (const auto& [name, count] : engine_->counters[system]) {
            all.emplace(fmt::format("{}.{}", engine_->systems[system].info.name, name), count);
        }
    }
    return all;
}

const StateHash& Simulation::hash() {
    std::vector<FreshDigests*> fresh;
    for (std::size_t system = 0; system < engine_->systems.size(); ++system) {
        const auto found = engine_->caches.find({system, typeid(FreshDigests)});
        if (found != engine_->caches.end()) fresh.push_back(static_cast<FreshDigests*>(found->second.get()));
    }
    const auto known_digests = [&](const Field& field) {
        for (FreshDigests* digests : fresh) {
            if (const auto known = digests->known_of(field); !known.empty()) return known;
        }
        return std::span<const std::uint64_t>();
    };
    hash_->update([&](std::size_t count, const auto& work) { engine_->workers.run(count, work); }, known_digests);
    return *hash_;
}

Snapshot Simulation::snapshot() {
    return snapshots_->take(engine_->tick);
}

void Simulation::restore(const Snapshot& snapshot) {
    snapshots_->restore(snapshot);
    engine_->tick = snapshot.tick();
}

State& Simulation::state() {
    return engine_->state;
}

const State& Simulation::state() const {
    return engine_->state;
}

void Simulation::set_tick(std::int64_t tick) {
    engine_->tick = tick;
}

std::vector<Notice> Simulation::extra_turn(std::size_t system, const std::function<void(Tick&)>& work) {
    Tick turn(*engine_, system);
    work(turn);
    deliver_events();
    return std::exchange(engine_->notices, {});
}

bool Simulation::plant_fault(std::string_view field_name, const Place& place) {
    Field* field = engine_->state.find(field_name);
    const std::optional<RecordAddress> address = field != nullptr ? field->locate(place) : std::nullopt;
    if (!address) return false;
    const std::size_t offset = address->record * field->record_bytes();
    const std::span<const std::byte> chunk = field->bytes(address->chunk);
    if (offset >= chunk.size()) return false;

    const std::vector<Column>& columns = field->info().columns;
    const bool is_table = field->layout().kind() == FieldKind::table;
    if (is_table && place[0] == 0) return false;
    const Column& column = columns[is_table ? 1 : 0];
    const std::int64_t value = column.load(&chunk[offset]);
    const auto custom = engine_->faults.find(field_name);
    const std::int64_t other = custom != engine_->faults.end() ? custom->second(value) : value + (value > 0 ? -1 : 1);
    column.store(field->edit(address->chunk) + offset, other);
    return true;
}

void Simulation::drop_caches() {
    engine_->caches.clear();
    engine_->derived.clear();
    for (Engine::Sleeper& sleeper : engine_->sleepers) sleeper.awake.reset();
}

Simulation simulation_of_everything(const SystemList& known_systems) {
    Config config{.world = Value::table({{"size", Int3{box_side, box_side, box_side} * 2}})};
    for (const SystemType& type : known_systems) config.systems.append(std::string(type.info.name));
    return Simulation(std::move(config), {.threads = 1}, known_systems);
}

}  // namespace retick
