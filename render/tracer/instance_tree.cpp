#include "render/tracer/instance_tree.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include "sim/engine/error.hpp"

namespace retick::render {
namespace {

using shader::TreeNode;

constexpr std::int64_t farthest = std::int64_t{16000} * Fixed::unit;
/// Covers the rounding of the tracer's test against a box.
constexpr std::int32_t padding = Fixed::unit / 16;

/// Where a point of the model is in the world, in 16.16, if that is within range.
std::optional<Int3> in_world(const Instance& instance, Int3 point) {
    std::array<std::int32_t, 3> parts{};
    std::size_t axis = 0;
    for (const auto part : {&Vec3::x, &Vec3::y, &Vec3::z}) {
        const auto along = [&](const Vec3& direction, std::int64_t cells, Fixed pivot) {
            return (cells * Fixed::unit - pivot.raw) * (direction.*part).raw;
        };
        const std::int64_t turned = along(instance.x_axis, point.x, instance.pivot.x) +
                                    along(instance.y_axis, point.y, instance.pivot.y) +
                                    along(instance.z_axis, point.z, instance.pivot.z);
        const std::int64_t placed =
            (instance.position.*part).raw + multiply_shift(turned, instance.scale.raw, 2 * Fixed::fraction_bits);
        if (std::abs(placed) > farthest) return std::nullopt;
        parts[axis++] = static_cast<std::int32_t>(placed);
    }
    return Int3{parts[0], parts[1], parts[2]};
}

std::optional<Box> bounds_of(const Instance& instance) {
    const Int3 size = instance.model->size();
    std::optional<Box> bounds;
    for (int corner = 0; corner < 8; ++corner) {
        const auto at = in_world(instance, {(corner & 1) * size.x, (corner >> 1 & 1) * size.y, (corner >> 2) * size.z});
        if (!at) return std::nullopt;
        bounds = bounds ? Box{lowest(bounds->low, *at), highest(bounds->high, *at)} : Box{*at, *at};
    }
    return bounds;
}

shader::PlacedModel placed_model(const Instance& instance) {
    RETICK_ASSERT(instance.scale >= Fixed::ratio(1, 256) && instance.scale <= Fixed::whole(256),
                  "an instance's scale is out of range");
    return {.model = shader::reference_to(*instance.model),
            .origin = in_world(instance, {}).value_or(Int3{}),
            .scale = instance.scale.raw,
            .x_axis = shader::raw(instance.x_axis),
            .inverse_scale = (Fixed::whole(1) / instance.scale).raw,
            .y_axis = shader::raw(instance.y_axis),
            .z_axis = shader::raw(instance.z_axis),
            .tint = shader::raw(instance.tint),
            .velocity = shader::raw(instance.velocity)};
}

TreeNode branch_over(const TreeNode& a, const TreeNode& b) {
    return {lowest(a.low, b.low), 0, highest(a.high, b.high), -1};
}

/// In proportion to the share of rays that meet a box.
std::int64_t surface_area(const TreeNode& box) {
    const Int3 size = box.high - box.low;
    const auto side = [](int raw) { return std::int64_t{raw >> (Fixed::fraction_bits - 2)} + 1; };
    return side(size.x) * (side(size.y) + side(size.z)) + side(size.y) * side(size.z);
}

/// How many of the sorted leaves go into the first child, by the surface area heuristic. Each child gets a sixteenth at
/// least, which bounds the tree's depth.
std::size_t cheapest_split(std::span<const TreeNode> leaves) {
    const std::size_t count = leaves.size();
    std::vector<std::int64_t> costs(count);
    TreeNode before = leaves.front();
    TreeNode after = leaves.back();
    for (std::size_t taken = 1; taken < count; ++taken) {
        costs[taken] += surface_area(before) * static_cast<std::int64_t>(taken);
        costs[count - taken] += surface_area(after) * static_cast<std::int64_t>(taken);
        before = branch_over(before, leaves[taken]);
        after = branch_over(after, leaves[count - 1 - taken]);
    }
    std::size_t best = count / 2;
    for (std::size_t split = 1 + count / 16; split < count - count / 16; ++split) {
        if (costs[split] < costs[best]) best = split;
    }
    return best;
}

/// Appends the subtree over `leaves`, splitting them across their longest side.
void add_subtree(std::span<TreeNode> leaves, std::vector<TreeNode>& nodes) {
    const std::size_t index = nodes.size();
    TreeNode node = leaves.front();
    for (const TreeNode& leaf : leaves.subspan(1)) node = branch_over(node, leaf);
    nodes.push_back(node);
    if (leaves.size() > 1) {
        const Int3 size = node.high - node.low;
        const auto axis = size.x >= std::max(size.y, size.z) ? &Int3::x : size.y >= size.z ? &Int3::y : &Int3::z;
        std::ranges::stable_sort(leaves, {}, [&](const TreeNode& leaf) { return leaf.low.*axis + leaf.high.*axis; });
        const std::size_t split = cheapest_split(leaves);
        add_subtree(leaves.first(split), nodes);
        add_subtree(leaves.subspan(split), nodes);
    }
    nodes[index].next = static_cast<int>(nodes.size());
}

}  // namespace

InstanceTree::InstanceTree(std::span<const Instance> instances) {
    std::vector<TreeNode> leaves;
    for (const Instance& instance : instances) {
        if (const std::optional<Box> bounds = bounds_of(instance)) {
            const Box padded = bounds->grown(padding);
            leaves.push_back({.low = padded.low, .high = padded.high, .instance = static_cast<int>(models.size())});
        }
        models.push_back(placed_model(instance));
    }
    if (!leaves.empty()) add_subtree(leaves, nodes);
}

}  // namespace retick::render
