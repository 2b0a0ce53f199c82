#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace retick {

/// XXH3, 64 bits, by the fastest instructions that the processor has.
std::uint64_t digest_bytes(std::span<const std::byte> bytes);

}  // namespace retick
