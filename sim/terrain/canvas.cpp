#include "sim/terrain/canvas.hpp"

#include <algorithm>

namespace retick::terrain {
namespace {

/// Adds a patch that overlaps no other, and joins the last ones for as long as they make a box.
void append(std::vector<Patch>& patches, Patch patch) {
    for (; !patches.empty() && patches.back().voxel == patch.voxel; patches.pop_back()) {
        const Box both = patches.back().box.joined(patch.box);
        if (both.volume() != patches.back().box.volume() + patch.box.volume()) break;
        patch.box = both;
    }
    patches.push_back(patch);
}

template <class Cell>
void store(const typename Grid3<Cell>::Writer& grid, ChunkId leaf, const std::array<Cell, leaf_cells>& cells) {
    std::ranges::copy(cells, grid.edit(leaf).begin());
    grid.compact(leaf);
}

}  // namespace

void Canvas::open(const Grid3<MaterialId>::Reader& materials, const Grid3<std::uint32_t>::Reader& colours,
                  ChunkId leaf) {
    leaf_ = leaf;
    cells_ = materials.layout().cells(leaf);
    old_materials_ = materials.leaf(leaf).data();
    old_colours_ = colours.leaf(leaf).data();
    old_uniform_.reset();
    if (materials.uniform(leaf) && colours.uniform(leaf)) {
        old_uniform_ = Voxel{*old_materials_, *old_colours_};
    } else {
        std::copy_n(old_materials_, leaf_cells, materials_.begin());
        std::copy_n(old_colours_, leaf_cells, colours_.begin());
    }
    uniform_ = old_uniform_;
}

void Canvas::fill(const Box& box, Voxel voxel) {
    if (voxel.material == air) voxel.colour = 0;
    const Box part = box.clipped(cells_);
    if (part.empty() || uniform_ == voxel) return;
    if (part.volume() == leaf_cells) {
        uniform_ = voxel;
        return;
    }
    spell_out();
    part.for_each([&](Int3 cell) {
        materials_[Layout::index_in_leaf(cell)] = voxel.material;
        colours_[Layout::index_in_leaf(cell)] = voxel.colour;
    });
}

void Canvas::spell_out() {
    if (!uniform_) return;
    materials_.fill(uniform_->material);
    colours_.fill(uniform_->colour);
    uniform_.reset();
}

void Canvas::compare(bool list_replaced) {
    replaced_.clear();
    if (uniform_ && old_uniform_) {
        materials_changed_ = uniform_->material != old_uniform_->material;
        colours_changed_ = uniform_->colour != old_uniform_->colour;
        gain_ = (uniform_->material != air ? leaf_cells : 0) - (old_uniform_->material != air ? leaf_cells : 0);
        if (list_replaced && uniform_ != old_uniform_) replaced_.push_back({cells_, *old_uniform_});
        return;
    }
    spell_out();
    materials_changed_ = !std::equal(materials_.begin(), materials_.end(), old_materials_);
    colours_changed_ = !std::equal(colours_.begin(), colours_.end(), old_colours_);
    gain_ = std::count(old_materials_, old_materials_ + leaf_cells, air) - std::ranges::count(materials_, air);
    if (list_replaced && (materials_changed_ || colours_changed_)) list_replaced_voxels();
}

void Canvas::list_replaced_voxels() {
    // A whole leaf of equal voxels joins into the one patch that `compare` gives a tile, so storage does not show.
    cells_.for_each([&](Int3 cell) {
        const int index = Layout::index_in_leaf(cell);
        const Voxel old{old_materials_[index], old_colours_[index]};
        if (old != Voxel{materials_[index], colours_[index]}) append(replaced_, {{cell, cell}, old});
    });
}

void Canvas::commit(const Grid3<MaterialId>::Writer& materials, const Grid3<std::uint32_t>::Writer& colours) const {
    if (uniform_) {
        if (materials_changed_) materials.fill(cells_, uniform_->material);
        if (colours_changed_) colours.fill(cells_, uniform_->colour);
    } else {
        if (materials_changed_) store(materials, leaf_, materials_);
        if (colours_changed_) store(colours, leaf_, colours_);
    }
}

}  // namespace retick::terrain
