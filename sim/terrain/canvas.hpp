#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/terrain/events.hpp"

namespace retick::terrain {

/// A draft of one leaf of terrain. Any thread may paint its own; nothing reaches the state before `commit`.
class Canvas {
public:
    /// The part of the leaf that lies in the world.
    const Box& cells() const { return cells_; }
    /// Paints the part of a box that lies in this leaf. Covering the whole leaf touches no single voxel.
    void fill(const Box& box, Voxel voxel);

private:
    friend class Editor;

    /// Begins with what the leaf holds now.
    void open(const Grid3<MaterialId>::Reader& materials, const Grid3<std::uint32_t>::Reader& colours, ChunkId leaf);
    /// Works out what the painting changed; `replaced_` only if asked.
    void compare(bool list_replaced);
    void commit(const Grid3<MaterialId>::Writer& materials, const Grid3<std::uint32_t>::Writer& colours) const;
    void spell_out();
    void list_replaced_voxels();

    ChunkId leaf_ = 0;
    Box cells_;
    const MaterialId* old_materials_ = nullptr;
    const std::uint32_t* old_colours_ = nullptr;
    std::optional<Voxel> old_uniform_;

    /// While this has a value, the arrays are not in use.
    std::optional<Voxel> uniform_;
    std::array<MaterialId, leaf_cells> materials_{};
    std::array<std::uint32_t, leaf_cells> colours_{};

    bool materials_changed_ = false;
    bool colours_changed_ = false;
    /// In voxels that are not air.
    std::int64_t gain_ = 0;
    std::vector<Patch> replaced_;
};

}  // namespace retick::terrain
