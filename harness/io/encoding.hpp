#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "sim/engine/error.hpp"

namespace retick {

/// The bytes of a text file as UTF-8 with "\n" line ends and no byte-order mark. Throws InputError for text that is
/// neither UTF-8 nor UTF-16.
std::string decode_text(std::span<const std::byte> bytes, const Origin& origin);

/// The length of the UTF-8 sequence that `text` begins with, or 0 if it begins with none.
std::size_t utf8_sequence_length(std::string_view text);

}  // namespace retick
