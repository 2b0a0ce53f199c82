#include "sim/systems/terrain/canvas.hpp"

#include <algorithm>
#include <cstring>

#include "sim/systems/terrain/survey.hpp"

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

}  // namespace

void Canvas::open(const Voxels& voxels, ChunkId leaf) {
    leaf_ = leaf;
    cells_ = voxels.materials.layout().cells(leaf);
    materials_.old = voxels.materials.leaf(leaf).data();
    colours_.old = voxels.colours.leaf(leaf).data();
    ramps_.old = voxels.ramps.leaf(leaf).data();
    old_uniform_.reset();
    if (voxels.materials.uniform(leaf) && voxels.colours.uniform(leaf) && voxels.ramps.uniform(leaf)) {
        old_uniform_ = old(0);
    } else {
        for_each_plane([](auto& plane, auto /*member*/) { std::copy_n(plane.old, leaf_cells, plane.cells.begin()); });
    }
    uniform_ = old_uniform_;
}

void Canvas::fill(const Box& box, Voxel voxel) {
    if (voxel.material == air) voxel = {};
    const Box part = box.clipped(cells_);
    if (part.empty() || uniform_ == voxel) return;
    if (part.volume() == leaf_cells) {
        uniform_ = voxel;
        return;
    }
    spell_out();
    part.for_each([&](Int3 cell) {
        for_each_plane([&](auto& plane, auto member) { plane.cells[Layout::index_in_leaf(cell)] = voxel.*member; });
    });
}

void Canvas::spell_out() {
    if (!uniform_) return;
    for_each_plane([voxel = *uniform_](auto& plane, auto member) { plane.cells.fill(voxel.*member); });
    uniform_.reset();
}

void Canvas::compare(bool list_replaced) {
    replaced_.clear();
    if (uniform_ && old_uniform_) {
        const Voxel now = *uniform_;
        const Voxel before = *old_uniform_;
        for_each_plane([&](auto& plane, auto member) { plane.changed = now.*member != before.*member; });
        gain_ = (now.material != air ? leaf_cells : 0) - (before.material != air ? leaf_cells : 0);
        if (list_replaced && changed()) replaced_.push_back({cells_, before});
        return;
    }
    spell_out();
    for_each_plane([](auto& plane, auto /*member*/) {
        plane.changed = !std::equal(plane.cells.begin(), plane.cells.end(), plane.old);
    });
    gain_ = count_in_leaf(materials_.old, air) - count_in_leaf(materials_.cells.data(), air);
    if (list_replaced && changed()) list_replaced_voxels();
}

void Canvas::list_replaced_voxels() {
    std::array<std::uint8_t, leaf_cells> differs;
    for (int index = 0; index < leaf_cells; ++index) {
        differs[index] =
            ((materials_.old[index] ^ materials_.cells[index]) | (colours_.old[index] ^ colours_.cells[index]) |
             (ramps_.old[index] ^ ramps_.cells[index])) != 0
                ? 1
                : 0;
    }
    // A whole leaf of equal voxels joins into the one patch that `compare` gives a tile, so storage does not show.
    const int height = cells_.size().z;
    Box{cells_.low, {cells_.high.x, cells_.high.y, cells_.low.z}}.for_each([&](Int3 foot) {
        const int first = Layout::index_in_leaf(foot);
        constexpr std::array<std::uint8_t, leaf_side> unchanged{};
        if (std::memcmp(&differs[first], unchanged.data(), leaf_side) == 0) return;
        for (int z = 0; z < height; ++z) {
            if (differs[first + z] == 0) continue;
            const Voxel voxel = old(first + z);
            const int bottom = z;
            while (z + 1 < height && differs[first + z + 1] != 0 && (old_uniform_ || old(first + z + 1) == voxel)) ++z;
            append(replaced_, {{foot + Int3{0, 0, bottom}, foot + Int3{0, 0, z}}, voxel});
        }
    });
}

void Canvas::commit(const Writers& writers) const {
    const auto store = [&](const auto& grid, const auto& plane, auto member) {
        if (!plane.changed) return;
        if (uniform_) {
            grid.fill(cells_, (*uniform_).*member);
        } else {
            std::memcpy(grid.edit(leaf_).data(), plane.cells.data(), sizeof(plane.cells));
            grid.compact(leaf_);
        }
    };
    store(writers.materials, materials_, &Voxel::material);
    store(writers.colours, colours_, &Voxel::colour);
    store(writers.ramps, ramps_, &Voxel::ramp);
}

}  // namespace retick::terrain
