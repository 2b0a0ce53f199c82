#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "sim/state/field.hpp"

namespace retick {

/// What snapshots are made of: the copies of a state's chunks in every generation that is still held. Each chunk has a
/// chain of versions, newest first. A version that has been replaced belongs to the newest held generation that sees
/// it, and passes to the one before when that is released. So recording counts no references and copies no index.
///
/// One thread records. Any may release and read.
class History {
public:
    using Generation = std::uint64_t;
    /// Some chunks of each field.
    using Places = std::vector<std::vector<ChunkId>>;

    explicit History(std::size_t fields) : shelves_(fields) {}
    History(const History&) = delete;
    History& operator=(const History&) = delete;
    ~History();

    std::size_t fields() const { return shelves_.size(); }

    /// Copies chunks into the open generation, and returns how many bytes that took.
    std::size_t record(std::size_t field, const Field& source, std::span<const ChunkId> chunks);
    /// The generation is held until it is released.
    Generation close_generation();
    void release(Generation generation);

    /// Every chunk that any generation has.
    Places all() const;
    /// The chunks that were recorded between two held generations.
    Places differences(Generation a, Generation b) const;
    /// Gives chunks the content that they had in a held generation. Those that have it already are not stamped.
    void restore(Generation generation, std::size_t field, std::span<const ChunkId> chunks, Field& target) const;

private:
    struct Version;
    struct Shelf {
        /// The newest version of each chunk.
        std::vector<std::unique_ptr<std::array<Version*, box_chunks>>> pages;
        /// Freed versions with room for a whole chunk, linked by `older`.
        Version* spare = nullptr;
        std::size_t chunk_bytes = 0;

        Version*& newest(ChunkId chunk);
        const Version* find(ChunkId chunk, Generation generation) const;
        Version* make(std::size_t bytes);
        void free(Version* version);
    };

    std::vector<Shelf> shelves_;
    /// For each held generation, the replaced versions that belong to it, linked by `sibling`.
    std::map<Generation, Version*> held_;
    Generation open_ = 1;
    mutable std::mutex mutex_;  // hazard-ok: it guards copies, whose content no order can change
};

}  // namespace retick
