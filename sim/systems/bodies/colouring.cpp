#include "sim/systems/bodies/colouring.hpp"

#include <bit>
#include <numeric>

namespace retick::bodies {
namespace {

constexpr std::size_t colours = 64;
/// The first colours are for edges between two bodies that move.
constexpr std::uint64_t moving_colours = (std::uint64_t{1} << 40) - 1;
/// An edge is ranked by its colour, and then by how many points it lacks.
constexpr std::size_t ranks_per_colour = 4;
constexpr std::size_t unranked = colours * ranks_per_colour;

}  // namespace

void Colouring::take_round(std::size_t bodies) {
    used_.assign(bodies, 0);
    ranks_.clear();
    std::array<std::size_t, unranked + 2> places{};
    for (const Edge& edge : waiting_) {
        const auto [first, second] = edge.ends;
        const std::uint64_t free =
            edge.both_move ? moving_colours & ~(used_[first] | used_[second]) : ~(moving_colours | used_[first]);
        std::size_t rank = unranked;
        if (free != 0) {
            const int lowest_free = std::countr_zero(free);
            used_[first] |= std::uint64_t{1} << lowest_free;
            if (edge.both_move) used_[second] |= std::uint64_t{1} << lowest_free;
            rank = (lowest_free + 1) * ranks_per_colour - edge.points;
        }
        ranks_.push_back(static_cast<std::uint16_t>(rank));
        ++places[rank + 1];
    }
    places[0] = ordered_.size();
    std::partial_sum(places.begin(), places.end(), places.begin());
    for (std::size_t rank = 0; rank < unranked; rank += ranks_per_colour) {
        const std::size_t end = places[rank + ranks_per_colour];
        while (starts_.back() < end) starts_.push_back(std::min(starts_.back() + lane_count, end));
    }
    ordered_.resize(places[unranked]);
    std::size_t left = 0;
    for (std::size_t index = 0; index < waiting_.size(); ++index)
        (ranks_[index] == unranked ? waiting_[left++] : ordered_[places[ranks_[index]]++]) = waiting_[index];
    waiting_.resize(left);
}

void Colouring::colour(std::span<const Edge> edges, std::size_t bodies) {
    waiting_.assign(edges.begin(), edges.end());
    ordered_.clear();
    starts_.assign(1, 0);
    while (!waiting_.empty()) take_round(bodies);
}

}  // namespace retick::bodies
