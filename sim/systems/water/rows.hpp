#pragma once

#include <array>
#include <cstdint>

#include "sim/systems/water/window.hpp"

namespace retick::water::window {

/// A layer of a moving field in and around a tile, as it was before the step. Only the margins are copied.
class Rows {
public:
    /// Laid out as a row of a Bed.
    struct Row {
        const std::int32_t* margin;
        const std::int32_t* cells;

        const std::int32_t* at(int x) const { return x < Bed::margin ? margin + x : cells + (x - Bed::margin); }
    };

    void load(const Inputs& inputs, Moving field, const Neighbourhood& around, int layer);

    /// From `halo` rows south of the tile to as many north of it.
    [[gnu::always_inline]] Row row(int y) const { return {margins_[y + halo].data(), cells_[y + halo]}; }

private:
    alignas(64) std::array<std::array<std::int32_t, Bed::margin>, Bed::rows> margins_;
    std::array<const std::int32_t*, Bed::rows> cells_;
};

using AllRows = std::array<Rows, moving_fields.size()>;

/// The memory of the tile to the east, which is mostly stepped next. Asking for a little of it with each row of this
/// tile hides the wait behind the arithmetic.
class NextTile {
public:
    NextTile(const Inputs& inputs, const Neighbourhood& around);

    /// For each `y` of a tile.
    [[gnu::always_inline]] void prefetch(int y) const {
        if (bed_ == nullptr) return;
        for (const std::int32_t* cells : cells_) window::prefetch(cells + y * tile_side, tile_side * sizeof(*cells));
        constexpr std::size_t bed_bytes = sizeof(Bed::Heights) / tile_side;
        window::prefetch(bed_ + y * bed_bytes, bed_bytes);
        window::prefetch(sides_[y], sizeof(Rim::Side));
    }

private:
    const std::byte* bed_ = nullptr;
    std::array<const std::int32_t*, moving_fields.size()> cells_;
    /// For each field, the four sides that its step reads and the four that it writes.
    std::array<const Rim::Side*, tile_side> sides_;
};

}  // namespace retick::water::window
