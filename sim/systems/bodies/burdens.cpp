#include "sim/systems/bodies/burdens.hpp"

#include <algorithm>
#include <utility>

namespace retick::bodies {
namespace {

/// A contact whose normal rises by less than this sine bears no weight.
constexpr Real bearing_sine = one / 4;

}  // namespace

void Burdens::clear(std::size_t count) {
    nodes_.assign(count, {});
    seats_.clear();
    order_.clear();
}

void Burdens::add_body(std::uint32_t index, const Mover& mover) {
    nodes_[index].mass = mover.shape->mass;
    nodes_[index].weight = capped_product(mover.shape->mass, rough_length(mover.gain().velocity));
    order_.push_back(-(mover.body.position.z.raw >> 24) * (std::int64_t{1} << 32) + index);
}

void Burdens::add_contact(std::uint32_t first, std::uint32_t second, const Manifold& manifold) {
    if (abs(manifold.normal.z) < bearing_sine) return;
    const bool is_on_top = manifold.normal.z > zero;
    if (!is_on_top && manifold.share == one) return;
    Node& upper = nodes_[is_on_top ? first : second];
    const Real reduced_mass = nodes_[first].mass * manifold.share;
    upper.seating = smaller(upper.seating + reduced_mass, huge);
    const auto seat = static_cast<std::uint32_t>(seats_.size());
    if (manifold.share != one)
        seats_.push_back({reduced_mass, is_on_top ? second : first, std::exchange(upper.first_seat, seat)});
}

Burdens::Estimate Burdens::estimate() {
    std::ranges::sort(order_);  // hazard-ok: each holds its index, so there are no ties
    Real most;
    int height = 0;
    for (const std::int64_t rank : order_) {
        const Node& node = nodes_[static_cast<std::uint32_t>(rank)];
        const Real impulse = node.weight / node.seating;
        most = larger(most, impulse);
        height = std::max(height, node.depth + 1);
        for (std::uint32_t seat = node.first_seat; seat != none; seat = seats_[seat].next) {
            Node& lower = nodes_[seats_[seat].lower];
            lower.weight = smaller(lower.weight + capped_product(impulse, seats_[seat].reduced_mass), huge);
            lower.depth = std::max(lower.depth, node.depth + 1);
        }
    }
    return {most, height, std::ssize(order_) <= 3 * height};
}

}  // namespace retick::bodies
