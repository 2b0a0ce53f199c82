#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "harness/io/json.hpp"
#include "harness/replay/records.hpp"
#include "sim/engine/state/diff.hpp"

// How differences between two states are found from their digests, and shown.

namespace retick {

/// The fields whose tags differ, in order of name. One that a side lacks counts as its defaults.
std::vector<std::string> differing_fields(std::span<const FieldInfo> our_fields, const TickDigest& ours,
                                          std::span<const FieldInfo> their_fields, const TickDigest& theirs);

/// `the columns from 32,0 to 63,31`
std::string describe_region(const Region& region);
Json region_json(const Region& region);

/// A stored integer with its true sign.
Int128 widened(const Column& column, std::int64_t stored);
/// A stored integer as the number that it stands for. A float that has none below 10^19 counts as 0.
Decimal number_in(const Column& column, std::int64_t stored);
/// The same, but a float that nine places cannot hold is text.
Value value_in(const Column& column, std::int64_t stored);

/// A line for each cell, such as `water.volume at 10,24: 65536 here, 65535 recorded`.
std::vector<std::string> describe_cells(std::span<const FieldDifference> differences, std::string_view our_name,
                                        std::string_view their_name);
/// Objects with `field`, `at`, `column`, `ours`, `theirs` and `ulps`.
Json cells_json(std::span<const FieldDifference> differences);

}  // namespace retick
