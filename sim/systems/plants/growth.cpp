#include "sim/systems/plants/growth.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/space/flood_fill.hpp"
#include "sim/space/voxels.hpp"
#include "sim/systems/plants/stand.hpp"

namespace retick::plants {
namespace {

/// A tree gets back one part in so many of its wood in place of a voxel of height.
constexpr int healing_parts = 12;

Figure figure_at(const View& view, const Species& species, const Tree& tree, int height) {
    return grow_figure({.species = &species,
                        .foot = tree.foot,
                        .height = height,
                        .palette = species.palette(tree.palette),
                        .random = std::bit_cast<Random>(tree.shape)},
                       view.world().bounds());
}

/// The voxels of a figure that a tree has or may take, and that such voxels join to its foot, nearest first.
std::vector<const TreeVoxel*> within_reach(const View& view, std::uint32_t slot, const Figure& figure) {
    const auto& flora = view.shared<Flora>();
    const auto voxels = view.read(terrain::material);
    const auto members = view.read(member);
    Box bounds;
    for (const TreeVoxel& part : figure.voxels) bounds = bounds.joined({part.at, part.at});
    const Room room(view, bounds);
    const auto has_place = [&](const TreeVoxel& part) {
        const std::uint16_t mark = members.at(part.at);
        const bool is_leaf_there = (mark & leaf_bit) != 0;
        if (slot_in(mark) == slot && (!is_leaf_there || part.is_leaf)) return true;
        const MaterialId there = voxels.at(part.at);
        const bool is_free = slot_in(mark) != 0 ? is_leaf_there && !part.is_leaf : there == air || flora.is_herb(there);
        return is_free && room.is_clear(part.at, !part.is_leaf);
    };
    space::VoxelMarks<const TreeVoxel*> waiting;
    for (const TreeVoxel& part : figure.voxels) {
        if (has_place(part)) waiting[part.at] = &part;
    }
    std::vector<const TreeVoxel*> reached;
    const auto reach = [&](Int3 at) {
        if (const TreeVoxel* part = std::exchange(waiting[at], nullptr)) reached.push_back(part);
    };
    reach(figure.foot);
    space::flood_fill(reached, [&](const TreeVoxel* from) {
        // Wood hangs on wood alone, so that a cut limb is not joined up again through its leaves.
        for (const Int3 face : space::face_steps) {
            const TreeVoxel* next = waiting[from->at + face];
            if (next != nullptr && (next->is_leaf || !from->is_leaf)) reach(next->at);
        }
        return true;
    });
    return reached;
}

/// Returns the voxels of wood that came back.
int heal(Tick& tick, std::uint32_t slot, const std::vector<const TreeVoxel*>& parts, int most) {
    const auto members = tick.read(member);
    terrain::Edit edit{.cause = terrain::Cause::growth};
    Changes changes(tick);
    int healed = 0;
    for (const TreeVoxel* part : parts) {
        if (healed == most) break;
        if (part->is_leaf || members.at(part->at) == slot) continue;
        changes.mark(part->at, static_cast<std::uint16_t>(slot));
        terrain::append_voxel(edit.patches, part->at, part->voxel);
        ++healed;
    }
    changes.finish();
    if (healed > 0) tick.send(std::move(edit));
    return healed;
}

/// Makes a tree exactly these voxels.
void reshape(Tick& tick, RowId id, const std::vector<const TreeVoxel*>& parts, const Foliage& crown) {
    const auto rows = tick.write(trees);
    const Tree tree = *rows.find(id);
    const std::uint32_t slot = rows.slot_of(id);
    const Species& species = *tick.shared<Flora>().find(tree.species);
    const terrain::Voxels voxels(tick);
    const auto members = tick.read(member);
    const auto paints = tick.write(leaf_paint);

    space::VoxelMarks<bool> stays;
    for (const TreeVoxel* part : parts) stays[part->at] = true;
    std::vector<Int3> outgrown;
    for_each_mark(tick, slot, tree, [&](Int3 at, std::uint16_t /*mark*/) {
        if (!stays[at]) outgrown.push_back(at);
    });

    terrain::Edit edit{.cause = terrain::Cause::growth};
    Changes changes(tick);
    for (const Int3 at : outgrown) {
        if (slot_in(members.at(at)) == slot) terrain::append_voxel(edit.patches, at, {});
        changes.mark(at, 0);
    }
    for (const TreeVoxel* part : parts) {
        const bool was_own = slot_in(members.at(part->at)) == slot;
        changes.mark(part->at, static_cast<std::uint16_t>(slot | (part->is_leaf ? leaf_bit : 0)));
        terrain::Voxel voxel = part->voxel;
        if (part->is_leaf) {
            voxel.colour = crown.paint(species, tree, part->at, voxel.colour);
            paints.set(part->at, voxel.colour != part->voxel.colour ? part->voxel.colour | remembered_bit : 0);
        }
        if (!was_own || voxels.at(part->at) != voxel) terrain::append_voxel(edit.patches, part->at, voxel);
    }
    Tree& grown = rows.edit(id);
    grown.buds = grown.leaves;
    grown.resting = 0;
    changes.finish();
    tick.send(std::move(edit));
}

}  // namespace

bool can_grow(const Tree& tree) {
    return tree.height > 0 && (tree.height < tree.full_height || tree.wood < tree.full_wood);
}

int grow(Tick& tick, RowId id, const Foliage& crown) {
    const auto rows = tick.write(trees);
    const Tree tree = *rows.find(id);
    const std::uint32_t slot = rows.slot_of(id);
    const bool is_wounded = tree.wood < tree.full_wood;
    const int height = std::clamp(is_wounded ? tree.height : tree.height + 1, 1, height_max);
    const Figure figure = figure_at(tick, *tick.shared<Flora>().find(tree.species), tree, height);
    const std::vector<const TreeVoxel*> parts = within_reach(tick, slot, figure);
    tick.count("figures_grown", 1);
    if (is_wounded) {
        const int healed = heal(tick, slot, parts, tree.full_wood / healing_parts + 1);
        if (healed > 0) {
            rows.edit(id).crown_key = 0;
            return healed;
        }
    }
    // A tree that is hemmed in, or whose crown is cut off from its foot, stays as it is.
    const int had = tree.wood + tree.leaves;
    const bool is_cramped = is_wounded ? parts.size() * 4 < static_cast<std::size_t>(had) * 3
                                       : parts.size() * 3 < figure.voxels.size() * 2 && std::ssize(parts) <= had;
    if (is_cramped) return 0;
    reshape(tick, id, parts, crown);
    rows.edit(id).height = height;
    return std::max(0, static_cast<int>(parts.size()) - had);
}

void rot(Tick& tick, RowId id, Fixed share) {
    const auto rows = tick.write(trees);
    const Tree tree = *rows.find(id);
    const std::uint32_t slot = rows.slot_of(id);
    const auto members = tick.read(member);
    const std::int64_t rotten = multiply_shift(tree.full_wood, share.raw, Fixed::fraction_bits) + 1;
    const auto is_own = [&](Int3 at) { return slot_in(members.at(at)) == slot; };
    const std::int64_t left = tree.wood + tree.leaves - rotten;
    space::VoxelMarks<bool> stays;
    if (left > 0 && is_own(tree.foot)) {
        for (const Int3 at : space::connected_voxels(tree.foot, is_own, static_cast<std::size_t>(left)))
            stays[at] = true;
    }
    std::vector<Int3> gone;
    for_each_mark(tick, slot, tree, [&](Int3 at, std::uint16_t /*mark*/) {
        if (!stays[at]) gone.push_back(at);
    });

    terrain::Edit edit{.cause = terrain::Cause::growth};
    Changes changes(tick);
    for (const Int3 at : gone) {
        if (is_own(at)) terrain::append_voxel(edit.patches, at, {});
        changes.mark(at, 0);
    }
    changes.finish();
    rows.edit(id).full_wood = tree.full_wood;
    if (!rows.find(id)->is_standing()) rows.erase(id);
    tick.send(std::move(edit));
}

}  // namespace retick::plants
