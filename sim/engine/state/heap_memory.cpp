#include <map>
#include <new>

#include "sim/engine/state/chunk_memory.hpp"

namespace retick {
namespace {

/// A cache line, so that vector loads never straddle two and threads never share one.
constexpr std::align_val_t alignment{64};

struct Free {
    void operator()(std::byte* memory) const { ::operator delete(memory, alignment); }
};

class HeapMemory final : public ChunkMemory {
public:
    std::byte* allocate(ChunkId chunk, std::size_t bytes) override {
        auto& memory = chunks_[chunk];
        memory.reset(static_cast<std::byte*>(::operator new(bytes, alignment)));
        return memory.get();
    }

    void make_uniform(ChunkId chunk, std::span<const std::byte> /*record*/) override { chunks_.erase(chunk); }

private:
    std::map<ChunkId, std::unique_ptr<std::byte, Free>> chunks_;
};

}  // namespace

std::unique_ptr<ChunkMemory> make_heap_memory() {
    return std::make_unique<HeapMemory>();
}

}  // namespace retick
