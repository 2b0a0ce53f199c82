#pragma once

#include <string_view>

#include "sim/engine/error.hpp"

namespace retick {

/// Throws InputError for a document that is too deep or too full, before toml++ spends stack or memory on it. Text
/// that is not TOML is left for toml++ to refuse.
void check_toml_limits(std::string_view text, const Origin& origin);

/// For the depth of a parsed value, to which headers, dotted keys and brackets all add.
void check_nesting(int depth, const Origin& origin);

}  // namespace retick
