#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/engine/math/box.hpp"

namespace retick::render {

/// In cells.
inline constexpr int brick_side = 8;
/// In one brick.
inline constexpr int brick_cells = brick_side * brick_side * brick_side;

/// Where a cell is in its brick's arrays: z runs fastest, as in a chunk of the state.
constexpr int place_in_brick(Int3 cell) {
    constexpr int last = brick_side - 1;
    return ((cell.x & last) * brick_side + (cell.y & last)) * brick_side + (cell.z & last);
}

/// The brick of a cell whose coordinates are not negative.
constexpr Int3 brick_holding(Int3 cell) {
    return {cell.x / brick_side, cell.y / brick_side, cell.z / brick_side};
}

/// What a ray finds in a cell.
enum class CellKind : std::uint8_t {
    empty,
    filled,
    partial,  ///< A water surface passes through it, or it holds a solid that is not a plain cube.
};

/// The shapes that a solid voxel can be drawn with. The numbers from 1 to 15 are those of `terrain::Ramp`.
namespace form {

/// It fills its cell.
inline constexpr std::uint8_t cube = 0;
/// A cube that light passes through.
inline constexpr std::uint8_t glass = 16;
/// Foliage, which sways.
inline constexpr std::uint8_t leaf = 17;
/// A thin branch.
inline constexpr std::uint8_t twig = 18;
/// Blades that are higher in their stalk than this all bend alike.
inline constexpr int blades_under_max = 3;
/// A piece of a stalk of grass, with 0 to `blades_under_max` pieces under it.
constexpr std::uint8_t blade(int under, bool is_tip) {
    return static_cast<std::uint8_t>(32 + 2 * under + (is_tip ? 1 : 0));
}

}  // namespace form

/// How a solid voxel looks: an sRGB colour, an index into the scene's finishes, and a form.
struct Paint {
    /// The bit of `word` that marks a colour as the voxel's own, and not its material's.
    static constexpr std::uint32_t own_colour = 1 << 16;

    std::uint32_t word = 0;  ///< From the lowest byte: red, green, blue and the finish.
    std::uint8_t form = 0;   ///< See `render::form`.

    /// `rgb` is 0xRRGGBB. The lowest bit of blue is not kept.
    static constexpr Paint of(std::uint32_t rgb, std::uint8_t finish = 0) {
        return {(rgb >> 16 & 0xff) | (rgb & 0xff00) | (rgb & 0xfe) << 16 | std::uint32_t{finish} << 24};
    }

    /// As 0xRRGGBB.
    constexpr std::uint32_t rgb() const { return (word & 0xff) << 16 | (word & 0xff00) | (word >> 16 & 0xfe); }
    /// Its index among the scene's finishes.
    constexpr std::uint8_t finish() const { return static_cast<std::uint8_t>(word >> 24); }

    friend bool operator==(const Paint&, const Paint&) = default;
};

/// 8x8x8 cells on their way into a Volume. Each cell that is not empty has a record: a paint, or a patch of water.
class Brick {
public:
    /// By `place_in_brick`.
    using Kinds = std::array<CellKind, brick_cells>;

    /// The index of `record` among the brick's records, which all have one length. An equal one is shared.
    int add_record(std::span<const std::uint32_t> record);

    /// Fills the cell at a `place_in_brick`, with a record from `add_record` or with a paint.
    void set(int place, CellKind kind, int record) {
        kinds_[place] = kind;
        forms_[place] = 0;
        record_of_[place] = static_cast<std::uint16_t>(record);
    }
    void set(int place, Paint paint) {
        set(place, paint.form == 0 ? CellKind::filled : CellKind::partial, add_record({&paint.word, 1}));
        forms_[place] = paint.form;
    }

    /// Of all cells.
    const Kinds& kinds() const { return kinds_; }
    /// Of the cell at a `place_in_brick`: see `render::form`.
    int form(int place) const { return forms_[place]; }

    /// The width of an index is 2^code / 2 bits: just enough for the number of records.
    std::uint32_t index_width_code() const;
    /// Each cell's index, and then the records.
    std::vector<std::uint32_t> packed_content() const;

private:
    Kinds kinds_{};
    std::array<std::uint8_t, brick_cells> forms_{};
    std::array<std::uint16_t, brick_cells> record_of_{};
    std::vector<std::uint32_t> records_;
    std::size_t record_count_ = 0;
};

/// Labels each of 8x8x8 cells with its kind (two bits) and with the roomiest aligned block around it that has no other
/// kind (two bits of log2 for each of x, y and z). A ray leaps over such a block in one step. Flat ground gives slabs,
/// walls give sheets. The same labels serve for voxels in a brick and for bricks in a group.
std::array<std::uint8_t, brick_cells> label_blocks(const Brick::Kinds& kinds);

}  // namespace retick::render
