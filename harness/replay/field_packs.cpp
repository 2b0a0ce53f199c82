#include "harness/replay/field_packs.hpp"

#include <algorithm>

#include "harness/replay/state_codec.hpp"

namespace retick {
namespace {

// Left alone, a long run would scatter a field over ever more packs, each with a few current chunks. Two rules bound
// the cost of loading a keyframe by the size of its state: the remains of a pack that is mostly out of date are
// written again, and so are small packs when there are many.
constexpr std::size_t chunks_per_current_max = 4;
constexpr std::size_t small_pack_bytes = pack_bytes / 16;
constexpr std::ptrdiff_t small_packs_max = 16;

}  // namespace

std::vector<Keyframe::Pack> FieldPacks::write(ReplayFile& file, const StateHash& hash, std::size_t field) {
    std::vector<ChunkId> to_write = take_changes(hash, field);
    retire_packs(to_write);
    std::ranges::sort(to_write);

    Encoder out;
    for (std::span<const ChunkId> rest = to_write; !rest.empty(); out.clear()) {
        const std::span<const ChunkId> chunks = rest.first(encode_pack(out, hash.state()[field], rest));
        rest = rest.subspan(chunks.size());
        const std::uint64_t offset = file.append(BlockKind::pack, out.bytes());
        packs_[offset] = {
            {chunks.begin(), chunks.end()}, std::vector<bool>(chunks.size()), chunks.size(), out.bytes().size()};
        for (const ChunkId chunk : chunks) stored_[chunk] = {hash.chunk_digest(field, chunk), offset};
    }

    std::vector<Keyframe::Pack> list;
    for (auto& [offset, pack] : packs_) {
        if (std::exchange(pack.mask_is_stale, false))
            pack.mask = file.append(BlockKind::mask, encode_bits(pack.outdated));
        list.push_back({offset, pack.mask});
    }
    return list;
}

std::vector<ChunkId> FieldPacks::take_changes(const StateHash& hash, std::size_t field) {
    std::vector<ChunkId> changed;
    for (const ChunkId chunk : hash.state()[field].changed_since(cursor_)) {
        const std::uint64_t digest = hash.chunk_digest(field, chunk);
        if (const auto old = stored_.find(chunk); old != stored_.end()) {
            if (old->second.digest == digest) continue;
            Pack& pack = packs_.at(old->second.pack);
            pack.outdated[std::ranges::lower_bound(pack.chunks, chunk) - pack.chunks.begin()] = true;
            pack.mask_is_stale = true;
            --pack.current;
            stored_.erase(old);
        }
        // A chunk of defaults is simply in no pack.
        if (digest != 0) changed.push_back(chunk);
    }
    return changed;
}

void FieldPacks::retire_packs(std::vector<ChunkId>& to_write) {
    const auto is_small = [](const auto& entry) { return entry.second.bytes < small_pack_bytes; };
    const bool merge_small = std::ranges::count_if(packs_, is_small) > small_packs_max;
    std::erase_if(packs_, [&](const auto& entry) {
        const Pack& pack = entry.second;
        if (pack.current * chunks_per_current_max >= pack.chunks.size() && !(merge_small && is_small(entry))) {
            return false;
        }
        for (std::size_t number = 0; number < pack.chunks.size(); ++number) {
            if (!pack.outdated[number]) to_write.push_back(pack.chunks[number]);
        }
        return true;
    });
}

}  // namespace retick
