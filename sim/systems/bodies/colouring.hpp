#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/systems/bodies/lanes.hpp"

namespace retick::bodies {

struct Manifold;

/// An edge of an island's constraint graph.
struct Edge {
    Manifold* manifold = nullptr;
    /// Indices of the island's lane bodies. The first always moves.
    std::array<std::uint32_t, 2> ends{};
    /// From 1 to 4.
    std::uint8_t points = 1;
    bool both_move = false;
};

/// Colours edges so that no two of one colour share a body that moves, and cuts each colour into batches. It is kept
/// only for its memory.
class Colouring {
public:
    /// Every body that moves has an index below `bodies`. Edges to what stands still come late, and so have the last
    /// word. Within a colour those with as many points stay together.
    void colour(std::span<const Edge> edges, std::size_t bodies);

    std::size_t batch_count() const { return starts_.size() - 1; }
    /// From 1 to `lane_count` edges, of which the first has the most points.
    std::span<const Edge> batch(std::size_t index) const {
        return std::span(ordered_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
    }

private:
    /// Takes those of `waiting_` for which one of 64 colours is free.
    void take_round(std::size_t bodies);

    std::vector<Edge> waiting_;
    std::vector<Edge> ordered_;
    std::vector<std::size_t> starts_{0};
    /// For each body, a bit for each colour that it has.
    std::vector<std::uint64_t> used_;
    std::vector<std::uint16_t> ranks_;
};

}  // namespace retick::bodies
