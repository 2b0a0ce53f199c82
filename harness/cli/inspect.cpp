#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/io/quoting.hpp"
#include "harness/run/inspection.hpp"
#include "harness/run/missing_thing.hpp"
#include "harness/run/playback.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// `water.volume at 10,24`
std::string label_of(const Record& record) {
    return record.field->name + (record.at.empty() ? "" : " at " + to_string(record.at));
}

std::optional<Int3> chosen_voxel(const Arguments& arguments, const World& world) {
    if (!arguments.has("--at")) return std::nullopt;
    const Int3 voxel = arguments.numbers("--at", ',', 3).point();
    if (world.bounds().contains(voxel)) return voxel;
    const Int3 last = world.bounds().high;
    throw InputError(fmt::format("--at {} is outside the world, which runs from 0,0,0 to {},{},{}",
                                 *arguments.text("--at"), last.x, last.y, last.z));
}

const Field& chosen_table(const State& state, const std::string& name) {
    const Field* field = state.find(lower_case(name));
    if (field != nullptr && !field->layout().is_grid()) return *field;
    if (field != nullptr) throw InputError(fmt::format("{} is a grid, not a table; look at it with --at X,Y,Z", name));
    std::vector<std::string> known;
    for (const FieldInfo& info : state.infos()) {
        if (!info.layout.is_grid()) known.push_back(info.name);
    }
    throw InputError(fmt::format("there is no table \"{}\"; {}", name, suggestion(name, known)));
}

/// What the command line picks out of a state.
struct Selection {
    std::optional<Int3> voxel;
    std::optional<std::string> table;
    std::optional<std::int64_t> row;

    std::vector<Record> cells(const State& state) const {
        return voxel ? records_at(state, *voxel) : std::vector<Record>();
    }
    std::vector<Record> rows(const State& state) const {
        return table ? rows_of(chosen_table(state, *table), row) : std::vector<Record>();
    }
    std::vector<Record> operator()(const State& state) const {
        std::vector<Record> records = cells(state);
        std::ranges::move(rows(state), std::back_inserter(records));
        return records;
    }
};

Json show_records(const Console& console, const std::vector<Record>& records) {
    Json list = Json::list();
    for (const Record& record : records) {
        const bool is_unused_layer =
            record.field->layout.kind() == FieldKind::grid2 && record.at.size() == 3 && record.is_default();
        if (is_unused_layer) continue;
        console.say(fmt::format("  {} = {}", label_of(record), record.to_value().to_string()));
        list.append(Json::object({{"field", record.field->name}, {"at", record.at}, {"value", record.to_value()}}));
    }
    return list;
}

Json show_readings(const Console& console, const Simulation& simulation, Int3 voxel) {
    Json readings = Json::object();
    for (const SystemEntry& entry : simulation.systems()) {
        for (const Reading& reading : entry.readings) {
            const Value value = reading.read(simulation.view(), voxel);
            if (value.is_none()) continue;
            console.say(fmt::format("  {}: {}", reading.name, value.to_string()));
            readings.set(reading.name, value);
        }
    }
    return readings;
}

Json show_totals(const Console& console, const StateHash& hash) {
    const State& state = hash.state();
    Json list = Json::list();
    console.say(fmt::format("  {:<28}{:<8}{:>12}  {}", "field", "kind", "not zero", "sum"));
    for (std::size_t index = 0; index < state.size(); ++index) {
        const FieldInfo& info = state[index].info();
        const FieldTotals totals = totals_of(state[index]);
        console.say(fmt::format("  {:<27} {:<8}{:>12}  {}", info.name, name_of(info.layout.kind()), totals.records,
                                totals.sums.to_value().to_string()));
        list.append(Json::object({{"name", info.name},
                                  {"kind", name_of(info.layout.kind())},
                                  {"hash", hex(hash.field_sum(index))},
                                  {"records", totals.records},
                                  {"sum", totals.sums.to_value()}}));
    }
    return list;
}

