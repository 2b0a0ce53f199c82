#include "sim/systems/plants/stand.hpp"

#include <algorithm>
#include <cstdlib>

#include "sim/space/occupants.hpp"
#include "sim/space/voxels.hpp"
#include "sim/systems/plants/foliage.hpp"

namespace retick::plants {
namespace {

/// The order of tops: the higher voxel, and of two that are level the first in order of x and y.
bool is_above(Int3 a, Int3 b) {
    return a.z != b.z ? a.z > b.z : a < b;
}

void count_mark(Tree& tree, std::uint16_t mark, int change) {
    const bool is_leaf = (mark & leaf_bit) != 0;
    (is_leaf ? tree.full_leaves : tree.full_wood) += change;
    if ((mark & lost_bit) == 0) (is_leaf ? tree.leaves : tree.wood) += change;
}

/// Finds the top again, at or below the last one, if that has gone.
void lower_top(const Grid3<std::uint16_t>::Reader& members, std::uint32_t slot, Tree& tree) {
    if (slot_in(members.at(tree.top)) == slot) return;
    const Box around = Box{tree.foot, tree.foot}.grown(tree.spread);
    std::optional<Int3> found;
    for (int z = tree.top.z; z >= 0 && tree.is_standing() && !found; --z) {
        Box{{around.low.x, around.low.y, z}, {around.high.x, around.high.y, z}}.for_each([&](Int3 at) {
            if (!found && slot_in(members.at(at)) == slot) found = at;
        });
    }
    tree.top = found.value_or(tree.foot);
}

bool is_made_of(const Species& species, bool is_leaf, MaterialId id) {
    return is_leaf ? id == species.foliage : id == species.wood || id == species.twig;
}

/// Frees the slots of the older half of the felled trees. Undo can still bring back their voxels, as plain terrain.
void forget_felled(Tick& tick) {
    const auto rows = tick.write(trees);
    const auto members = tick.write(member);
    std::vector<RowId> felled = rows.ids();
    std::erase_if(felled, [&](RowId id) { return rows.find(id)->is_standing(); });
    felled.resize(divide_up<std::size_t>(felled.size(), 2));
    for (const RowId id : felled) rows.erase(id);
    const auto is_orphan = [&](std::uint16_t mark) { return mark != 0 && rows.id_at(mark & trees_max) == 0; };
    for (const ChunkId leaf : members.field().stored_chunks()) {
        if (std::ranges::none_of(members.leaf(leaf), is_orphan)) continue;
        std::ranges::replace_if(members.edit(leaf), is_orphan, 0);
        members.compact(leaf);
    }
}

}  // namespace

Changes::Changes(Tick& tick)
    : rows_(tick.write(trees)), members_(tick.write(member)), paints_(tick.write(leaf_paint)) {}

Tree* Changes::owner_of(std::uint16_t mark) {
    const RowId id = rows_.id_at(mark & trees_max);
    if (id == 0) return nullptr;
    if (std::ranges::find(changed_, id) == changed_.end()) changed_.push_back(id);
    return &rows_.edit(id);
}

void Changes::mark(Int3 at, std::uint16_t mark) {
    const std::uint16_t old = members_.at(at);
    if (old == mark) return;
    if (Tree* tree = owner_of(old)) count_mark(*tree, old, -1);
    members_.set(at, mark);
    if (old != 0 && (old ^ mark) != lost_bit) {
        paints_.set(at, 0);
        const ChunkId leaf = members_.layout().leaf_of(at);
        if (emptied_.empty() || emptied_.back() != leaf) emptied_.push_back(leaf);
    }
    Tree* tree = owner_of(mark);
    if (tree == nullptr) return;
    if ((mark & lost_bit) == 0 && (!tree->is_standing() || is_above(at, tree->top))) tree->top = at;
    count_mark(*tree, mark, 1);
    tree->spread = std::max({tree->spread, std::abs(at.x - tree->foot.x), std::abs(at.y - tree->foot.y)});
}

void Changes::finish() {
    for (const RowId id : changed_) {
        Tree& tree = rows_.edit(id);
        lower_top(members_, rows_.slot_of(id), tree);
        tree.health = std::min(tree.health, leaf_share(tree));
    }
    for (const ChunkId leaf : emptied_) {
        members_.compact(leaf);
        paints_.compact(leaf);
    }
}

Room::Room(const View& view, const Box& voxels) {
    if (!voxels.empty()) things_ = space::Occupants(view).in(space::Aabb::of(voxels));
}

bool Room::is_clear(Int3 voxel, bool is_wood) const {
    const space::Aabb cube = space::Aabb::of_voxel(voxel);
    return std::ranges::none_of(things_, [&](const space::Occupant* thing) {
        if (!(is_wood || thing->is_solid) || !thing->bounds.overlaps(cube)) return false;
        if (!thing->shape) return true;
        // The middle of the voxel, and points near its corners, edges and faces.
        bool is_inside = false;
        Box{{-1, -1, -1}, {1, 1, 1}}.for_each([&](Int3 way) {
            is_inside = is_inside || thing->contains(cube.middle() + Vec3::corner_of(way) * Fixed::ratio(7, 16));
        });
        return is_inside;
    });
}

Box reach_of(const View& view, const Tree& tree) {
    const Box around = Box{tree.foot, tree.foot}.grown(tree.spread);
    return Box{{around.low.x, around.low.y, 0}, {around.high.x, around.high.y, view.world().size.z}}.clipped(
        view.world().bounds());
}

bool is_fertile(const View& view, const space::Media& media, Int3 foot) {
    return is_porous(view, foot - Int3{0, 0, 1}) && media.water().share_of(foot) < Fixed::ratio(1, 2);
}

int full_height_of(const World& world, const Species& species, Int3 foot, Random random) {
    const std::int64_t usual = (species.height_m / world.voxel).scaled(random.with(-1).between(80, 120), 100);
    return static_cast<int>(std::clamp<std::int64_t>(usual, 1, std::min(height_max, world.size.z - foot.z)));
}

bool has_vacancy(const View& view) {
    const auto rows = view.read(trees);
    return rows.next_id() != 0 ||
           std::ranges::any_of(rows.ids(), [&](RowId id) { return !rows.find(id)->is_standing(); });
}

Fixed leaf_share(const Tree& tree) {
    if (tree.full_leaves <= 0) return {};
    return Fixed::ratio(std::clamp(tree.leaves + tree.resting, 0, tree.full_leaves), tree.full_leaves);
}

std::optional<Int3> ground_at(const View& view, int x, int y) {
    const auto& materials = view.shared<Materials>();
    const auto voxels = view.read(terrain::material);
    const auto members = view.read(member);
    Int3 at{x, y, view.world().size.z - 1};
    while (at.z >= 0 && voxels.layout().contains(at) && voxels.uniform(voxels.layout().leaf_of(at)) == air)
        at.z = at.z / leaf_side * leaf_side - 1;
    while (at.z >= 0 && (!materials.is_solid(voxels.at(at)) || slot_in(members.at(at)) != 0)) --at.z;
    ++at.z;
    return view.world().bounds().contains(at) ? std::optional(at) : std::nullopt;
}

bool plant(Tick& tick, const Figure& figure, const Lineage& lineage) {
    const auto& materials = tick.shared<Materials>();
    const auto voxels = tick.read(terrain::material);
    const auto members = tick.read(member);
    const auto rows = tick.write(trees);
    const Box bounds = tick.world().bounds();
    Box reach;
    for (const TreeVoxel& part : figure.voxels) reach = reach.joined({part.at, part.at});
    const Room room(tick, reach.clipped(bounds));

    const auto has_place = [&](const TreeVoxel& part) {
        if (!bounds.contains(part.at) || !room.is_clear(part.at, false)) return false;
        const std::uint16_t mark = members.at(part.at);
        return slot_in(mark) == 0 ? !materials.is_solid(voxels.at(part.at)) : !part.is_leaf && (mark & leaf_bit) != 0;
    };
    if (std::ranges::none_of(figure.voxels, has_place)) return false;
    if (rows.next_id() == 0) forget_felled(tick);
    const RowId id = rows.insert({.shape = lineage.shape,
                                  .foot = figure.foot,
                                  .species = figure.species->id,
                                  .height = lineage.height,
                                  .full_height = lineage.full_height,
                                  .palette = lineage.palette});

    terrain::Edit edit{.cause = terrain::Cause::growth};
    Changes changes(tick);
    for (const TreeVoxel& part : figure.voxels) {
        if (!has_place(part)) continue;
        changes.mark(part.at, static_cast<std::uint16_t>(rows.slot_of(id) | (part.is_leaf ? leaf_bit : 0)));
        terrain::append_voxel(edit.patches, part.at, part.voxel);
    }
    changes.finish();
    Tree& tree = rows.edit(id);
    tree.buds = tree.leaves;
    tree.health = leaf_share(tree);
    tick.send(std::move(edit));
    tick.send(Planted{id});
    return true;
}

void follow(Tick& tick, const terrain::Edited& edited) {
    const auto rows = tick.write(trees);
    // Of several trees planted together, the later ones have their marks before the terrain has their voxels.
    if (rows.last_id() == 0 || edited.cause == terrain::Cause::growth) return;
    const auto& flora = tick.shared<Flora>();
    const auto voxels = tick.read(terrain::material);
    const auto members = tick.read(member);
    const auto paints = tick.write(leaf_paint);
    Changes changes(tick);
    const auto look_at = [&](Int3 at, std::uint32_t paint) {
        const std::uint16_t mark = members.at(at);
        const Tree* owner = rows.find(rows.id_at(mark & trees_max));
        const Species* species = owner != nullptr ? flora.find(owner->species) : nullptr;
        if (species == nullptr) return;
        const bool is_leaf = (mark & leaf_bit) != 0;
        const bool is_there = is_made_of(*species, is_leaf, voxels.at(at));
        if (is_there == ((mark & lost_bit) == 0)) return;
        if (is_leaf && !is_there && paints.at(at) == 0) paints.set(at, paint | remembered_bit);
        changes.mark(at, mark ^ lost_bit);
        Tree& tree = rows.edit(rows.id_at(mark & trees_max));
        tree.crown_key = 0;
        if (!tree.is_standing()) tree.resting = 0;
    };
    for (const terrain::Patch& patch : edited.replaced) {
        members.layout().for_each_chunk(patch.box, [&](ChunkId leaf) {
            if (members.uniform(leaf) == 0) return;
            members.layout().cells(leaf).clipped(patch.box).for_each([&](Int3 at) { look_at(at, patch.voxel.colour); });
        });
    }
    changes.finish();
}

std::vector<Int3> voxels_of(const View& view, const Tree& tree) {
    std::vector<Int3> voxels;
    if (!tree.is_standing()) return voxels;
    const auto members = view.read(member);
    const std::uint32_t slot = slot_in(members.at(tree.top));
    const Box around = Box{tree.foot, tree.foot}.grown(tree.spread);
    Box{{around.low.x, around.low.y, 0}, {around.high.x, around.high.y, tree.top.z}}.for_each([&](Int3 at) {
        if (slot_in(members.at(at)) == slot) voxels.push_back(at);
    });
    return voxels;
}

}  // namespace retick::plants
