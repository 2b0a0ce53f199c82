#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "sim/engine/data/value.hpp"

namespace retick {

// Small checks that several parts of a scenario share. Each throws InputError.

/// The keys that a scenario writes as `[[key]]`.
inline constexpr std::array<std::string_view, 5> table_lists{"build", "input", "probe", "expect", "frame"};
inline constexpr std::size_t name_bytes_max = 160;

/// The tables of `[[key]]`; none when it is absent.
std::span<const Value> tables_of(const Value& list, std::string_view key);

/// A name that will become part of a file's name.
const std::string& file_safe_name(const Value& name);

/// A tick from `first` to the scenario's `last`.
std::int64_t tick_within(const Value& tick, std::int64_t first, std::int64_t last);

}  // namespace retick
