#include "render/scene/brick.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>
#include "sim/engine/error.hpp"

namespace retick::render {
namespace {

constexpr int word_bits = 32;
constexpr int shape_count = 64;

/// A bit for each cell: a word for each x, and in it a byte for each y.
using Cells = std::array<std::uint64_t, brick_side>;

/// A shape is the upper six bits of a label.
constexpr Int3 sides_of(int shape) {
    return {1 << (shape & 3), 1 << (shape >> 2 & 3), 1 << (shape >> 4)};
}

/// A box's mean chord is in proportion to its volume over its surface, so these come by that ratio.
std::array<int, shape_count> shapes_roomiest_first() {
    std::array<int, shape_count> shapes{};
    std::iota(shapes.begin(), shapes.end(), 0);
    std::ranges::stable_sort(shapes, {}, [](int shape) {
        const Int3 sides = sides_of(shape);
        return std::tuple(brick_side / sides.x + brick_side / sides.y + brick_side / sides.z, -sides.x * sides.y);
    });
    return shapes;
}

/// Keeps the bits whose partner, 2^`level` places away within an aligned run, is set too.
std::uint64_t paired(std::uint64_t bits, int level) {
    constexpr std::array<std::uint64_t, 6> lower = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
                                                    0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff};
    const std::uint64_t both = bits & bits >> (1 << level) & lower[level];
    return both | both << (1 << level);
}

/// For each shape, the cells whose block of that shape lies wholly within `cells`.
std::array<Cells, shape_count> whole_blocks(const Cells& cells) {
    std::array<Cells, shape_count> blocks{cells};
    for (int shape = 1; shape < shape_count; ++shape) {
        const int axis = std::countr_zero(static_cast<unsigned>(shape)) / 2;
        const int half_shape = shape - (1 << 2 * axis);
        const int level = half_shape >> 2 * axis & 3;
        const Cells& halves = blocks[half_shape];
        for (int x = 0; x < brick_side; ++x) {
            blocks[shape][x] =
                axis == 0 ? halves[x] & halves[x ^ 1 << level] : paired(halves[x], axis == 1 ? level + 3 : level);
        }
    }
    return blocks;
}

}  // namespace

int Brick::add_record(std::span<const std::uint32_t> record) {
    RETICK_ASSERT(records_.size() == record_count_ * record.size(), "a brick's records differ in length");
    // Neighbours come one after another and are often alike, so the search runs backwards.
    for (std::size_t index = record_count_; index-- > 0;) {
        const std::uint32_t* known = &records_[index * record.size()];
        if (*known == record[0] && std::equal(record.begin(), record.end(), known)) return static_cast<int>(index);
    }
    records_.insert(records_.end(), record.begin(), record.end());
    return static_cast<int>(record_count_++);
}

std::uint32_t Brick::index_width_code() const {
    if (record_count_ <= 1) return 0;
    return static_cast<std::uint32_t>(std::bit_width(std::bit_ceil<std::size_t>(std::bit_width(record_count_ - 1))));
}

std::vector<std::uint32_t> Brick::packed_content() const {
    const int width = (1 << index_width_code()) / 2;
    std::vector<std::uint32_t> words(brick_cells * width / word_bits);
    for (int place = 0; width > 0 && place < brick_cells; ++place) {
        words[place * width / word_bits] |= std::uint32_t{record_of_[place]} << (place * width % word_bits);
    }
    words.insert(words.end(), records_.begin(), records_.end());
    return words;
}

std::array<std::uint8_t, brick_cells> label_blocks(const Brick::Kinds& kinds) {
    constexpr int slice_cells = brick_side * brick_side;
    static const std::array<int, shape_count> shapes = shapes_roomiest_first();
    std::array<std::uint8_t, brick_cells> labels{};
    std::array<Cells, 3> of_kind{};
    for (int place = 0; place < brick_cells; ++place) {
        labels[place] = static_cast<std::uint8_t>(kinds[place]);
        of_kind[labels[place]][place / slice_cells] |= std::uint64_t{1} << (place % slice_cells);
    }
    // No ray leaps over partial cells, so they keep the smallest shape.
    for (const CellKind kind : {CellKind::empty, CellKind::filled}) {
        Cells& unlabelled = of_kind[static_cast<int>(kind)];
        const std::array<Cells, shape_count> blocks = whole_blocks(unlabelled);
        for (const int shape : shapes) {
            for (int x = 0; x < brick_side; ++x) {
                for (std::uint64_t bits = blocks[shape][x] & unlabelled[x]; bits != 0; bits &= bits - 1) {
                    labels[x * slice_cells + std::countr_zero(bits)] |= static_cast<std::uint8_t>(shape << 2);
                }
                unlabelled[x] &= ~blocks[shape][x];
            }
        }
    }
    return labels;
}

}  // namespace retick::render
