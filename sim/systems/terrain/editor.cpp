#include "sim/systems/terrain/editor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "sim/space/materials.hpp"

namespace retick::terrain {
namespace {

/// Leaves are painted in parallel and committed in order, this many at a time, which bounds the memory for drafts.
constexpr std::size_t batch_leaves = 1024;
constexpr std::size_t leaves_per_task = 32;

struct Drafts {
    std::vector<Canvas> canvases;
};

/// Patches, sorted into the leaves that they reach.
class PatchIndex {
public:
    PatchIndex(const Layout& layout, std::span<const Patch> patches) : layout_(layout) {
        for (const Patch& patch : patches) {
            layout.for_each_chunk(patch.box, [&](ChunkId leaf) { touches_.push_back({leaf, &patch}); });
        }
        std::ranges::stable_sort(touches_, {}, &Touch::leaf);
    }

    std::vector<ChunkId> leaves() const {
        std::vector<ChunkId> all;
        for (const Touch& touch : touches_) {
            if (all.empty() || all.back() != touch.leaf) all.push_back(touch.leaf);
        }
        return all;
    }

    /// Calls `visit(const Patch&)` for those that reach a canvas, in their first order.
    template <class Visit>
    void for_each_on(const Canvas& canvas, Visit&& visit) const {
        const ChunkId leaf = layout_.leaf_of(canvas.cells().low);
        for (const Touch& touch : std::ranges::equal_range(touches_, leaf, {}, &Touch::leaf)) visit(*touch.patch);
    }

private:
    struct Touch {
        ChunkId leaf = 0;
        const Patch* patch = nullptr;
    };

    Layout layout_;
    std::vector<Touch> touches_;
};

void fill_keeping_shapes(Canvas& canvas, const Patch& patch) {
    patch.box.clipped(canvas.cells()).for_each([&](Int3 cell) {
        canvas.fill({cell, cell}, {patch.voxel.material, patch.voxel.colour, canvas.at(cell).ramp});
    });
}

/// It is no assertion, as a fault may put any number in a voxel, which undo or a falling chunk then hands back.
void warn_of_undefined(Tick& tick, std::span<const Patch> patches) {
    const auto& materials = tick.shared<Materials>();
    const auto found = std::ranges::find_if(patches, [&](const Patch& patch) {
        return materials[patch.voxel.material].name.empty() || patch.voxel.ramp >= ramp_count;
    });
    if (found == patches.end()) return;
    tick.warn(fmt::format("an edit of terrain has material {} and ramp {}, of which one is not defined",
                          found->voxel.material, found->voxel.ramp));
}

}  // namespace

bool Editor::paint(const Box& box, const std::function<void(Canvas&)>& brush, std::span<const Patch> over) const {
    const Layout layout = tick_->read(material).layout();
    std::vector<ChunkId> leaves;
    layout.for_each_chunk(box, [&](ChunkId leaf) { leaves.push_back(leaf); });
    const PatchIndex index(layout, over);
    return paint_leaves(leaves, [&](Canvas& canvas) {
        brush(canvas);
        index.for_each_on(canvas, [&](const Patch& patch) { canvas.fill(patch.box, patch.voxel); });
    });
}

bool Editor::apply(std::span<const Patch> patches) const {
    warn_of_undefined(*tick_, patches);
    const PatchIndex index(tick_->read(material).layout(), patches);
    return paint_leaves(index.leaves(), [&](Canvas& canvas) {
        index.for_each_on(canvas, [&](const Patch& patch) {
            // A scorched slope is still a slope.
            if (cause_ == Cause::burn) {
                fill_keeping_shapes(canvas, patch);
            } else {
                canvas.fill(patch.box, patch.voxel);
            }
        });
    });
}

void Editor::transfer(std::span<const Patch> patches, std::int64_t gain) const {
    apply(patches);
    tick_->book(booked, -gain);
}

bool Editor::paint_leaves(std::span<const ChunkId> leaves, const std::function<void(Canvas&)>& brush) const {
    const Voxels voxels(*tick_);
    const Canvas::Writers writers{tick_->write(material), tick_->write(colour), tick_->write(ramp)};
    const bool is_heard = tick_->is_heard<Edited>();
    std::vector<Canvas>& canvases = tick_->cache<Drafts>().canvases;
    canvases.resize(std::max(canvases.size(), std::min(leaves.size(), batch_leaves)));

    Edited edited{.cause = cause_, .stroke = stroke_};
    std::int64_t gain = 0;
    bool changed = false;
    for (std::size_t first = 0; first < leaves.size(); first += batch_leaves) {
        const std::span<Canvas> batch = std::span(canvases).first(std::min(batch_leaves, leaves.size() - first));
        const auto draft = [&](std::size_t index) {
            batch[index].open(voxels, leaves[first + index]);
            brush(batch[index]);
            batch[index].compare(is_heard);
        };
        tick_->parallel_for(batch.size(), draft, leaves_per_task);
        for (const Canvas& canvas : batch) {
            canvas.commit(writers);
            changed = changed || canvas.changed();
            gain += canvas.gain_;
            edited.replaced.insert(edited.replaced.end(), canvas.replaced_.begin(), canvas.replaced_.end());
        }
    }
    tick_->count("leaves_painted", std::ssize(leaves));
    tick_->book(booked, gain);
    for (const Patch& patch : edited.replaced) edited.bounds = edited.bounds.joined(patch.box);
    if (changed) tick_->send(std::move(edited));
    return changed;
}

}  // namespace retick::terrain
