#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "harness/io/console.hpp"
#include "harness/io/files.hpp"

// Files under names that Retick chose, in a folder that may also hold the user's. Each is marked with a digest of its
// path, size and time, so one that was copied, moved or edited is the user's, and is never replaced or removed. The
// mark is an extended attribute, or on a file system without those, the file `.NAME.retick.mark`.

namespace retick {

/// Whether Retick wrote this very file at this path.
bool is_own_file(const Path& path);
void mark_own_file(const Path& path);
/// Does nothing to a file that is the user's, or that the command reads.
void remove_own_file(const Path& path);

/// Moves a file that lies under `root` to the same place under `root/.kept`, and returns where it is.
Path set_aside(const Path& path, const Path& root);

/// Writes and marks a file whose name scripts rely on. A link there is replaced, and a file of the user's is set aside
/// with a warning.
void write_own_file(const Path& path, std::string_view text, const Console& console);

// These write and mark a file, and return its path: `wanted` if that loses nothing, and otherwise the first of
// `NAME.2.EXT`, `NAME.3.EXT`... that does not.
Path write_under_free_name(const Path& wanted, std::span<const std::byte> bytes);
Path copy_under_free_name(const Path& wanted, const Path& original);

}  // namespace retick
