#pragma once

#include <string_view>

#include "sim/engine/data/value.hpp"

namespace retick {

/// Parses JSON in UTF-8, taking numbers from their text to nine places. Every value gets `origin`. Throws InputError.
Value parse_json(std::string_view text, const Origin& origin = {});

}  // namespace retick
