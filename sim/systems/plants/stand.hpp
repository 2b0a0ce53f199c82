#pragma once

#include <optional>
#include <vector>

#include "sim/space/media.hpp"
#include "sim/space/occupant.hpp"
#include "sim/systems/plants/fields.hpp"
#include "sim/systems/plants/figure.hpp"

// Keeps the trees' rows and `member` in step with the terrain.

namespace retick::plants {

/// The voxel above a column's highest solid one that is no part of a tree; nothing if that is outside the world.
std::optional<Int3> ground_at(const View& view, int x, int y);

/// Whether a voxel lies on porous ground and out of the water.
bool is_fertile(const View& view, const space::Media& media, Int3 foot);

/// Whether another tree can stand.
bool has_vacancy(const View& view);

/// In voxels: within a fifth of the species' own height, and no more than the world allows.
int full_height_of(const World& world, const Species& species, Int3 foot, Random random);

/// What a tree needs to grow on, as in Tree. A model has zeros.
struct Lineage {
    int height = 0;
    int full_height = 0;
    int palette = 0;
    std::uint64_t shape = 0;
};

/// The system sends itself this, to find a new tree's voxels in the terrain.
struct Planted {
    RowId id = 0;
};

/// Makes a row for a tree and sends its voxels to the terrain. It takes the place of air and of what is not solid, such
/// as grass, and its wood that of other trees' leaves. False, with nothing changed, if it finds no place at all.
/// There must be a vacancy.
bool plant(Tick& tick, const Figure& figure, const Lineage& lineage);

/// Notes the voxels that trees have lost, or have got back.
void follow(Tick& tick, const terrain::Edited& edited);

/// The most health that a tree can have: the share of its leaves that it has, or lacks only until spring.
Fixed leaf_share(const Tree& tree);

/// Changes to `member`, with the counts of the trees that they concern. `finish` completes them.
class Changes {
public:
    explicit Changes(Tick& tick);

    void mark(Int3 at, std::uint16_t mark);
    void finish();

private:
    /// The tree that a mark names, whether lost or not; null if there is none.
    Tree* owner_of(std::uint16_t mark);

    Table<Tree>::Writer rows_;
    Grid3<std::uint16_t>::Writer members_;
    Grid3<std::uint32_t>::Writer paints_;
    std::vector<RowId> changed_;
    std::vector<ChunkId> emptied_;
};

/// The things within some voxels, which plants do not grow into. It holds until Occupants are next asked for.
class Room {
public:
    Room(const View& view, const Box& voxels);

    /// Only solid things are in the way of a leaf or a blade. All are in the way of wood.
    bool is_clear(Int3 voxel, bool is_wood) const;

private:
    std::vector<const space::Occupant*> things_;
};

/// The voxels within which all marks of a tree lie.
Box reach_of(const View& view, const Tree& tree);

/// Calls `visit(Int3, mark)` for each voxel that a tree has or has lost.
template <class Visit>
void for_each_mark(const View& view, std::uint32_t slot, const Tree& tree, Visit&& visit) {
    const auto members = view.read(member);
    members.layout().for_each_chunk(reach_of(view, tree), [&](ChunkId leaf) {
        if (members.uniform(leaf) == 0) return;
        const auto marks = members.leaf(leaf);
        const Int3 origin = members.layout().origin(leaf);
        for (int index = 0; index < leaf_cells; ++index) {
            if ((marks[index] & trees_max) == slot) visit(origin + Layout::offset_in_leaf(index), marks[index]);
        }
    });
}

}  // namespace retick::plants
