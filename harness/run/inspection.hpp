#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/run/playback.hpp"

namespace retick {

/// One record of a field.
struct Record {
    const FieldInfo* field = nullptr;
    Place at;
    /// One for each column, as `value_in` gives it.
    std::vector<Value> values;

    bool is_default() const;
    /// The number itself for a single unnamed column, and otherwise a table by column.
    Value to_value() const;
};

/// What every grid holds at a voxel; for a 2D grid, each layer.
std::vector<Record> records_at(const State& state, Int3 voxel);

/// The rows of a table, the records of blobs or the one record of a global; with an id, only that row or blob.
std::vector<Record> rows_of(const Field& field, std::optional<std::int64_t> id);

struct FieldTotals {
    /// Those that are not all zeros.
    std::int64_t records = 0;
    /// The sum of each column.
    Record sums;
};

FieldTotals totals_of(const Field& field);

struct RecordChange {
    std::int64_t tick = 0;
    std::string system;
    Record before;
    Record after;
};

/// Runs the ticks of a range, and returns each change to the records that `select` picks, with the turn that made it.
std::vector<RecordChange> history_of(Session& session, TickRange ticks,
                                     const std::function<std::vector<Record>(const State&)>& select);

/// The same for an outside game, which has one turn.
std::vector<RecordChange> history_of_game(Playback& playback, TickRange ticks,
                                          const std::function<std::vector<Record>(const State&)>& select);

}  // namespace retick
