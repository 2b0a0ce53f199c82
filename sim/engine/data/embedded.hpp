#pragma once

#include <span>
#include <string_view>

namespace retick {

/// A file that the CMake function `retick_embed` compiled into the program.
struct EmbeddedFile {
    /// Its path as it was given to CMake; of an absolute path, the last part.
    std::string_view name;
    /// Its content, aligned to four bytes.
    std::span<const unsigned char> bytes;
};

}  // namespace retick
