#pragma once

#include <cstdint>

namespace retick::water::flat_pipes {

inline constexpr int side = 1024;

/// The limit for water's speed: bare virtual pipes on flat arrays of `side` by `side`, with no terrain, limiter or
/// hash. On x86 it is built for AVX2, so ask the processor first.
void step(std::int32_t* __restrict level, std::int32_t* __restrict east, std::int32_t* __restrict north);

}  // namespace retick::water::flat_pipes
