#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/water/rules.hpp"

namespace retick::water {

/// A tile's next state depends on the columns this far beyond it: what crosses its edge is limited by what the
/// neighbour holds, which is shared with the neighbour's own neighbours.
inline constexpr int halo = 2;

/// The fields that a step writes. The two flows come first, so that an axis is also an index.
inline constexpr std::array<Grid2<std::int32_t>, 4> moving_fields{flow_x, flow_y, volume, rise};
enum Moving : std::uint8_t { moving_x, moving_y, moving_volume, moving_rise };

/// All that a step reads.
struct Inputs {
    Inputs(const View& view, const Rules& settings);

    Rules rules;
    Layout layout;
    /// Tiles in a layer, and so the step in chunk id from one layer to the next.
    ChunkId layer_tiles;
    const Field* floors;
    const Field* ceilings;
    std::array<const Field*, moving_fields.size()> moving{};
};

/// The chunks that a step changes in one tile. It keeps its memory from one use to the next.
class Outcome {
public:
    struct alignas(64) Change {
        std::array<std::int32_t, tile_cells> cells;
        Moving field;
        ChunkId chunk;
        /// Then `cells` may hold anything.
        bool is_zero;
    };

    std::size_t size() const { return size_; }
    const Change& operator[](std::size_t index) const { return *changes_[index]; }
    void clear() { size_ = 0; }
    /// Room for the next change, which counts only once it is kept.
    Change& draft() {
        if (size_ == changes_.size()) changes_.push_back(std::make_unique_for_overwrite<Change>());
        return *changes_[size_];
    }
    void keep() { ++size_; }

private:
    std::vector<std::unique_ptr<Change>> changes_;
    std::size_t size_ = 0;
};

/// Works out a tile's next state in all its layers. It writes no field, so tiles can be stepped in any order.
void step_tile(const Inputs& inputs, ChunkId tile, bool may_use_simd, Outcome& outcome);

}  // namespace retick::water
