#include "sim/engine/schedule/sleep.hpp"

#include <algorithm>

namespace retick {
namespace {

constexpr std::size_t tests_per_task = 32;

// The flags of `dirty_flags_`.
constexpr std::uint8_t chunk_dirty = 1;
constexpr std::uint8_t neighbours_dirty = 2;

/// Whether the tiles of one grid lie exactly over those of another.
bool share_tiles(const Layout& a, const Layout& b) {
    return a.kind() == FieldKind::grid2 && b.kind() == FieldKind::grid2 && a.cell_size() == b.cell_size() &&
           a.extent().x == b.extent().x && a.extent().y == b.extent().y;
}

Layout sleeping_layout(const State& state, const FieldName& name) {
    const Field* field = state.find(name);
    RETICK_ASSERT(field != nullptr && field->layout().is_grid(),
                  std::string(name.name) + " is not a grid, so it cannot sleep");
    const Layout& layout = field->layout();
    if (layout.kind() == FieldKind::grid3) return layout;
    return Layout(FieldKind::grid2, {layout.extent().x, layout.extent().y, 1}, layout.cell_size());
}

}  // namespace

AwakeSet::AwakeSet(const State& state, const SleepRule& rule)
    : layout_(sleeping_layout(state, rule.chunks_of)), reach_(rule.reach), dirty_flags_(layout_.chunk_limit()) {
    for (const FieldName& name : rule.watches) {
        if (const Field* field = state.find(name)) watches_.push_back({field, {}});
    }
}

std::span<const ChunkId> AwakeSet::all() {
    if (all_.empty()) {
        layout_.for_each_chunk(Box::of_size(layout_.extent()), [&](ChunkId chunk) { all_.push_back(chunk); });
        std::ranges::stable_sort(all_);
    }
    return all_;
}

std::span<const ChunkId> AwakeSet::update(const std::function<bool(ChunkId)>& has_work, Workers& workers) {
    collect_dirty();
    if (dirty_.empty()) return awake_;
    std::vector<std::uint8_t> answers(dirty_.size());
    workers.run(
        dirty_.size(), [&](std::size_t index) { answers[index] = has_work(dirty_[index]) ? 1 : 0; }, tests_per_task);

    std::erase_if(awake_, [&](ChunkId chunk) { return dirty_flags_[chunk] != 0; });
    for (std::size_t index = 0; index < dirty_.size(); ++index) {
        if (answers[index] != 0) awake_.push_back(dirty_[index]);
        dirty_flags_[dirty_[index]] = 0;
    }
    dirty_.clear();
    std::ranges::stable_sort(awake_);
    return awake_;
}

void AwakeSet::collect_dirty() {
    bool everywhere = !std::exchange(started_, true);
    for (Watch& watch : watches_) {
        watch.field->collect_changes(watch.cursor, changed_);
        everywhere = everywhere || (!changed_.empty() && !watch.field->layout().is_grid());
        if (everywhere) continue;
        const Layout& source = watch.field->layout();
        if (!share_tiles(source, layout_)) {
            for (const ChunkId chunk : changed_) mark_dirty_near(source, chunk);
            continue;
        }
        // A tile tends to change in several fields and layers at once, and one look around it serves them all.
        const auto tiles = static_cast<ChunkId>(dirty_flags_.size());
        for (const ChunkId chunk : changed_) {
            std::uint8_t& flags = dirty_flags_[chunk % tiles];
            if ((flags & neighbours_dirty) == 0) mark_dirty_near(source, chunk);
            flags |= neighbours_dirty;
        }
    }
    if (everywhere) mark_dirty(Box::of_size(layout_.extent()));
}

void AwakeSet::mark_dirty_near(const Layout& source, ChunkId chunk) {
    const Box cells = source.cells(chunk);
    const Int3 one{1, 1, 1};
    const Box voxels = Box{cells.low * source.cell_size(), (cells.high + one) * source.cell_size() - one}.grown(reach_);
    const auto in_cells = [size = layout_.cell_size()](Int3 at) { return Int3{at.x / size, at.y / size, at.z / size}; };
    Box near = layout_.cell_size() == 1 ? voxels : Box{in_cells(voxels.low), in_cells(voxels.high)};
    if (source.kind() == FieldKind::grid2 || layout_.kind() == FieldKind::grid2) {
        near.low.z = 0;
        near.high.z = layout_.extent().z - 1;
    }
    mark_dirty(near);
}

void AwakeSet::mark_dirty(const Box& cells) {
    layout_.for_each_chunk(cells, [&](ChunkId chunk) {
        if (dirty_flags_[chunk] != 0) return;
        dirty_flags_[chunk] = chunk_dirty;
        dirty_.push_back(chunk);
    });
}

}  // namespace retick
