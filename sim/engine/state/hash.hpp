#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/engine/state/digest.hpp"
#include "sim/engine/state/state.hpp"

namespace retick {

/// Raised whenever equal states would get other hashes.
inline constexpr int hash_version = 1;

/// The two sums of a whole state.
struct StateSums {
    /// The sum of all chunk digests: the hash that users see.
    std::uint64_t hash = 0;
    /// The sum of each digest times the number of its region.
    std::uint64_t placed = 0;

    friend bool operator==(const StateSums&, const StateSums&) = default;
};

/// Sixteen bits of a field's sum, enough to say which fields differ. A field of defaults has tag 0.
constexpr std::uint16_t tag_of(std::uint64_t field_sum) {
    return static_cast<std::uint16_t>(field_sum);
}

/// Where a chunk is, whatever its field.
struct Region {
    enum class Kind : std::uint8_t { globals = 1, footprint, block, blob, elements };

    Kind kind = Kind::globals;
    /// A footprint is 32×32 voxels and is numbered in those steps. A block or a blob has only `x`. The
    /// elements of an array begin at `x`, and there are 2^y of them.
    std::uint32_t x = 0;
    std::uint32_t y = 0;

    static Region of(const Layout& layout, ChunkId chunk);
    std::uint64_t number() const {
        return std::uint64_t{static_cast<std::uint8_t>(kind)} << 44 | std::uint64_t{y} << 28 | x;
    }

    friend bool operator==(const Region&, const Region&) = default;
};

/// The one region in which two states differ, from their sums alone. Nothing when they differ in none or in several.
std::optional<Region> differing_region(const StateSums& a, const StateSums& b);

/// Runs `work(index)` for each index below `count`, on any threads.
using ParallelFor = std::function<void(std::size_t count, const std::function<void(std::size_t)>& work)>;

/// The `digest_bytes` of a field's chunks where they are known already, and otherwise 0 or none.
using KnownDigests = std::function<std::span<const std::uint64_t>(const Field& field)>;

/// The hash tree of one state: chunk digests, which add up to boxes, fields and the whole. It follows the state's
/// changes, so an update costs what changed; a new one hashes from scratch.
class StateHash {
public:
    /// A box or a chunk whose sum is not zero.
    struct Node {
        std::uint32_t index = 0;
        std::uint64_t sum = 0;

        friend bool operator==(const Node&, const Node&) = default;
    };

    /// The state outlives this, and gains no more fields.
    explicit StateHash(const State& state);

    StateSums update(const ParallelFor& parallel_for = {}, const KnownDigests& known_digests = {});

    const State& state() const { return *state_; }
    // These are as of the last update. `field` is an index into the state.
    const StateSums& sums() const { return sums_; }
    std::uint64_t field_sum(std::size_t field) const { return fields_[field].sum; }
    std::vector<Node> boxes(std::size_t field) const;
    std::vector<Node> chunks(std::size_t field, std::uint32_t box) const;
    std::uint64_t chunk_digest(std::size_t field, ChunkId chunk) const;

    /// How many bytes have been hashed so far.
    std::uint64_t bytes_hashed() const { return bytes_hashed_; }

private:
    struct BoxSums {
        std::uint64_t sum = 0;
        std::array<std::uint64_t, box_chunks> digests{};
    };
    struct FieldSums {
        Cursor cursor;
        std::uint64_t key = 0;
        /// The XXH3 of a chunk of defaults.
        std::uint64_t default_content = 0;
        std::uint64_t sum = 0;
        std::vector<std::unique_ptr<BoxSums>> boxes;
    };

    void digest_contents(const Field& field, std::span<const std::uint64_t> known, const ParallelFor& parallel_for);
    void commit(const Field& field, FieldSums& sums);

    const State* state_;
    std::vector<FieldSums> fields_;
    StateSums sums_;
    std::uint64_t bytes_hashed_ = 0;
    std::vector<ChunkId> changed_;
    std::vector<std::uint64_t> contents_;
};

/// The same sums for a state that lies in no store, such as an outside game's memory, taken from scratch.
class LooseHash {
public:
    explicit LooseHash(std::span<const FieldInfo> fields);

    /// Makes it the hash of a state of defaults.
    void clear();
    /// Each chunk is added at most once. `field` is an index into the fields.
    void add(std::size_t field, ChunkId chunk, std::span<const std::byte> bytes);

    const StateSums& sums() const { return sums_; }
    std::uint64_t field_sum(std::size_t field) const { return fields_[field].sum; }

private:
    struct FieldSum {
        Layout layout;
        std::uint64_t key = 0;
        /// The XXH3 of a chunk of defaults.
        std::uint64_t default_content = 0;
        std::uint64_t sum = 0;
    };

    std::vector<FieldSum> fields_;
    StateSums sums_;
};

}  // namespace retick
