#pragma once

#include <string_view>

#include "sim/engine/data/value.hpp"

namespace retick {

/// Parses a TOML document in UTF-8. Every value gets `origin` with its own line. Throws InputError.
Value parse_toml(std::string_view text, const Origin& origin = {});

}  // namespace retick
