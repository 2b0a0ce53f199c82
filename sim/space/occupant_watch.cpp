#include "sim/space/occupant_watch.hpp"

#include <algorithm>

#include "sim/engine/state/state.hpp"

namespace retick::space {

std::optional<std::vector<RowId>> OccupantWatch::changed_rows(const View& view, const OccupantKind& kind) {
    const Field& table = *view.state().find(kind.table);
    std::vector<ChunkId> blocks = table.changed_since(cursors_[{kind.table.key, kind.table.key}]);
    for (const FieldName& name : kind.watches) {
        const Field* field = view.state().find(name);
        if (field == nullptr) continue;
        const std::vector<ChunkId> chunks = field->changed_since(cursors_[{kind.table.key, name.key}]);
        if (chunks.empty()) continue;
        const bool is_by_row = field->layout().kind() == FieldKind::blob;
        for (const ChunkId chunk : is_by_row ? chunks : table.stored_chunks())
            blocks.push_back(is_by_row ? chunk / block_rows : chunk);
    }
    if (blocks.empty()) return std::nullopt;
    std::ranges::stable_sort(blocks);
    blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());
    std::vector<RowId> rows;
    for (const ChunkId block : blocks) {
        for (std::uint32_t slot = block * block_rows; slot < (block + 1) * block_rows; ++slot) {
            if (const RowId row = table.id_at(slot); row != 0) rows.push_back(row);
        }
    }
    return rows;
}

}  // namespace retick::space
