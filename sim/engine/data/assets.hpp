#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/data/value.hpp"

namespace retick {

using Bytes = std::vector<std::byte>;

/// The content of imported files, by digest. A checked command names a digest in place of a path, so a replay
/// carries all that it needs.
using Assets = std::map<std::string, std::shared_ptr<const Bytes>, std::less<>>;

/// `asset:` and 32 hex digits of the content's XXH3-128.
std::string asset_name(const Bytes& content);

/// Turns the file that `path` names into the bytes of `format`. `arguments` is the command or table that named it.
/// The simulation opens no files, so whoever runs it provides this.
using FileLoader = std::function<Bytes(std::string_view format, const Value& path, const Value& arguments)>;

}  // namespace retick
