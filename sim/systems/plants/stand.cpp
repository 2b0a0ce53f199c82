#include "sim/systems/plants/stand.hpp"

#include <algorithm>
#include <cstdlib>

namespace retick::plants {
namespace {

/// Adds a voxel to a list of patches, lengthening the last one where it can.
void append(std::vector<terrain::Patch>& patches, const TreeVoxel& part) {
    if (!patches.empty() && patches.back().voxel == part.voxel && patches.back().box.high + Int3{0, 0, 1} == part.at) {
        patches.back().box.high = part.at;
    } else {
        patches.push_back({{part.at, part.at}, part.voxel});
    }
}

/// The order of tops: the higher voxel, and of two that are level the first in order of x and y.
bool is_above(Int3 a, Int3 b) {
    return a.z != b.z ? a.z > b.z : a < b;
}

void gain(Tree& tree, Int3 at, bool is_leaf) {
    if (!tree.is_standing() || is_above(at, tree.top)) tree.top = at;
    ++(is_leaf ? tree.leaves : tree.wood);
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

/// Changes to trees that already stand, which `finish` completes.
class Changes {
public:
    explicit Changes(Tick& tick) : rows_(tick.write(trees)), members_(tick.write(member)) {}

    /// Null when there is no such tree.
    Tree* edit(std::uint32_t slot) {
        const RowId id = rows_.id_at(slot);
        if (rows_.find(id) == nullptr) return nullptr;
        if (std::ranges::find(changed_, id) == changed_.end()) changed_.push_back(id);
        return &rows_.edit(id);
    }
    void finish() const {
        for (const RowId id : changed_) {
            Tree& tree = rows_.edit(id);
            lower_top(members_, rows_.slot_of(id), tree);
            tree.health = std::min(tree.health, leaf_share(tree));
        }
    }

private:
    Table<Tree>::Writer rows_;
    Grid3<std::uint16_t>::Writer members_;
    std::vector<RowId> changed_;
};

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

bool has_vacancy(const View& view) {
    const auto rows = view.read(trees);
    return rows.next_id() != 0 ||
           std::ranges::any_of(rows.ids(), [&](RowId id) { return !rows.find(id)->is_standing(); });
}

Fixed leaf_share(const Tree& tree) {
    if (tree.full_leaves <= 0) return {};
    return Fixed::ratio(std::clamp(tree.leaves, 0, tree.full_leaves), tree.full_leaves);
}

std::optional<Int3> ground_at(const View& view, int x, int y) {
    const auto& materials = view.shared<Materials>();
    const auto voxels = view.read(terrain::material);
    const auto members = view.read(member);
    Int3 at{x, y, view.world().size.z - 1};
    while (at.z >= 0 && (!materials.is_solid(voxels.at(at)) || slot_in(members.at(at)) != 0)) --at.z;
    ++at.z;
    return view.world().bounds().contains(at) ? std::optional(at) : std::nullopt;
}

bool plant(Tick& tick, const Figure& figure) {
    const auto& materials = tick.shared<Materials>();
    const auto voxels = tick.read(terrain::material);
    const auto members = tick.write(member);
    const auto rows = tick.write(trees);
    const Box bounds = tick.world().bounds();

    const auto has_place = [&](const TreeVoxel& part) {
        if (!bounds.contains(part.at)) return false;
        const std::uint16_t mark = members.at(part.at);
        return slot_in(mark) == 0 ? !materials.is_solid(voxels.at(part.at)) : !part.is_leaf && (mark & leaf_bit) != 0;
    };
    if (std::ranges::none_of(figure.voxels, has_place)) return false;
    if (rows.next_id() == 0) forget_felled(tick);
    const std::uint32_t slot = rows.slot_of(rows.next_id());

    Tree tree{.foot = figure.foot, .species = figure.species->id};
    terrain::Edit edit{.cause = terrain::Cause::growth};
    Changes others(tick);
    for (const TreeVoxel& part : figure.voxels) {
        if (!has_place(part)) continue;
        if (Tree* other = others.edit(slot_in(members.at(part.at)))) {
            --other->leaves;
            --other->full_leaves;
        }
        members.set(part.at, static_cast<std::uint16_t>(slot | (part.is_leaf ? leaf_bit : 0)));
        gain(tree, part.at, part.is_leaf);
        tree.spread = std::max({tree.spread, std::abs(part.at.x - tree.foot.x), std::abs(part.at.y - tree.foot.y)});
        append(edit.patches, part);
    }
    others.finish();
    tree.full_leaves = tree.leaves;
    tree.health = leaf_share(tree);
    rows.insert(tree);
    tick.send(std::move(edit));
    return true;
}

void follow(Tick& tick, const terrain::Edited& edited) {
    const auto rows = tick.read(trees);
    // Of several trees planted together, the later ones have their marks before the terrain has their voxels.
    if (rows.last_id() == 0 || edited.cause == terrain::Cause::growth) return;
    const auto& flora = tick.shared<Flora>();
    const auto voxels = tick.read(terrain::material);
    const auto members = tick.write(member);
    Changes changes(tick);
    const auto look_at = [&](Int3 at) {
        const std::uint16_t mark = members.at(at);
        const Tree* owner = rows.find(rows.id_at(mark & trees_max));
        const Species* species = owner != nullptr ? flora.find(owner->species) : nullptr;
        if (species == nullptr) return;
        const bool is_leaf = (mark & leaf_bit) != 0;
        const bool is_there = is_made_of(*species, is_leaf, voxels.at(at));
        if (is_there == ((mark & lost_bit) == 0)) return;
        members.set(at, mark ^ lost_bit);
        Tree& tree = *changes.edit(mark & trees_max);
        if (is_there) {
            gain(tree, at, is_leaf);
        } else {
            --(is_leaf ? tree.leaves : tree.wood);
        }
    };
    for (const terrain::Patch& patch : edited.replaced) {
        members.layout().for_each_chunk(patch.box, [&](ChunkId leaf) {
            if (members.uniform(leaf) != 0) members.layout().cells(leaf).clipped(patch.box).for_each(look_at);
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
