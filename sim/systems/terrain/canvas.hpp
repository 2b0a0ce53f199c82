#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/space/voxels.hpp"

namespace retick::terrain {

/// A draft of one leaf of terrain. Any thread may paint its own; nothing reaches the state before `commit`.
class Canvas {
public:
    /// The part of the leaf that lies in the world.
    const Box& cells() const { return cells_; }
    /// What one of those cells holds in the draft.
    Voxel at(Int3 cell) const { return uniform_ ? *uniform_ : drafted(Layout::index_in_leaf(cell)); }
    /// Paints the part of a box that lies in this leaf. Covering the whole leaf touches no single voxel.
    void fill(const Box& box, Voxel voxel);

private:
    friend class Editor;

    /// The leaf's part of one field.
    template <class Cell>
    struct Plane {
        const Cell* old = nullptr;
        std::array<Cell, leaf_cells> cells{};
        bool changed = false;
    };
    struct Writers {
        Grid3<MaterialId>::Writer materials;
        Grid3<std::uint32_t>::Writer colours;
        Grid3<Ramp>::Writer ramps;
    };

    /// Calls `visit(plane, the member of Voxel that it holds)`.
    template <class Visit>
    void for_each_plane(Visit&& visit) {
        visit(materials_, &Voxel::material);
        visit(colours_, &Voxel::colour);
        visit(ramps_, &Voxel::ramp);
    }
    /// Begins with what the leaf holds now.
    void open(const Voxels& voxels, ChunkId leaf);
    /// Works out what the painting changed; `replaced_` only if asked.
    void compare(bool list_replaced);
    bool changed() const { return materials_.changed || colours_.changed || ramps_.changed; }
    void commit(const Writers& writers) const;
    void spell_out();
    void list_replaced_voxels();
    Voxel drafted(int index) const { return {materials_.cells[index], colours_.cells[index], ramps_.cells[index]}; }
    Voxel old(int index) const { return {materials_.old[index], colours_.old[index], ramps_.old[index]}; }

    ChunkId leaf_ = 0;
    Box cells_;
    std::optional<Voxel> old_uniform_;
    /// While this has a value, the planes' cells are not in use.
    std::optional<Voxel> uniform_;
    Plane<MaterialId> materials_;
    Plane<std::uint32_t> colours_;
    Plane<Ramp> ramps_;

    /// In voxels that are not air.
    std::int64_t gain_ = 0;
    std::vector<Patch> replaced_;
};

}  // namespace retick::terrain
