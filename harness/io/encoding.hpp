#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "sim/engine/error.hpp"

// All that Retick knows of Unicode, which it leaves to ICU.

namespace retick {

/// The bytes of a text file as UTF-8 with "\n" line ends and no byte-order mark. Throws InputError for text that is in
/// no encoding of Unicode.
std::string decode_text(std::span<const std::byte> bytes, const Origin& origin);

/// The text, with the replacement character for whatever in it is not UTF-8.
std::string repaired_utf8(std::string_view text);

inline bool is_utf8(std::string_view text) {
    return repaired_utf8(text) == text;
}

/// One spelling for all that differ only in letter case, or in whether an accent is a letter of its own (as on macOS).
/// It is the same in every locale.
std::string folded(std::string_view name);

}  // namespace retick
