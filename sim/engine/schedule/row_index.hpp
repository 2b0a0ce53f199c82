#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <type_traits>
#include <utility>
#include <vector>

#include "sim/engine/schedule/view.hpp"

namespace retick {

/// Finds the rows of a table by a key, without looking at the others. It follows the table's changes, so keeping it
/// costs what is written. Say what to index in a struct, and ask `rows_by` for it:
///
///     struct LogsByOwner {
///         static constexpr const auto& table = logs;
///         static RowKey key(const Log& log) { return log.owner; }
///     };
///     for (const RowId id : rows_by<LogsByOwner>(tick).with(beaver)) ...
class RowIndex {
public:
    /// How many rows have a key.
    std::size_t size() const { return entries_.size(); }
    /// Whether none has.
    bool empty() const { return entries_.empty(); }
    /// The rows with one key, in order of id.
    std::vector<RowId> with(std::uint64_t key) const;
    /// The first of them, or 0.
    RowId first_with(std::uint64_t key) const;
    /// All the rows that have a key, in order of key and then of id.
    std::vector<RowId> all() const;

protected:
    /// A key and an id. The id is 0 for a place that has no row, or a row that has no key.
    using Entry = std::pair<std::uint64_t, RowId>;
    using Block = std::array<Entry, block_rows>;

    std::vector<ChunkId> changed_blocks(const Field& table) { return table.changed_since(seen_); }
    void replace(ChunkId chunk, const Block& block);

private:
    Cursor seen_;
    std::set<Entry> entries_;
    std::map<ChunkId, Block> blocks_;
};

/// What a row is found by; nothing leaves it out of the index.
using RowKey = std::optional<std::uint64_t>;

namespace detail {

template <class Keys>
struct KeyedRowIndex : RowIndex {
    void update(const View& view) {
        using Record = typename std::remove_cvref_t<decltype(Keys::table)>::Record;
        const auto rows = view.read(Keys::table);
        for (const ChunkId chunk : changed_blocks(rows.field())) {
            const auto* records = reinterpret_cast<const Record*>(rows.field().data(chunk));
            Block block{};
            for (int place = 0; place < block_rows; ++place) {
                const auto id = static_cast<RowId>(records[place].id);
                if (rows.find(id) != &records[place].row) continue;
                if (const RowKey key = Keys::key(records[place].row)) block[place] = {*key, id};
            }
            replace(chunk, block);
        }
    }
};

}  // namespace detail

/// An index, brought up to date. Ask for it outside parallel passes, and again after the table is written.
template <class Keys>
const RowIndex& rows_by(const View& view) {
    auto& index = view.derived<detail::KeyedRowIndex<Keys>>();
    index.update(view);
    return index;
}

}  // namespace retick
