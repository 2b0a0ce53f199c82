#include "sim/engine/schedule/setup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/text.hpp"
#include "sim/engine/schedule/engine.hpp"

namespace retick {
namespace {

Layout layout_of(FieldKind kind, const FieldOptions& options, Int3 world_size) {
    const int size = options.cell_size;
    Int3 extent = options.extent;
    if (extent == Int3{})
        extent = {divide_up(world_size.x, size), divide_up(world_size.y, size), divide_up(world_size.z, size)};
    if (kind == FieldKind::grid2) extent.z = options.layers;
    return Layout(kind, extent, size, options.slots);
}

/// Scenarios may spell these names in any letter case, and are read in lower case.
void require_lower_case(const std::string& name, std::span<const Parameter> parameters = {}) {
    RETICK_ASSERT(name == lower_case(name), fmt::format("declare the name {} in lower case", name));
    for (const Parameter& parameter : parameters) require_lower_case(parameter.name);
}

/// `reserved` are the keys that a scenario's table has beside the arguments. Such an argument would never arrive.
template <class Declared>
void require_free_keys(const Declared& declared, std::string_view what,
                       std::initializer_list<std::string_view> reserved) {
    for (const Parameter& parameter : declared.parameters) {
        if (std::ranges::count(reserved, parameter.name) > 0) {
            throw InputError(
                fmt::format("the {0} \"{1}\" declares the key \"{2}\", which scenarios use for every {0}; give that "
                            "key another name",
                            what, declared.name, parameter.name));
        }
        if (std::ranges::count(declared.parameters, parameter.name, &Parameter::name) > 1) {
            throw InputError(
                fmt::format("the {} \"{}\" declares the key \"{}\" twice", what, declared.name, parameter.name));
        }
    }
}

/// `what` is "command" or "probe".
template <class Declared>
void add_named(Engine& engine, std::size_t system, std::vector<Declared> SystemEntry::*list, Declared declared,
               std::string_view what) {
    require_lower_case(declared.name, declared.parameters);
    const std::string_view owner = engine.systems[system].info.name;
    for (const SystemEntry& entry : engine.systems) {
        if (std::ranges::count(entry.*list, declared.name, &Declared::name) == 0) continue;
        if (entry.info.name == owner)
            throw InputError(fmt::format("the system {} declares the {} \"{}\" twice", owner, what, declared.name));
        throw InputError(fmt::format(
            "the systems {} and {} both declare the {} \"{}\"; begin the name of your own with its system's and a dot",
            entry.info.name, owner, what, declared.name));
    }
    (engine.systems[system].*list).push_back(std::move(declared));
}

}  // namespace

const World& Setup::world() const {
    return engine_->world;
}

bool Setup::is_on(std::string_view system) const {
    return View(*engine_).is_on(system);
}

void Setup::add_field(const FieldName& name, FieldKind kind, std::vector<Column> columns, std::size_t record_bytes,
                      std::string about, FieldOptions options) {
    const std::string owner(engine_->systems[system_].info.name);
    RETICK_ASSERT(name.name.starts_with(owner + ".") || name.name.starts_with("ledger."),
                  fmt::format("the name of the field {} must begin with \"{}.\"", name.name, owner));
    RETICK_ASSERT(kind == FieldKind::table || options.slots == Layout::id_limit,
                  fmt::format("{} is no table, so it has no slots of its own", name.name));
    std::string rows_of;
    if (options.rows_of) {
        const Field* table = engine_->state.find(*options.rows_of);
        RETICK_ASSERT(table != nullptr && table->info().owner == owner,
                      fmt::format("{} goes with the rows of a table that {} has not declared", name.name, owner));
        rows_of = table->info().name;
        options.slots = table->layout().slots();
    }
    FieldInfo info{std::string(name.name), owner,
                   std::move(about),       layout_of(kind, options, world().size),
                   std::move(columns),     std::move(rows_of)};
    check_column_names(info.name, info.columns);
    RETICK_ASSERT(info.record_bytes() == record_bytes, fmt::format("the columns of {} leave out a member", name.name));
    if (options.fault) engine_->faults.emplace(info.name, std::move(options.fault));
    engine_->state.add(std::move(info));
}

void Setup::before_step(std::function<void(Tick&, int ticks)> work) {
    engine_->systems[system_].preludes.push_back(std::move(work));
}

Value Setup::setting(Parameter parameter) {
    require_lower_case(parameter.name);
    SystemEntry& entry = engine_->systems[system_];
    if (std::ranges::count(entry.settings, parameter.name, &Parameter::name) > 0) {
        throw InputError(
            fmt::format("the system {} declares the setting \"{}\" twice", entry.info.name, parameter.name));
    }
    const Value& given = engine_->given.settings[entry.info.name];
    Value alone = Value::table({{parameter.name, given[parameter.name]}}).from(given.origin());
    const Value checked = check(alone, {parameter}, fmt::format("[{}]", entry.info.name));

    engine_->config.settings.merge(Value::table({{std::string(entry.info.name), checked}}));
    entry.settings.push_back(std::move(parameter));
    return checked[entry.settings.back().name];
}

const Value& Setup::data(std::string_view table) {
    const Value& found = engine_->given.data[table];
    engine_->config.data.set(table, found.is_none() ? Value::table() : found);
    return found;
}

Value Setup::check(const Value& table, const std::vector<Parameter>& parameters, std::string_view what) {
    return engine_->checker().check(table, parameters, what);
}

std::span<const std::byte> Setup::asset(const Value& name) const {
    return View(*engine_).asset(name);
}

std::shared_ptr<const void>& Setup::shared_slot(const std::type_info& type) {
    return engine_->shared[type];
}

void Setup::command(Command command) {
    require_free_keys(command, "command", {"do", "tick"});
    add_named(*engine_, system_, &SystemEntry::commands, std::move(command), "command");
}

void Setup::probe(Probe probe) {
    require_free_keys(probe, "probe", {"of", "name"});
    add_named(*engine_, system_, &SystemEntry::probes, std::move(probe), "probe");
}

void Setup::reading(std::string name, std::function<Value(const View&, Int3)> read) {
    const auto has_name = [&](const SystemEntry& entry) {
        return std::ranges::count(entry.readings, name, &Reading::name) > 0;
    };
    if (std::ranges::any_of(engine_->systems, has_name))
        name = fmt::format("{}.{}", engine_->systems[system_].info.name, name);
    engine_->systems[system_].readings.push_back({std::move(name), std::move(read)});
}

void Setup::volume(ExportVolume volume) {
    engine_->systems[system_].volumes.push_back(std::move(volume));
}

void Setup::listen(const std::type_info& type, std::function<void(Tick&, const void*)> handle) {
    engine_->listeners[type].push_back({system_, std::move(handle)});
}

void Setup::add_taker(const std::type_info& type, int rank, std::function<bool(const View&, const void*)> accepts,
                      std::function<void(Tick&, const void*)> take) {
    std::vector<Engine::Bid>& bids = engine_->takers[type];
    const auto place = std::ranges::lower_bound(bids, rank, std::greater<>(), &Engine::Bid::rank);
    if (place != bids.end() && place->rank == rank) {
        throw InputError(
            fmt::format("the systems {} and {} both take one kind of hand-over at rank {}; change one rank",
                        engine_->systems[place->taker.system].info.name, engine_->systems[system_].info.name, rank));
    }
    bids.insert(place, {rank, std::move(accepts), {system_, std::move(take)}});
}

void Setup::groups(const FieldName& group, const FieldName& field) {
    engine_->groups[group.key].push_back(field);
}

void Setup::books(const Account& account, const std::string& substance, std::string about, std::int64_t scale) {
    owns(account, std::move(about));
    engine_->ledger.add_account(substance, account, scale);
}

void Setup::counts(const std::string& substance, std::function<std::int64_t(const View&)> count) {
    engine_->ledger.add_count(substance, std::move(count));
}

Sleep Setup::sleeps(SleepRule rule) {
    engine_->sleepers.push_back({std::move(rule), std::nullopt});
    return {engine_->sleepers.size() - 1};
}

}  // namespace retick
