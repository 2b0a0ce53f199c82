#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "harness/replay/records.hpp"
#include "harness/replay/replay_file.hpp"

namespace retick {

/// Remembers which pack of a replay holds each chunk of one field, so that a keyframe writes only what changed and
/// points at the rest. Its memory follows the size of the field, and not the length of the run.
class FieldPacks {
public:
    /// Brings the file up to date with the field, and returns the packs that make it up. The hash is up to date.
    std::vector<Keyframe::Pack> write(ReplayFile& file, const StateHash& hash, std::size_t field);

private:
    struct Pack {
        std::vector<ChunkId> chunks;
        std::vector<bool> outdated;
        std::size_t current = 0;
        std::size_t bytes = 0;
        std::uint64_t mask = 0;
        bool mask_is_stale = false;
    };
    struct Stored {
        std::uint64_t digest = 0;
        std::uint64_t pack = 0;
    };

    std::vector<ChunkId> take_changes(const StateHash& hash, std::size_t field);
    void retire_packs(std::vector<ChunkId>& to_write);

    Cursor cursor_;
    /// By offset.
    std::map<std::uint64_t, Pack> packs_;
    std::unordered_map<ChunkId, Stored> stored_;
};

}  // namespace retick
