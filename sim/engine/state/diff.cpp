#include "sim/engine/state/diff.hpp"

#include <algorithm>
#include <map>

namespace retick {
namespace {

/// One field of one side, which may lack it.
struct Side {
    const StateHash* hash = nullptr;
    std::size_t index = 0;

    const Field& field() const { return hash != nullptr ? hash->state()[index] : Field::absent(); }
    std::uint64_t sum() const { return hash != nullptr ? hash->field_sum(index) : 0; }
    std::vector<StateHash::Node> boxes() const {
        return hash != nullptr ? hash->boxes(index) : std::vector<StateHash::Node>();
    }
    std::vector<StateHash::Node> chunks(std::uint32_t box) const {
        return hash != nullptr ? hash->chunks(index, box) : std::vector<StateHash::Node>();
    }
};

/// A row is named by its id: ours, or theirs where we have none in that slot.
Place place_in(const FieldInfo& info, RecordAddress address, std::span<const std::byte> ours,
               std::span<const std::byte> theirs) {
    Place place = info.layout.place_of(address);
    if (info.layout.kind() != FieldKind::table || place[0] == 0) return place;
    const std::size_t offset = address.record * info.record_bytes();
    for (const std::span<const std::byte> side : {ours, theirs}) {
        const std::int64_t id = offset + info.record_bytes() <= side.size() ? info.columns[0].load(&side[offset]) : 0;
        if (id != 0 && info.layout.slot_of(static_cast<RowId>(id)) == place[0]) return {id};
    }
    return place;
}

FieldDifference diff_field(const Side& ours, const Side& theirs, std::size_t limit) {
    const FieldInfo& info = (ours.hash != nullptr ? ours : theirs).field().info();
    const bool comparable = theirs.hash == nullptr || info.same_shape(theirs.field().info());
    FieldDifference difference{.field = info.name};
    for (const std::uint32_t box : differing_nodes(ours.boxes(), theirs.boxes())) {
        for (const ChunkId chunk : differing_nodes(ours.chunks(box), theirs.chunks(box))) {
            ++difference.chunks;
            if (!comparable) continue;
            const auto cells = diff_chunk(info, chunk, ours.field().bytes(chunk), theirs.field().bytes(chunk),
                                          limit - difference.cells.size());
            for (const CellDifference& cell : cells) {
                Place& at = difference.cells.emplace_back(cell).at;
                if (info.rows_of.empty()) continue;
                const Side& holder = ours.field().is_stored(chunk) ? ours : theirs;
                at[0] = holder.field().place_of({chunk, 0})[0];
            }
        }
    }
    return difference;
}

}  // namespace

std::vector<std::uint32_t> differing_nodes(std::span<const StateHash::Node> ours,
                                           std::span<const StateHash::Node> theirs) {
    std::vector<std::uint32_t> indices;
    while (!ours.empty() || !theirs.empty()) {
        const bool in_ours = theirs.empty() || (!ours.empty() && ours[0].index <= theirs[0].index);
        const bool in_theirs = ours.empty() || (!theirs.empty() && theirs[0].index <= ours[0].index);
        if (!in_ours || !in_theirs || ours[0] != theirs[0]) indices.push_back((in_ours ? ours : theirs)[0].index);
        ours = ours.subspan(in_ours ? 1 : 0);
        theirs = theirs.subspan(in_theirs ? 1 : 0);
    }
    return indices;
}

std::vector<CellDifference> diff_chunk(const FieldInfo& info, ChunkId chunk, std::span<const std::byte> ours,
                                       std::span<const std::byte> theirs, std::size_t limit) {
    const std::size_t record_bytes = info.record_bytes();
    const std::optional<std::int64_t> missing = info.chunk_bytes() != 0 ? std::optional<std::int64_t>(0) : std::nullopt;
    std::vector<CellDifference> cells;
    for (std::uint32_t record = 0; record < std::max(ours.size(), theirs.size()) / record_bytes; ++record) {
        for (const Column& column : info.columns) {
            if (cells.size() == limit) return cells;
            const auto value = [&](std::span<const std::byte> side) {
                return record < side.size() / record_bytes ? column.load(&side[record * record_bytes]) : missing;
            };
            if (value(ours) == value(theirs)) continue;
            cells.push_back({place_in(info, {chunk, record}, ours, theirs), column, value(ours), value(theirs)});
        }
    }
    return cells;
}

std::vector<FieldDifference> diff(const StateHash& ours, const StateHash& theirs, std::size_t limit) {
    std::map<std::string, std::pair<Side, Side>> fields;
    for (std::size_t index = 0; index < ours.state().size(); ++index) {
        fields[ours.state()[index].info().name].first = {&ours, index};
    }
    for (std::size_t index = 0; index < theirs.state().size(); ++index) {
        fields[theirs.state()[index].info().name].second = {&theirs, index};
    }
    std::vector<FieldDifference> differences;
    for (const auto& [name, sides] : fields) {
        if (sides.first.sum() != sides.second.sum())
            differences.push_back(diff_field(sides.first, sides.second, limit));
    }
    return differences;
}

}  // namespace retick
