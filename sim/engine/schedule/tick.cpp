#include "sim/engine/schedule/tick.hpp"

#include <fmt/core.h>

#include "sim/engine/schedule/engine.hpp"

namespace retick {
namespace {

void require_serial(std::string_view action) {
    RETICK_ASSERT(!ParallelPass::active(),
                  fmt::format("{} inside a parallel pass; do it after, in order of index", action));
}

SleepRule with_groups_spelt_out(const Engine& engine, const SleepRule& rule) {
    SleepRule whole = rule;
    for (const FieldName& name : rule.watches) {
        const auto group = engine.groups.find(name.key);
        if (group != engine.groups.end())
            whole.watches.insert(whole.watches.end(), group->second.begin(), group->second.end());
    }
    return whole;
}

}  // namespace

Field& Tick::owned_field(const FieldName& name, FieldKind kind, std::size_t record_bytes) {
    const std::string_view system = engine_->systems[system_].info.name;
    RETICK_ASSERT(field(name, kind, record_bytes).info().owner == system,
                  fmt::format("{} does not own {}; send its owner an event", system, name.name));
    return *engine_->state.find(name);
}

void Tick::book(const Account& account, std::int64_t amount) {
    require_serial("matter is booked");
    const Account::Writer writer = write(account);
    writer.set(writer.get() + amount);
}

void Tick::send_event(const std::type_info& type, std::shared_ptr<const void> event) {
    require_serial("an event is sent");
    const auto found = engine_->listeners.find(type);
    if (found != engine_->listeners.end()) engine_->events.push_back({&found->second, std::move(event)});
}

void Tick::send_parcel(const Account& from, const std::type_info& type, std::shared_ptr<const void> parcel) {
    require_serial("matter is handed over");
    const auto find = [&](const auto& by_type) {
        const auto found = by_type.find(type);
        return found != by_type.end() ? &found->second : nullptr;
    };
    const Engine::Giver giver{&owned_field(from, Account::kind, sizeof(Account::Record)),
                              engine_->ledger.scale_of(from)};
    engine_->events.push_back({find(engine_->listeners), std::move(parcel), find(engine_->takers), giver});
}

void Tick::receive(const Account& into, std::int64_t amount) {
    const Engine::Giver& giver = engine_->giver;
    RETICK_ASSERT(giver.account != nullptr, "only the taker of a hand-over can receive it");
    book(into, amount * engine_->ledger.scale_of(into));
    const Account::Writer from(*giver.account);
    from.set(from.get() - amount * giver.scale);
}

bool Tick::has_listeners(const std::type_info& type) const {
    return engine_->listeners.contains(type);
}

void Tick::parallel_for(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t grain) {
    require_serial("a parallel pass begins");
    engine_->workers.run(count, work, grain);
}

std::span<const ChunkId> Tick::awake(Sleep rule, const std::function<bool(ChunkId)>& has_work) {
    Engine::Sleeper& sleeper = engine_->sleepers.at(rule.index);
    if (!sleeper.awake) sleeper.awake.emplace(engine_->state, with_groups_spelt_out(*engine_, sleeper.rule));
    AwakeSet& set = *sleeper.awake;
    const std::span<const ChunkId> chunks = engine_->options.sleep ? set.update(has_work, engine_->workers) : set.all();
    count("chunks_stepped", std::ssize(chunks));
    return chunks;
}

std::shared_ptr<void>& Tick::cache_slot(const std::type_info& type) {
    require_serial("a cache is fetched");
    return engine_->caches[{system_, type}];
}

void* Tick::find_accelerator(const std::type_info& interface) {
    require_serial("an accelerator is fetched");
    if (!engine_->options.accelerators) return nullptr;
    std::shared_ptr<void>& slot = engine_->accelerators[interface];
    if (!slot) slot = engine_->options.accelerators(interface);
    return slot.get();
}

void Tick::decline(std::string reason) {
    if (engine_->command != nullptr)
        reason = fmt::format("{} did nothing: {}", (*engine_->command)["do"].text(), reason);
    warn(std::move(reason));
    engine_->notices.back().declined = engine_->command != nullptr;
}

void Tick::warn(std::string message) {
    require_serial("a warning is given");
    engine_->notices.push_back(
        {std::move(message), engine_->command != nullptr ? engine_->command->origin() : Origin()});
}

void Tick::count(std::string_view counter, std::int64_t amount) {
    require_serial("work is counted");
    Engine::Counters& counters = engine_->counters[system_];
    const auto found = counters.find(counter);
    (found != counters.end() ? found->second : counters[std::string(counter)]) += amount;
}

bool Tick::may_use_simd() const {
    return engine_->options.simd;
}

}  // namespace retick
