#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "sim/engine/state/field.hpp"

namespace retick {

/// Owns the memory of a field's chunks. The field remembers each address, so reading never comes here.
class ChunkMemory {
public:
    ChunkMemory() = default;
    ChunkMemory(const ChunkMemory&) = delete;
    ChunkMemory& operator=(const ChunkMemory&) = delete;
    virtual ~ChunkMemory() = default;

    /// Memory for a chunk, with any content, in place of what it had. The address holds until the next call for it.
    virtual std::byte* allocate(ChunkId chunk, std::size_t bytes) = 0;
    /// Frees a chunk, all of whose records are now `record`; no bytes mean the default.
    virtual void make_uniform(ChunkId chunk, std::span<const std::byte> record) = 0;
};

/// One allocation for each chunk.
std::unique_ptr<ChunkMemory> make_heap_memory();

/// An OpenVDB tree: a chunk is one of its leaves, and a uniform chunk is a tile. Records are 1, 2 or 4 bytes.
std::unique_ptr<ChunkMemory> make_tree_memory(const FieldInfo& info);

}  // namespace retick
