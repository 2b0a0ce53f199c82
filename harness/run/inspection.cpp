#include "harness/run/inspection.hpp"

#include <algorithm>
#include <map>

#include "harness/run/differences.hpp"

namespace retick {
namespace {

Record blank(const FieldInfo& field, Place at) {
    return {&field, std::move(at), std::vector<Value>(field.columns.size(), Value(Decimal()))};
}

/// A table's first slot holds the last id that it gave out, and is no row.
bool is_id_counter(const Field& field, ChunkId chunk, std::int64_t record) {
    return field.layout().kind() == FieldKind::table && chunk == 0 && record == 0;
}

Record record_at(const Field& field, RecordAddress address) {
    Record record{&field.info(), field.place_of(address)};
    const std::byte* bytes = field.data(address.chunk) + address.record * field.record_bytes();
    for (const Column& column : field.info().columns) record.values.push_back(value_in(column, column.load(bytes)));
    return record;
}

void add_changes(std::vector<RecordChange>& found, std::span<const Record> before, std::span<const Record> after,
                 std::int64_t tick, std::string_view system) {
    // A row may come or go, and counts as zeros where it is absent.
    std::map<std::pair<std::string_view, Place>, RecordChange> changes;
    const auto change_of = [&](const Record& record) -> RecordChange& {
        const Record zeros = blank(*record.field, record.at);
        const RecordChange none{tick, std::string(system), zeros, zeros};
        return changes.try_emplace({record.field->name, record.at}, none).first->second;
    };
    for (const Record& record : before) change_of(record).before = record;
    for (const Record& record : after) change_of(record).after = record;
    for (auto& [key, change] : changes) {
        if (change.before.values != change.after.values) found.push_back(std::move(change));
    }
}

class ChangeWatcher final : public Observer {
public:
    using Select = std::function<std::vector<Record>(const State&)>;

    ChangeWatcher(const Simulation& simulation, const Select& select) : simulation_(simulation), select_(select) {}

    void before_turn(std::size_t /*system*/) override { before_ = select_(simulation_.state()); }

    void after_turn(std::size_t system) override {
        add_changes(found_, before_, select_(simulation_.state()), simulation_.tick(),
                    simulation_.systems()[system].info.name);
    }

    std::vector<RecordChange> take() { return std::move(found_); }

private:
    const Simulation& simulation_;
    const Select& select_;
    std::vector<Record> before_;
    std::vector<RecordChange> found_;
};

}  // namespace

bool Record::is_default() const {
    return std::ranges::all_of(values, [](const Value& value) { return value == Value(Decimal()); });
}

Value Record::to_value() const {
    if (values.size() == 1 && field->columns[0].name == "value") return values[0];
    Value table = Value::table();
    for (std::size_t column = 0; column < values.size(); ++column)
        table.set(field->columns[column].name, values[column]);
    return table;
}

std::vector<Record> records_at(const State& state, Int3 voxel) {
    std::vector<Record> records;
    for (std::size_t index = 0; index < state.size(); ++index) {
        const Layout& layout = state[index].layout();
        if (!layout.is_grid()) continue;
        const bool flat = layout.kind() == FieldKind::grid2;
        const int size = layout.cell_size();
        for (int layer = 0; layer < (flat ? layout.extent().z : 1); ++layer) {
            if (const auto address = layout.locate({voxel.x / size, voxel.y / size, flat ? layer : voxel.z / size})) {
                records.push_back(record_at(state[index], *address));
            }
        }
    }
    return records;
}

std::vector<Record> rows_of(const Field& field, std::optional<std::int64_t> id) {
    const FieldKind kind = field.layout().kind();
    if (kind == FieldKind::global) return {record_at(field, {})};
    std::vector<ChunkId> chunks;
    if (!id) {
        chunks = field.stored_chunks();
    } else if (const auto address = field.locate({*id})) {
        chunks = {address->chunk};
    }
    std::vector<Record> rows;
    for (const ChunkId chunk : chunks) {
        for (std::uint32_t index = 0; index < field.bytes(chunk).size() / field.record_bytes(); ++index) {
            if (is_id_counter(field, chunk, index)) continue;
            Record row = record_at(field, {chunk, index});
            if (row.at[0] == id.value_or(row.at[0]) && (kind != FieldKind::table || !row.is_default())) {
                rows.push_back(std::move(row));
            }
        }
    }
    std::ranges::stable_sort(rows, {}, &Record::at);
    return rows;
}

FieldTotals totals_of(const Field& field) {
    const std::vector<Column>& columns = field.info().columns;
    std::vector<Int128> sums(columns.size());
    FieldTotals totals{.sums = {&field.info()}};
    for (const ChunkId chunk : field.stored_chunks()) {
        const std::span<const std::byte> bytes = field.bytes(chunk);
        const auto records = static_cast<std::int64_t>(bytes.size() / field.record_bytes());
        const std::int64_t repeats = field.is_uniform(chunk) ? records : 1;
        for (std::int64_t record = 0; record < records; record += repeats) {
            if (is_id_counter(field, chunk, record)) continue;
            bool is_default = true;
            for (std::size_t column = 0; column < columns.size(); ++column) {
                const std::int64_t stored = columns[column].load(&bytes[record * field.record_bytes()]);
                const Column& of = columns[column];
                sums[column] += (of.is_float ? number_in(of, stored).billionths() : widened(of, stored)) * repeats;
                is_default = is_default && stored == 0;
            }
            totals.records += is_default ? 0 : repeats;
        }
    }
    for (std::size_t column = 0; column < columns.size(); ++column) {
        totals.sums.values.emplace_back(columns[column].is_float
                                            ? Decimal::from_billionths(sums[column])
                                            : Decimal::ratio(sums[column], Int128{1} << columns[column].fraction_bits));
    }
    return totals;
}

std::vector<RecordChange> history_of(Session& session, TickRange ticks,
                                     const std::function<std::vector<Record>(const State&)>& select) {
    session.source().require_tick(ticks.first);
    session.source().require_tick(ticks.last);
    if (ticks.first > session.source().first_tick()) session.seek(ticks.first - 1);
    RETICK_ASSERT(session.next_tick() == ticks.first, "a history is taken from a new session");
    ChangeWatcher watcher(session.simulation(), select);
    while (session.next_tick() <= ticks.last) session.advance(ticks.contains(session.next_tick()) ? &watcher : nullptr);
    session.seek(ticks.last);  // says so if the way here has left the recording
    return watcher.take();
}

std::vector<RecordChange> history_of_game(Playback& playback, TickRange ticks,
                                          const std::function<std::vector<Record>(const State&)>& select) {
    playback.require_tick(ticks.first);
    playback.require_tick(ticks.last);
    std::vector<RecordChange> found;
    for (std::int64_t index = 0; index < ticks.count(); ++index) {
        const std::int64_t tick = ticks[index];
        const std::vector<Record> before =
            tick > playback.first_tick() ? select(playback.at(tick - 1).state()) : std::vector<Record>();
        add_changes(found, before, select(playback.at(tick).state()), tick, playback.game_name());
    }
    return found;
}

}  // namespace retick
