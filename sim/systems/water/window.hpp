#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>

#include "sim/systems/water/kernel.hpp"

/// The scratch memory in which one tile is stepped: the tile and its halo, laid out so that every pass is one flat
/// loop. A row is the tile's 32 cells, the two east of them, four that are always empty, and the two west of the next
/// row. So the tile's own cells are aligned, and a neighbour is always the same distance away.
namespace retick::water::window {

inline constexpr int lanes_max = 8;
inline constexpr int stride = tile_side + lanes_max;
inline constexpr std::array<int, 2> axis_steps{1, stride};

constexpr int index_of(int x, int y) {
    return (y + halo + 1) * stride + x;
}

/// Cells from `first` to before `end`, in whole vectors.
struct Range {
    int first;
    int end;
};

/// The tile and `rings` of cells around it.
constexpr Range range_within(int rings) {
    return {index_of(-lanes_max, -rings), index_of(0, tile_side + rings)};
}

inline constexpr Range all_cells = range_within(halo);
/// The cells whose limits bear on the tile, and the faces that those limits depend on.
inline constexpr Range limited_cells = range_within(1);
inline constexpr Range all_faces{all_cells.first, limited_cells.end};
/// The faces that the tile's own cells have.
inline constexpr Range tile_faces{index_of(0, -1), index_of(0, tile_side)};

template <class Cell>
struct alignas(64) PlaneOf : std::array<Cell, all_cells.end> {};
using Plane = PlaneOf<std::int32_t>;

/// The `grip` of a span that is not full.
inline constexpr std::int32_t no_grip = 1 << weight_bits;

/// One layer of spans. Heights are in `voxel_units`.
struct Layer {
    Plane volume;
    Plane bottom;
    Plane top;
    Plane level;
    Plane head;
    /// How much more a span may take in this tick.
    Plane room;
    /// The factors for what flows out and in.
    Plane give;
    Plane take;
    /// The weight that a full span allows each voxel of an opening.
    Plane grip;
    /// Not zero where a span became full in the last tick.
    Plane filled;
    /// The highest level of a span that holds any water.
    std::int32_t highest;
    bool any_wet;
    /// Without it, `grip` and `filled` are not set.
    bool any_full;
};

/// The faces from the spans of one layer to those of another in the next column along an axis. Where the two do not
/// meet, the flow is zero.
struct Faces {
    Plane flow;
    int axis;
    int from;
    int to;
};

/// Memory for the layers and faces of one step. It comes from the stack, unless there are many.
class Scratch {
public:
    /// Their values are not set.
    template <class T>
    std::span<T> make(std::size_t count) {
        T* first = std::pmr::polymorphic_allocator<T>(&memory_).allocate(count);
        std::uninitialized_default_construct_n(first, count);
        return {first, count};
    }
    std::pmr::memory_resource* resource() { return &memory_; }

private:
    std::array<std::byte, 2 * sizeof(Layer) + 9 * sizeof(Faces)> stack_;
    std::pmr::monotonic_buffer_resource memory_{stack_.data(), stack_.size()};
};

/// The chunks of one layer in and around a tile, from the south-west by rows.
class Neighbourhood {
public:
    Neighbourhood(const Inputs& inputs, ChunkId tile) : layer_tiles_(inputs.layer_tiles) {
        const Int3 origin = inputs.layout.origin(tile);
        for (int index = 0; index < 9; ++index) {
            const Int3 at = origin + Int3{index % 3 - 1, index / 3 - 1, 0} * tile_side;
            tiles_[index] = inputs.layout.contains(at) ? inputs.layout.tile_of(at.x, at.y) : outside;
        }
    }

    ChunkId chunk(int east, int north, int layer) const {
        return tiles_[(north + 1) * 3 + east + 1] + layer * layer_tiles_;
    }
    bool any_stored(const Field& field, int layer) const {
        return std::ranges::any_of(tiles_, [&](ChunkId tile) { return field.is_stored(tile + layer * layer_tiles_); });
    }

private:
    /// No field has such a chunk in any layer, so it reads as zeros: no span, and so a wall.
    static constexpr ChunkId outside = ChunkId{1} << 31;

    std::array<ChunkId, 9> tiles_{};
    ChunkId layer_tiles_;
};

/// The part of a chunk that lies in the window.
template <class Cell>
struct Patch {
    const Cell* first;
    int pitch;
};

template <class Cell>
[[gnu::always_inline]] inline Patch<Cell> patch_of(const Field& field, const Rims* rims, ChunkId chunk, int east,
                                                   int north) {
    const int x = east < 0 ? tile_side - halo : 0;
    const int y = north < 0 ? tile_side - halo : 0;
    if constexpr (std::is_same_v<Cell, std::int32_t>) {
        if (const Rims::Entry* entry = rims->find(chunk)) {
            const Rim& rim = *entry->before;
            if (north != 0) return {&(north < 0 ? rim.north : rim.south)[x], tile_side};
            if (east != 0) return {(east < 0 ? rim.east : rim.west).data(), halo};
        }
    }
    return {reinterpret_cast<const Cell*>(field.data(chunk)) + y * tile_side + x, tile_side};
}

[[gnu::always_inline]] inline void prefetch(const void* first, std::size_t bytes) {
    constexpr std::size_t line_bytes = 64;
    // The second level of cache, because the present tile fills the first.
    constexpr int locality = 2;
    for (std::size_t at = 0; at < bytes; at += line_bytes) {
        __builtin_prefetch(static_cast<const std::byte*>(first) + at, 0, locality);
    }
}

// Tiles are mostly stepped from west to east, and the processor cannot guess where the next one lies. Asking for it a
// field at a time, between passes, hides the wait for memory behind their arithmetic.

void prefetch_next(const Inputs& inputs, int field, const Neighbourhood& around, int layer);
void prefetch_next_spans(const Inputs& inputs, const Neighbourhood& around, int layer);

}  // namespace retick::water::window
