#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/engine/state/field.hpp"

namespace retick {

/// The `digest_bytes` of chunks, taken by their writer while they were still in the processor's cache. It spares the
/// hash a second trip to memory when a system writes more than the cache holds. Such a system fills in its
/// `Tick::cache` of this type, and the scheduler looks there.
class FreshDigests {
public:
    /// For each chunk of a grid, the digest of its present content, or 0 where that is not known. Set an entry after
    /// the chunk's last write and before the field's next: any later write forgets it.
    std::span<std::uint64_t> of(const Field& field);
    /// The same, but empty for a field that `of` was never asked about.
    std::span<const std::uint64_t> known_of(const Field& field);

private:
    struct Known {
        const Field* field = nullptr;
        Cursor cursor;
        std::vector<std::uint64_t> digests;
    };

    std::vector<Known> known_;
    std::vector<ChunkId> changed_;
};

}  // namespace retick
