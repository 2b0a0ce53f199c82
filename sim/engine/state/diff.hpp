#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/engine/state/hash.hpp"

namespace retick {

/// One value that differs. A side has none where its blob is shorter.
struct CellDifference {
    Place at;
    Column column;
    std::optional<std::int64_t> ours;
    std::optional<std::int64_t> theirs;
};

struct FieldDifference {
    std::string field;
    std::size_t chunks = 0;
    /// The first few, in the order of storage. Empty when the two sides give the field other shapes.
    std::vector<CellDifference> cells;
};

/// The indices at which two sorted lists of boxes or chunks differ: one step of the descent.
std::vector<std::uint32_t> differing_nodes(std::span<const StateHash::Node> ours,
                                           std::span<const StateHash::Node> theirs);

/// The first `limit` values that differ between two versions of a chunk. No bytes mean the default.
std::vector<CellDifference> diff_chunk(const FieldInfo& info, ChunkId chunk, std::span<const std::byte> ours,
                                       std::span<const std::byte> theirs, std::size_t limit);

/// The fields that differ between two states, matched by name, with up to `limit` values of each. A field that one
/// side lacks counts as its defaults. It descends the two hash trees, which must be up to date.
std::vector<FieldDifference> diff(const StateHash& ours, const StateHash& theirs, std::size_t limit);

}  // namespace retick
