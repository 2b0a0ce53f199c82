#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "harness/io/files.hpp"
#include "sim/engine/data/assets.hpp"
#include "sim/engine/data/value.hpp"

namespace retick {

/// Hears of what is amiss in a file that could still be read.
using Warn = std::function<void(const std::string&)>;

/// Turns a file into the bytes that a `Parameter::file` of this format stands for:
///
///     "voxels"  a model (sim/space/model.hpp), read by the file's extension in any letter case
///     "text"    the file as UTF-8
///
/// `arguments` is the checked command or table that named the file. Throws InputError with the file as its origin.
Bytes import_file(
    std::string_view format, const Path& file, const Value& arguments, const Warn& warn = [](const std::string&) {});

/// The extension of a file that holds the bytes of the format "voxels" as they are.
inline constexpr std::string_view voxels_extension = ".voxels";

/// The extension under which the bytes that `import_file` gave can be imported again.
std::string_view extension_of_import(const Bytes& content);

}  // namespace retick
