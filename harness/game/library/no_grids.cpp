#include "sim/engine/state/chunk_memory.hpp"

namespace retick {

// It stands in for tree_memory.cpp, so that the library needs no OpenVDB.
std::unique_ptr<ChunkMemory> make_tree_memory(const FieldInfo& info) {
    throw InputError(info.name + " is a 3D grid, which no game has");
}

}  // namespace retick
