#include <openvdb/tree/InternalNode.h>
#include <openvdb/tree/LeafNode.h>
#include <openvdb/tree/RootNode.h>

#include <algorithm>

#include "sim/engine/state/chunk_memory.hpp"

namespace retick {
namespace {

template <class Cell>
class TreeMemory final : public ChunkMemory {
public:
    explicit TreeMemory(const Layout& layout) : layout_(layout) {}

    std::byte* allocate(ChunkId chunk, std::size_t /*bytes*/) override {
        return reinterpret_cast<std::byte*>(root_.touchLeaf(origin(chunk))->buffer().data());
    }

    void make_uniform(ChunkId chunk, std::span<const std::byte> record) override {
        Cell value = 0;
        std::ranges::copy(record, reinterpret_cast<std::byte*>(&value));
        root_.addTile(Leaf::LEVEL + 1, origin(chunk), value, value != 0);
    }

private:
    // OpenVDB's usual shape. The bare root node spares us the Tree class, whose virtual functions would compile all
    // of the library's input and output for each type of cell.
    using Leaf = openvdb::tree::LeafNode<Cell, 3>;
    using Root = openvdb::tree::RootNode<openvdb::tree::InternalNode<openvdb::tree::InternalNode<Leaf, 4>, 5>>;
    static_assert(Leaf::SIZE == leaf_cells);

    openvdb::Coord origin(ChunkId chunk) const {
        const Int3 cell = layout_.origin(chunk);
        return {cell.x, cell.y, cell.z};
    }

    Layout layout_;
    Root root_{Cell{0}};
};

}  // namespace

std::unique_ptr<ChunkMemory> make_tree_memory(const FieldInfo& info) {
    switch (info.record_bytes()) {
        case 1: return std::make_unique<TreeMemory<std::uint8_t>>(info.layout);
        case 2: return std::make_unique<TreeMemory<std::uint16_t>>(info.layout);
        case 4: return std::make_unique<TreeMemory<std::uint32_t>>(info.layout);
        default: throw InputError("the cells of the 3D grid " + info.name + " are not 1, 2 or 4 bytes");
    }
}

}  // namespace retick
