#pragma once

#include <map>
#include <vector>

#include "sim/engine/schedule/view.hpp"
#include "sim/space/occupant.hpp"

namespace retick::water {

/// Finds the row that a table of the water's keeps for a thing, by the row's `thing`. It is a cache.
template <class Row>
class RowBook {
public:
    /// Call it before the rest, in each turn.
    void open(const View& view, const Table<Row>& table) {
        if (view.read(table).field().changed_since(cursor_).empty()) return;
        rows_.clear();
        view.read(table).for_each([&](RowId id, const Row& row) { rows_[row.thing] = id; });
    }
    /// Call it last, once every insertion and erasure has been noted.
    void close(const View& view, const Table<Row>& table) { view.read(table).field().changed_since(cursor_); }

    /// 0 if there is none.
    RowId row_of(space::OccupantId thing) const {
        const auto found = rows_.find(thing);
        return found != rows_.end() ? found->second : 0;
    }
    void note(space::OccupantId thing, RowId id) { rows_[thing] = id; }
    void forget(space::OccupantId thing) { rows_.erase(thing); }
    /// Appends the things of one kind that have a row.
    void append_kind(const View& view, const Table<Row>& table, std::uint32_t kind,
                     std::vector<space::OccupantId>& ids) {
        open(view, table);
        for (auto at = rows_.lower_bound({kind, 0}); at != rows_.end() && at->first.kind == kind; ++at)
            ids.push_back(at->first);
    }

private:
    std::map<space::OccupantId, RowId> rows_;
    Cursor cursor_;
};

}  // namespace retick::water