void show_measurements(const Console& console, Session& session, Json& json) {
    Json ledger = Json::list();
    for (const Ledger::Balance& balance : session.simulation().balances()) {
        console.say(
            fmt::format("  ledger of {}: {} counted, {} booked", balance.substance, balance.counted, balance.booked));
        ledger.append(
            Json::object({{"substance", balance.substance}, {"counted", balance.counted}, {"booked", balance.booked}}));
    }
    Json probes = Json::object();
    for (const NamedProbe& probe : session.source().scenario().probes) {
        const Decimal value = session.simulation().measure(probe.probe);
        const std::optional<std::string> kind = missing_thing(session.simulation(), probe.probe);
        console.say(fmt::format("  probe {} = {}{}", probe.name, value.to_string(),
                                kind ? fmt::format(", as there is no such {} at this tick", *kind) : ""));
        probes.set(probe.name, value);
    }
    json.set("ledger", ledger);
    json.set("probes", probes);
}

Json show_history(const Console& console, const std::vector<RecordChange>& changes) {
    Json list = Json::list();
    console.say(counted(std::ssize(changes), "change"));
    for (const RecordChange& change : changes) {
        const Value before = change.before.to_value();
        const Value after = change.after.to_value();
        console.say(fmt::format("  tick {:<7} {:<10} {}: {} -> {}", change.tick, change.system, label_of(change.after),
                                before.to_string(), after.to_string()));
        list.append(Json::object({{"tick", change.tick},
                                  {"system", change.system},
                                  {"field", change.after.field->name},
                                  {"at", change.after.at},
                                  {"before", before},
                                  {"after", after}}));
    }
    return list;
}

Outcome inspect(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Console& console = invocation.console;
    Playback playback(*arguments.text("SOURCE"), *invocation.systems, invocation.session);
    const Selection selection{chosen_voxel(arguments, playback.world()), arguments.text("--table"),
                              arguments.integer("--row", 0, Layout::id_limit - 1)};
    const bool selects = selection.voxel || selection.table;
    if (selection.row && !selection.table) throw InputError("--row picks a row of a table; add --table NAME");
    std::optional<TickRange> range;
    if (const auto text = arguments.text("--history")) range = TickRange::parse(*text);
    if (range && !selects) throw InputError("--history follows a place; add --at X,Y,Z or --table NAME");
    const std::int64_t tick =
        arguments.integer("--tick", 0, ticks_max).value_or(range ? range->last : playback.last_tick());
    playback.require_tick(tick);

    std::vector<RecordChange> changes;
    const bool is_game = !playback.game_name().empty();
    if (is_game && selection.voxel) throw InputError("a game has no voxels; look at its state with --table NAME");
    if (range)
        changes =
            is_game ? history_of_game(playback, *range, selection) : history_of(playback.session(), *range, selection);
    const StateHash& hash = playback.at(tick);
    const std::vector<Record> rows = selection.rows(hash.state());
    console.say(fmt::format("{}, hash {}", tick_and_time(tick), hex(hash.sums().hash)));
    Json json = Json::object({{"tick", tick}, {"hash", hex(hash.sums().hash)}});
    const Simulation* simulation = playback.simulation();
    if (selection.voxel) json.set("at", Value(*selection.voxel));
    if (selection.voxel && simulation != nullptr)
        json.set("readings", show_readings(console, *simulation, *selection.voxel));
    if (selection.voxel) json.set("cells", show_records(console, selection.cells(hash.state())));
    if (selection.table) json.set("rows", show_records(console, rows));
    if (!selects) json.set("fields", show_totals(console, hash));
    if (!selects && simulation != nullptr) show_measurements(console, playback.session(), json);
    if (range) json.set("history", show_history(console, changes));
    return {json};
}

}  // namespace

CliCommand inspect_command() {
    return {
        .name = "inspect",
        .about = "Show the state at a tick: totals, a voxel, a table, or the history of a place",
        .options = {source_option,
                    {"--tick", "T", "The tick (default: the last, or the last of the history)"},
                    {"--at", "X,Y,Z", "Show what every grid holds at this voxel"},
                    {"--table", "NAME", "Show a table, a global or blobs"},
                    {"--row", "ID", "Only this row or blob"},
                    {"--history", "FROM:TO", "List each change of that voxel or table, and the system that made it"}},
        .examples =
            "  retick inspect bug.rtk --tick 412\n"
            "  retick inspect bug.rtk --at 40,24,10 --history 400:412",
        .run = inspect,
    };
}

}  // namespace retick
