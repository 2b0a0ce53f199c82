#pragma once

#include <cstdint>
#include <vector>

namespace retick::render {

/// The sRGB byte for each amount of light, in steps of 2^-shader::light_bits: a film-like curve, with a slight toe and
/// a long shoulder, and then the sRGB transfer function.
const std::vector<std::int32_t>& tone_table();

}  // namespace retick::render
