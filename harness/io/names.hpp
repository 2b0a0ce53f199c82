#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "harness/io/encoding.hpp"
#include "harness/io/files.hpp"

namespace retick {

/// Where `name` is among `names`: as it is spelt, or else the only one that folds alike.
std::optional<std::size_t> index_of_name(std::span<const std::string> names, std::string_view name);

/// `folder / name`, spelt as it is on the disk, so that what was made on Windows or macOS works here too. Any part of
/// `name` that is not there stays as it is. Throws InputError when a part could mean two files.
Path find_path(const Path& folder, const Path& name);

/// What a chain of symbolic links leads to, which need not exist. It stops at one of this process's descriptors.
Path end_of_links(Path path);

/// The descriptor that a path such as /dev/stdout or /dev/fd/3 stands for.
std::optional<int> descriptor_named_by(const Path& path);

/// With its dot, in lower case.
std::string extension_of(const Path& path);

}  // namespace retick
