#include "sim/terrain/editor.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace retick::terrain {
namespace {

/// Leaves are painted in parallel and committed in order, this many at a time, which bounds the memory for drafts.
constexpr std::size_t batch_leaves = 1024;
constexpr std::size_t leaves_per_task = 32;

struct Drafts {
    std::vector<Canvas> canvases;
};

/// A patch that reaches into a leaf.
struct Touch {
    ChunkId leaf = 0;
    std::uint32_t patch = 0;
};

}  // namespace

bool Editor::paint(const Box& box, const std::function<void(Canvas&)>& brush) const {
    std::vector<ChunkId> leaves;
    tick_->read(material).layout().for_each_chunk(box, [&](ChunkId leaf) { leaves.push_back(leaf); });
    return paint_leaves(leaves, [&](Canvas& canvas, std::size_t /*index*/) { brush(canvas); });
}

bool Editor::apply(std::span<const Patch> patches) const {
    const Layout layout = tick_->read(material).layout();
    std::vector<Touch> touches;
    for (std::uint32_t patch = 0; patch < patches.size(); ++patch) {
        layout.for_each_chunk(patches[patch].box, [&](ChunkId leaf) { touches.push_back({leaf, patch}); });
    }
    std::ranges::stable_sort(touches, {}, &Touch::leaf);
    std::vector<ChunkId> leaves;
    for (const Touch& touch : touches) {
        if (leaves.empty() || leaves.back() != touch.leaf) leaves.push_back(touch.leaf);
    }
    return paint_leaves(leaves, [&](Canvas& canvas, std::size_t index) {
        auto touch = std::ranges::lower_bound(touches, leaves[index], {}, &Touch::leaf);
        for (; touch != touches.end() && touch->leaf == leaves[index]; ++touch) {
            canvas.fill(patches[touch->patch].box, patches[touch->patch].voxel);
        }
    });
}

bool Editor::paint_leaves(std::span<const ChunkId> leaves,
                          const std::function<void(Canvas&, std::size_t)>& brush) const {
    const auto materials = tick_->write(material);
    const auto colours = tick_->write(colour);
    const bool is_heard = tick_->is_heard<Edited>();
    std::vector<Canvas>& canvases = tick_->cache<Drafts>().canvases;
    canvases.resize(std::max(canvases.size(), std::min(leaves.size(), batch_leaves)));

    Edited edited{.cause = cause_};
    std::int64_t gain = 0;
    bool changed = false;
    for (std::size_t first = 0; first < leaves.size(); first += batch_leaves) {
        const std::span<Canvas> batch = std::span(canvases).first(std::min(batch_leaves, leaves.size() - first));
        const auto draft = [&](std::size_t index) {
            batch[index].open(materials, colours, leaves[first + index]);
            brush(batch[index], first + index);
            batch[index].compare(is_heard);
        };
        tick_->parallel_for(batch.size(), draft, leaves_per_task);
        for (const Canvas& canvas : batch) {
            canvas.commit(materials, colours);
            changed = changed || canvas.materials_changed_ || canvas.colours_changed_;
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
