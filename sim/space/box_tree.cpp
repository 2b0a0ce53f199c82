#include "sim/space/box_tree.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/engine/math/rounding.hpp"

namespace retick::space {
namespace {

constexpr std::size_t boxes_per_node = 8;

/// The low 21 bits, with two zeros after each.
std::uint64_t every_third_bit(std::int32_t number) {
    std::uint64_t bits = static_cast<std::uint32_t>(std::max(number, 0)) & 0x1fffffU;
    bits = (bits | bits << 32) & 0x1f00000000ffff;
    bits = (bits | bits << 16) & 0x1f0000ff0000ff;
    bits = (bits | bits << 8) & 0x100f00f00f00f00f;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
    return (bits | bits << 2) & 0x1249249249249249;
}

/// Where the middle of a box lies on Morton's curve.
std::uint64_t place_on_curve(const Box& box) {
    const auto part = [](std::int32_t low, std::int32_t high) { return every_third_bit(low / 2 + high / 2); };
    return part(box.low.x, box.high.x) | part(box.low.y, box.high.y) << 1 | part(box.low.z, box.high.z) << 2;
}

/// A bit for each of a node's boxes that overlaps another. No branch could foresee which do.
unsigned overlap_bits(std::span<const Box> boxes, const Box& other) {
    unsigned bits = 0;
    for (std::size_t index = 0; index < boxes.size(); ++index)
        bits |= static_cast<unsigned>(overlap(boxes[index], other)) << index;
    return bits;
}

}  // namespace

BoxTree::BoxTree(std::span<const Box> boxes) : levels_(1) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> places(boxes.size());
    for (std::uint32_t index = 0; index < boxes.size(); ++index) places[index] = {place_on_curve(boxes[index]), index};
    std::ranges::stable_sort(places, {}, [](const auto& place) { return place.first; });
    levels_[0].reserve(boxes.size());
    indices_.reserve(boxes.size());
    for (const auto& [place, index] : places) {
        levels_[0].push_back(boxes[index]);
        indices_.push_back(index);
    }
    while (levels_.back().size() > boxes_per_node) {
        const std::vector<Box>& below = levels_.back();
        std::vector<Box> around(divide_up(below.size(), boxes_per_node));
        for (std::size_t index = 0; index < below.size(); ++index) {
            Box& node = around[index / boxes_per_node];
            const Box& box = below[index];
            node = index % boxes_per_node == 0 ? box : Box{lowest(node.low, box.low), highest(node.high, box.high)};
        }
        levels_.push_back(std::move(around));
    }
}

std::int64_t BoxTree::find(const Box& box, std::vector<std::uint32_t>& found) const {
    // The list holds the nodes that overlap, and each level's take the place of those above.
    found.assign(1, 0);
    std::int64_t compared = 0;
    for (std::size_t level = levels_.size(); level-- > 0;) {
        const std::vector<Box>& boxes = levels_[level];
        const std::size_t nodes = found.size();
        found.resize(nodes * (1 + boxes_per_node));
        std::size_t end = nodes;
        for (std::size_t node = 0; node < nodes; ++node) {
            const std::size_t first = found[node] * boxes_per_node;
            const std::size_t count = std::min(boxes.size() - first, boxes_per_node);
            for (std::size_t index = first; index < first + count; ++index) {
                found[end] = static_cast<std::uint32_t>(index);
                end += overlap(box, boxes[index]) ? 1 : 0;
            }
            compared += static_cast<std::int64_t>(count);
        }
        found.resize(end);
        found.erase(found.begin(), found.begin() + static_cast<std::ptrdiff_t>(nodes));
    }
    for (std::uint32_t& index : found) index = indices_[index];
    return compared;
}

std::vector<BoxTree::Pair> BoxTree::pairs() const {
    std::vector<Pair> all;
    all.reserve(indices_.size() * 4);
    add_pairs(levels_.size() - 1, 0, 0, all);
    return all;
}

void BoxTree::add_pairs(std::size_t level, std::size_t first, std::size_t second, std::vector<Pair>& pairs) const {
    const std::span<const Box> boxes = levels_[level];
    const auto children_of = [&](std::size_t node) {
        return boxes.subspan(node * boxes_per_node, std::min(boxes_per_node, boxes.size() - node * boxes_per_node));
    };
    const std::span<const Box> firsts = children_of(first);
    const std::span<const Box> seconds = children_of(second);
    unsigned near = first == second ? (1U << firsts.size()) - 1 : overlap_bits(firsts, levels_[level + 1][second]);
    for (; near != 0; near &= near - 1) {
        const std::size_t a = first * boxes_per_node + std::countr_zero(near);
        if (first == second && level > 0) add_pairs(level - 1, a, a, pairs);
        const unsigned wanted = first == second ? near & (near - 1) : ~0U;
        for (unsigned hits = overlap_bits(seconds, boxes[a]) & wanted; hits != 0; hits &= hits - 1) {
            const std::size_t b = second * boxes_per_node + std::countr_zero(hits);
            if (level > 0) {
                add_pairs(level - 1, a, b, pairs);
            } else {
                pairs.push_back({indices_[a], indices_[b]});
            }
        }
    }
}

}  // namespace retick::space
