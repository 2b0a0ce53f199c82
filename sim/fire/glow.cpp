#include "sim/fire/glow.hpp"

#include <algorithm>
#include <bit>

namespace retick::fire {
namespace {

constexpr Int3 diagonal{1, 1, 1};
constexpr Box neighbourhood = Box{{}, {}}.grown(1);
/// The share of heat that crosses a face, an edge and a corner. Without the last two a fire could climb no slope.
constexpr std::array<Fixed, 3> contact_shares{Fixed::whole(1), Fixed::ratio(2, 5), Fixed::ratio(1, 4)};

}  // namespace

Draught::Draught(const Rules& rules, Vec3 wind) {
    neighbourhood.for_each([&](Int3 way) {
        const int axes = way.x * way.x + way.y * way.y + way.z * way.z;
        if (axes == 0 || axes > rules.axes_max) return;
        const Fixed lean = Fixed::whole(1) + rules.wind_bias * dot(wind, normalised(Vec3::corner_of(way)));
        const Fixed climb = way.z > 0 ? rules.upward_bias : Fixed::whole(1);
        const Fixed weight = contact_shares[axes - 1] * climb * std::max(lean, Fixed{});
        weights_[way.x + 1][way.y + 1][way.z + 1] = weight.raw >> (Fixed::fraction_bits - weight_bits);
    });
}

Glow::Glow(const Grid3<std::uint8_t>::Reader& flames, Int3 origin) {
    neighbourhood.for_each([&](Int3 way) {
        const Int3 corner = origin + way * leaf_side;
        if (!flames.layout().contains(corner)) return;
        const ChunkId leaf = flames.layout().leaf_of(corner);
        if (flames.field().is_stored(leaf)) add_leaf(flames.leaf(leaf), way * leaf_side + diagonal);
    });
}

void Glow::add_leaf(std::span<const std::uint8_t, leaf_cells> cells, Int3 shift) {
    const Box part = Box{shift, shift + diagonal * (leaf_side - 1)}.clipped(Box::of_size(diagonal * side));
    const unsigned wanted = ((1U << part.size().z) - 1) << (part.low.z - shift.z);
    for (int x = part.low.x; x <= part.high.x; ++x) {
        for (int y = part.low.y; y <= part.high.y; ++y) {
            const int first = Layout::index_in_leaf({x - shift.x, y - shift.y, 0});
            for (unsigned bits = bits_of_column(cells, first) & wanted; bits != 0; bits &= bits - 1) {
                const int z = std::countr_zero(bits);
                if (cells[first + z] == embers) continue;
                flames_[x][y][z + shift.z] = cells[first + z] - embers;
                lit_[x][y] |= 1U << (z + shift.z);
            }
        }
    }
}

unsigned Glow::near_flames(int x, int y) const {
    unsigned bits = 0;
    for (int across = x; across < x + 3; ++across) bits |= lit_[across][y] | lit_[across][y + 1] | lit_[across][y + 2];
    return (bits | bits >> 1 | bits >> 2) & ((1U << leaf_side) - 1);
}

std::int32_t Glow::falling_on(Int3 offset, const Draught& draught) const {
    std::int32_t sum = 0;
    neighbourhood.for_each([&](Int3 way) {
        const Int3 from = offset + diagonal - way;
        sum += flames_[from.x][from.y][from.z] * draught.weight(way);
    });
    return sum;
}

}  // namespace retick::fire
