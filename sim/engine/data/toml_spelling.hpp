#pragma once

#include <string_view>

#include "sim/engine/data/value.hpp"

namespace retick {

/// As `parse_toml`, but each float is text: what was written, without its underscores and its plus sign.
Value parse_toml_spelling_floats(std::string_view text, const Origin& origin);

}  // namespace retick
