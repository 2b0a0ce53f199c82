#include "render/scene/water_patch.hpp"

#include <algorithm>

#include "render/tracer/interface.hpp"

namespace retick::render {
namespace {

/// More than a record's rounding, so that the surface never lies in a cell's top or bottom face.
constexpr Fixed clearance = Fixed::ratio(1, 64);

std::uint32_t two_halves(Fixed low, Fixed high, int fraction_bits) {
    const auto half = [&](Fixed value) {
        const std::int64_t rounded = shift_rounded(value.raw, Fixed::fraction_bits - fraction_bits);
        return std::uint32_t{static_cast<std::uint16_t>(std::clamp<std::int64_t>(rounded, -INT16_MAX, INT16_MAX))};
    };
    return half(low) | half(high) << 16;
}

}  // namespace

int WaterPatch::lowest_cell() const {
    return (std::ranges::min(corners, {}, &Corner::height).height - clearance).floor();
}

int WaterPatch::highest_cell() const {
    return (std::ranges::max(corners, {}, &Corner::height).height + clearance).floor();
}

std::array<std::uint32_t, shader::patch_words> WaterPatch::record(int brick_floor) const {
    const auto heights = [&](int first) {
        const Fixed base = Fixed::whole(brick_floor);
        return two_halves(corners[first].height - base, corners[first + 1].height - base, shader::patch_height_bits);
    };
    const auto slopes = [&](int corner) {
        return two_halves(corners[corner].slope_x, corners[corner].slope_y, shader::patch_slope_bits);
    };
    return {heights(0), heights(2), slopes(0), slopes(1), slopes(2), slopes(3)};
}

}  // namespace retick::render
