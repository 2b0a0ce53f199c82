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

WaterPatch WaterPatch::in(const Volume& water, Int3 cell) {
    if (water.kind_at(cell) == CellKind::filled) return level(Fixed::whole(cell.z + 1));
    const std::span<const std::uint32_t> record = water.record_at(cell, shader::patch_words);
    const int brick_floor = brick_holding(cell).z * brick_side;
    const auto half = [](std::uint32_t word, int which, int fraction_bits) {
        return Fixed::ratio(static_cast<std::int16_t>(word >> (16 * which)), 1 << fraction_bits);
    };
    WaterPatch patch;
    for (int corner = 0; corner < 4; ++corner) {
        patch.corners.at(corner) = {
            Fixed::whole(brick_floor) + half(record[corner / 2], corner % 2, shader::patch_height_bits),
            half(record[2 + corner], 0, shader::patch_slope_bits),
            half(record[2 + corner], 1, shader::patch_slope_bits)};
    }
    return patch;
}

}  // namespace retick::render
