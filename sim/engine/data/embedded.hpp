#pragma once

#include <span>
#include <string_view>

namespace retick {

/// A file that `retick_embed` (cmake/embed.cmake) compiled into the program. Its bytes are aligned to four.
struct EmbeddedFile {
    std::string_view name;
    std::span<const unsigned char> bytes;
};

/// The TOML files beside the systems, in order of name.
std::span<const EmbeddedFile> built_in_data_files();

}  // namespace retick
