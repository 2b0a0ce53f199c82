#include "sim/engine/data/assets.hpp"

#include <fmt/core.h>
#include <xxhash.h>

namespace retick {

std::string asset_name(const Bytes& content) {
    const XXH128_hash_t digest = XXH3_128bits(content.data(), content.size());
    return fmt::format("asset:{:016x}{:016x}", digest.high64, digest.low64);
}

}  // namespace retick
