#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "sim/engine/state/state.hpp"

namespace retick {

/// What snapshots are made of: the copies of a state's chunks in every generation that is still held. A table has each
/// chunk's newest version. One that has been replaced belongs to the newest held generation that sees it, and passes to
/// the one before when that is released. So recording counts no references and copies no index.
///
/// One thread records. Any may release and read.
class History {
public:
    using Generation = std::uint64_t;

    explicit History(std::size_t fields) : shelves_(fields) {}

    std::size_t fields() const { return shelves_.size(); }

    /// Copies chunks into the open generation, and returns how many bytes that took.
    std::size_t record(std::size_t field, const Field& source, std::span<const ChunkId> chunks);
    /// The generation is held until it is released.
    Generation close_generation();
    void release(Generation generation);

    /// Some chunks of each field.
    using Places = std::vector<std::vector<ChunkId>>;
    /// Adds every chunk that any generation has.
    void add_all(Places& places) const;
    /// Adds the chunks that were recorded between two held generations.
    void add_differences(Generation a, Generation b, Places& places) const;
    /// Gives chunks the content that they had in a held generation. Those that have it already are not stamped.
    void restore(Generation generation, Places places, State& target) const;

private:
    struct Free {
        void operator()(std::byte* memory) const;
    };
    using Buffer = std::unique_ptr<std::byte, Free>;

    struct Version {
        /// The whole chunk, one record of a uniform chunk, or nothing for the default.
        Buffer data;
        std::size_t size = 0;
        /// The first generation that sees it.
        Generation born = 0;
    };
    struct Replaced {
        std::uint32_t field = 0;
        ChunkId chunk = 0;
        Version version;
    };
    struct Shelf {
        std::vector<std::unique_ptr<std::array<Version, box_chunks>>> pages;
        /// Buffers for a whole chunk that are not in use.
        std::vector<Buffer> spare;
        std::size_t chunk_bytes = 0;

        Version& newest(ChunkId chunk);
        const Version* find(ChunkId chunk) const;
        Buffer make(std::size_t bytes);
        void recycle(Version& version);
    };

    std::vector<Shelf> shelves_;
    std::map<Generation, std::vector<Replaced>> held_;
    /// The list of the generation that was released last, empty, for its memory.
    std::vector<Replaced> spare_list_;
    Generation open_ = 1;
    mutable std::mutex mutex_;  // hazard-ok: it guards copies, whose content no order can change
};

}  // namespace retick
