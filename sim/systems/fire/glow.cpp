#include "sim/systems/fire/glow.hpp"

#include <algorithm>

namespace retick::fire {
namespace {

constexpr Int3 diagonal{1, 1, 1};
/// The share of heat that crosses a face, an edge and a corner. Without the last two a fire could climb no slope.
constexpr std::array<Fixed, 3> contact_shares{Fixed::whole(1), Fixed::ratio(2, 5), Fixed::ratio(1, 4)};

/// The bits of a slice with y = 0, and with z = 0.
constexpr std::uint64_t first_column = 0xff;
constexpr std::uint64_t first_row = 0x0101'0101'0101'0101;

/// The bits of a slice that lie along the sides that a way leads through.
std::uint64_t rim_towards(Int3 way) {
    constexpr std::uint64_t whole = ~std::uint64_t{0};
    constexpr std::array along_y{first_column, whole, first_column << (slice_cells - leaf_side)};
    constexpr std::array along_z{first_row, whole, first_row << (leaf_side - 1)};
    return along_y[way.y + 1] & along_z[way.z + 1];
}

/// The bits of a slice within a voxel of a place, as [y + 1][z + 1].
constexpr auto halo_of = [] {
    std::array<std::array<std::uint64_t, leaf_side + 2>, leaf_side + 2> halos{};
    Box::of_size({1, leaf_side, leaf_side}).for_each([&](Int3 at) {
        Box{at, at + Int3{0, 2, 2}}.for_each(
            [&](Int3 from) { halos[from.y][from.z] |= std::uint64_t{1} << Layout::index_in_leaf(at); });
    });
    return halos;
}();

}  // namespace

Draught::Draught(const Rules& rules, Vec3 wind, Vec3 up) {
    // Only the flame of a thing shares a voxel with other fuel.
    weights_[1][1][1] = 1 << weight_bits;
    neighbourhood.for_each([&](Int3 way) {
        const int axes = way.x * way.x + way.y * way.y + way.z * way.z;
        if (axes == 0 || axes > rules.axes_max) return;
        const Fixed lean = Fixed::whole(1) + rules.wind_bias * dot(wind, normalised(Vec3::corner_of(way)));
        const Fixed climb = dot(Vec3::corner_of(way), up) > Fixed::ratio(1, 2) ? rules.upward_bias : Fixed::whole(1);
        const Fixed weight = contact_shares[axes - 1] * climb * std::max(lean, Fixed{});
        weights_[way.x + 1][way.y + 1][way.z + 1] = weight.raw >> (Fixed::fraction_bits - weight_bits);
    });
}

Blaze::Blaze(std::span<const std::uint8_t, leaf_cells> flames)
    : flames_(flames.data()), lit_(mask_where([flames](int index) { return flames[index] > embers; })) {
    for (const std::uint64_t slice : lit_) outline_ |= slice;
}

LeafMask Blaze::facing(Int3 way) const {
    const std::uint64_t rim = rim_towards(way);
    LeafMask mask{};
    for (int x = way.x > 0 ? leaf_side - 1 : 0; x < (way.x < 0 ? 1 : leaf_side); ++x) mask[x] = lit_[x] & rim;
    return mask;
}

bool Blaze::reaches(Int3 way) const {
    return ((way.x == 0 ? outline_ : lit_[way.x < 0 ? 0 : leaf_side - 1]) & rim_towards(way)) != 0;
}

void Glow::add(const Blaze& blaze, Int3 way) {
    const Int3 shift = diagonal - way * leaf_side;
    for_each_set(blaze.facing(way), [&](int index) {
        const auto [x, y, z] = Layout::offset_in_leaf(index) + shift;
        flames_[x][y][z] = std::max(flames_[x][y][z], blaze.strength(index));
        halos_[x] |= halo_of[y][z];
    });
}

LeafMask Glow::near_flames() const {
    LeafMask mask;
    for (int x = 0; x < leaf_side; ++x) mask[x] = halos_[x] | halos_[x + 1] | halos_[x + 2];
    return mask;
}

std::int32_t Glow::falling_on(Int3 offset, const Draught& draught) const {
    std::int32_t sum = 0;
#pragma GCC unroll 27
    for (int count = 0; count < 27; ++count) {
        const Int3 step{count / 9, count / 3 % 3, count % 3};
        sum += flames_[offset.x + step.x][offset.y + step.y][offset.z + step.z] * draught.weight(diagonal - step);
    }
    return sum;
}

}  // namespace retick::fire
