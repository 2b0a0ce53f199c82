#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/systems/water/rims.hpp"
#include "sim/systems/water/rules.hpp"

namespace retick::water {

/// What a step needs to know of the spans in and around one tile, in a form that it can read at once.
struct Bed {
    /// A row begins with its margin: the two cells east of the tile, four that are always empty, and the two west.
    static constexpr int margin = 8;
    static constexpr int width = margin + tile_side;
    static constexpr int rows = tile_side + 2 * halo;
    /// From `halo` rows south of the tile.
    using Heights = std::array<std::array<std::int16_t, width>, rows>;

    /// Of the lowest spans. Beyond the world they are as high as the sky, which makes a wall.
    alignas(64) Heights floors;
    /// For each column, the lowest roof over it and its four neighbours, or else the sky. Null if there is no roof.
    std::unique_ptr<Heights> roofs;
    /// A bit for each of those rows that has a roof.
    std::uint64_t roofed_rows = 0;
    /// The layers above these have no span here.
    int layers = 0;
    /// For each layer, the lowest floor in it or above it.
    std::array<std::int16_t, spans_max> lowest_floor{};

    bool is_roofed(int y) const { return (roofed_rows >> (y + halo) & 1) != 0; }
};

/// The beds of the tiles that water has come near. It is a cache.
class Beds {
public:
    /// Forgets the beds whose spans have changed.
    void follow(const Field& floors, const Field& ceilings);
    /// Threads may ask for different tiles at the same time.
    const Bed& of(ChunkId tile);
    /// Null if it has not been made. For a prefetch only, as another thread may be making it.
    const Bed* address_of(ChunkId tile) const { return tile < addresses_.size() ? addresses_[tile] : nullptr; }
    /// Makes `address_of` know the beds of these tiles.
    void note_addresses(std::span<const ChunkId> tiles);

private:
    std::array<const Field*, 2> fields_{};
    std::array<Cursor, 2> cursors_;
    std::vector<std::unique_ptr<Bed>> beds_;
    std::vector<const Bed*> addresses_;
    std::vector<ChunkId> changed_;
};

}  // namespace retick::water
