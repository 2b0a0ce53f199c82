#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/engine/data/assets.hpp"
#include "sim/engine/data/parameter.hpp"

namespace retick {

/// Checks tables against their parameters.
struct Checker {
    /// What points, columns and boxes must lie within.
    Int3 world_size;
    /// Where files go, and what reads them. Both may be absent when no parameter is a file.
    Assets* assets = nullptr;
    FileLoader load_file;

    /// Returns the table in its one canonical form, with defaults filled in and files turned into assets, or throws
    /// an InputError whose message begins with `what`. Checking the result again changes nothing.
    Value check(const Value& table, std::span<const Parameter> parameters, std::string_view what) const;
};

}  // namespace retick
