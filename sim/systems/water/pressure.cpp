#include "sim/systems/water/pressure.hpp"

#include <numeric>
#include <tuple>
#include <utility>

#include "sim/systems/water/plain.hpp"

namespace retick::water {
namespace {

/// A face weighs its depth, in 2^-10 voxel.
constexpr int weight_bits = 10;
/// The unknowns have this many bits more than a velocity.
constexpr int guard_bits = 6;
/// From a volume in a tick to a residual, which is an unknown times a weight.
constexpr int source_bits = velocity_bits + guard_bits + weight_bits - voxel_bits;
/// From a pressure times `Pace::gravity` to an unknown.
constexpr int change_bits = gravity_bits - guard_bits;
constexpr int ratio_bits = 24;
constexpr int inverse_bits = 62;
/// Keeps the products of the method within 64 bits.
constexpr std::int64_t change_max = std::int64_t{1} << 38;

/// The method stops when no node is out by more than rounding and 2^-13 of the fastest flow, or when its error has
/// fallen 32-fold. What is left is met again in the next substep.
constexpr std::int64_t tolerance_least = 2 << guard_bits;
constexpr int tolerance_bits = 13;
constexpr int reduction_bits = 10;
constexpr int iterations_max = 400;
/// How often the spans that need suction are let go, and the rest solved again.
constexpr int releases_max = 2;
/// Water that is slower than this stops, if friction can hold it.
constexpr std::int64_t settling_speed = 256;
/// A span is rid of this part of its excess in a substep, and at most of so much.
constexpr std::int32_t relief_substeps = 16;
constexpr std::int32_t relief_max = 4 * voxel_units;

std::int64_t bounded(std::int64_t change) {
    return std::clamp(change, -change_max, change_max);
}

/// Halves round upwards. A mirrored scene has the same pressures, so the signs need not be treated alike.
std::int64_t times_ratio(std::int64_t value, std::int64_t ratio) {
    return static_cast<std::int64_t>((Int128{value} * ratio + (1 << (ratio_bits - 1))) >> ratio_bits);
}

std::int64_t ratio_of(Int128 above, Int128 below) {
    return static_cast<std::int64_t>(std::min<Int128>((above << ratio_bits) / below, Int128{1} << (2 * ratio_bits)));
}

}  // namespace

void PressureSolver::solve(Basin& basin, const Rules& rules, const Pace& pace) {
    basin_ = &basin;
    rules_ = &rules;
    pace_ = &pace;
    if (pace.gravity == 0 || !find_full_spans()) return;
    find_edges();
    for (int round = 0;; ++round) {
        find_groups();
        set_up();
        settle();
        for (const Group& group : groups_) converge(group);
        if (round == releases_max || !release_suction()) break;
    }
    apply();
}

[[gnu::flatten]] bool PressureSolver::find_full_spans() {
    inflow_.assign(basin_->covers.size() + 1, 0);
    node_of_.assign(inflow_.size(), -1);
    for (const FaceBlock& block : basin_->covered.blocks) {
        ReadAhead(basin_->covered.blocks, block).members(&FaceBlock::near, &FaceBlock::far, &FaceBlock::moved);
        for_each_lane(block.moving, [&](int lane) {
            inflow_[slot_of(block.near[lane])] -= block.moved[lane];
            inflow_[slot_of(block.far[lane])] += block.moved[lane];
        });
    }
    bool any = false;
    for (int slot = 1; slot < std::ssize(inflow_); ++slot) {
        const int span = basin_->arrays.plane + slot - 1;
        const Cover& cover = basin_->cover(span);
        if (cover.pressure == 0 && basin_->level(span) + std::max<std::int64_t>(inflow_[slot], 0) < cover.top) continue;
        node_of_[slot] = 0;
        any = true;
    }
    return any;
}

[[gnu::flatten]] void PressureSolver::find_edges() {
    edges_.clear();
    for (const FaceBlock& block : basin_->covered.blocks) {
        ReadAhead(basin_->covered.blocks, block)
            .members(&FaceBlock::id, &FaceBlock::near, &FaceBlock::far, &FaceBlock::lintel, &FaceBlock::throat,
                     &FaceBlock::inertia, &FaceBlock::near_depth, &FaceBlock::far_depth);
        for_each_lane(block.wet, [&](int lane) {
            if (std::max(node_of(block.near[lane]), node_of(block.far[lane])) < 0) return;
            const auto weight = [&](std::int32_t depth) {
                return divide_up(std::min({depth, pace_->depth_limit, block.throat[lane]}),
                                 1 << (voxel_bits - weight_bits));
            };
            edges_.push_back({block.id[lane], block.near[lane], block.far[lane], weight(block.near_depth[lane]),
                              weight(block.far_depth[lane]), block.lintel[lane], block.inertia[lane]});
        });
    }
}

/// Numbers the nodes so that each group's are consecutive.
[[gnu::flatten]] void PressureSolver::find_groups() {
    leader_.resize(node_of_.size());
    std::iota(leader_.begin(), leader_.end(), 0);
    const auto leader_of = [&](int slot) {
        while (leader_[slot] != slot) slot = leader_[slot] = leader_[leader_[slot]];
        return slot;
    };
    // At first `node_of_` counts the links that start at each node.
    for (int& node : node_of_) node = std::min(node, 0);
    for (const Edge& face : edges_) {
        if (std::min(node_of(face.near), node_of(face.far)) < 0) continue;
        ++node_of_[slot_of(face.near)];
        const int one = leader_of(slot_of(face.near));
        const int other = leader_of(slot_of(face.far));
        leader_[std::max(one, other)] = std::min(one, other);
    }
    // Then, until they are numbered, it holds the group. A leader comes before all who follow it.
    groups_.clear();
    for (int slot = 1; slot < std::ssize(node_of_); ++slot) {
        if (node_of_[slot] < 0) continue;
        if (leader_[slot] == slot) groups_.emplace_back();
        const int group = leader_[slot] == slot ? static_cast<int>(groups_.size()) - 1 : node_of_[leader_[slot]];
        groups_[group].links += std::exchange(node_of_[slot], group);
        ++groups_[group].nodes;
    }
    int nodes = 0;
    int links = 0;
    for (Group& group : groups_) {
        const Group counted = std::exchange(group, {.first_node = nodes, .first_link = links});
        nodes += counted.nodes;
        links += counted.links;
    }
    nodes_.resize(nodes);
    links_.resize(links);
    for (int slot = 1; slot < std::ssize(node_of_); ++slot) {
        const int group = node_of_[slot];
        if (group < 0) continue;
        node_of_[slot] = groups_[group].first_node + groups_[group].nodes++;
        nodes_[node_of_[slot]] = {.span = basin_->arrays.plane + slot - 1, .group = group};
    }
}

void PressureSolver::note_mouth(Node& node, const Edge& face, int outside) const {
    if (basin_->level(outside) + air_gap < face.lintel) node.least = 0;
    node.head_low = std::max(node.head_low, basin_->arrays.head[outside] - friction_head);
    node.head_high = std::min(node.head_high, basin_->arrays.head[outside] + friction_head);
}

[[gnu::flatten]] void PressureSolver::set_up() {
    const Arrays& arrays = basin_->arrays;
    const std::int64_t per_tick = std::int64_t{pace_->substeps} << source_bits;
    const std::int64_t give = divide_up<std::int64_t>(per_tick << change_bits >> stiffness_bits, pace_->gravity);
    for (Node& node : nodes_) {
        const Cover& cover = basin_->cover(node.span);
        const std::int32_t overfill = basin_->level(node.span) - cover.top;
        const std::int32_t relief = divide_up(rules_->excess(overfill, cover.top, cover.pressure), relief_substeps);
        node.least = overfill < -air_gap ? 0 : -rules_->suction_max;
        node.diagonal = give;
        node.residual = (overfill < 0 ? overfill : std::min(relief, relief_max)) * per_tick;
        if (node.residual != 0) groups_[node.group].is_snug = false;
    }
    for (const Edge& face : edges_) {
        const int near = node_of(face.near);
        const int far = node_of(face.far);
        if (near < 0 && far < 0) continue;
        if (std::min(near, far) < 0) note_mouth(nodes_[std::max(near, far)], face, near < 0 ? face.near : face.far);
        const std::int64_t velocity = arrays.velocity[face.id];
        const std::int64_t flux = velocity * (velocity > 0 ? face.near_weight : face.far_weight) * (1 << guard_bits);
        std::int64_t weight = std::max(face.near_weight, face.far_weight);
        if (face.inertia != inertia_unit) weight = divide_up<std::int64_t>(weight * inertia_unit, face.inertia);
        const auto join = [&](int node, std::int64_t inflow) {
            if (node < 0) return;
            nodes_[node].diagonal += weight;
            nodes_[node].residual += inflow;
        };
        join(near, -flux);
        join(far, flux);
        Group& group = groups_[nodes_[std::max(near, far)].group];
        group.fastest = std::max(group.fastest, std::abs(velocity));
        if (near >= 0 && far >= 0) links_[group.first_link + group.links++] = {near, far, weight};
    }
}

/// Spreads the bounds of the heads from the mouths inwards. False if no heads lie within all of them.
bool PressureSolver::find_resting_heads(const Group& group) {
    const std::span<const Link> links = std::span(links_).subspan(group.first_link, group.links);
    bool has_changed = true;
    const auto bind = [&](Node& node, const Node& next) {
        const std::pair bounds(std::max(node.head_low, next.head_low - friction_head),
                               std::min(node.head_high, next.head_high + friction_head));
        has_changed = has_changed || bounds != std::pair(node.head_low, node.head_high);
        std::tie(node.head_low, node.head_high) = bounds;
    };
    while (std::exchange(has_changed, false)) {
        for (const Link& link : links) bind(nodes_[link.far], nodes_[link.near]);
        for (std::size_t index = links.size(); index-- > 0;) bind(nodes_[links[index].near], nodes_[links[index].far]);
    }
    return std::ranges::all_of(std::span(nodes_).subspan(group.first_node, group.nodes), [&](const Node& node) {
        const Cover& cover = basin_->cover(node.span);
        return node.head_low <= node.head_high && node.head_high <= rules_->head_max &&
               std::min(node.head_low - cover.top, cover.pressure) >= node.least;
    });
}

/// Brings to rest the groups that have all but come to it. The method would not: under a tall shaft the least velocity
/// stands for more pressure than friction holds back, so rounding would keep them swinging.
void PressureSolver::settle() {
    bool any = false;
    for (Group& group : groups_) {
        group.is_settled =
            group.is_snug && group.fastest > 0 && group.fastest < settling_speed && find_resting_heads(group);
        if (!group.is_settled) continue;
        any = true;
        for (Node& node : std::span(nodes_).subspan(group.first_node, group.nodes)) {
            Cover& cover = basin_->cover(node.span);
            cover.pressure = node.head_low + (node.head_high - node.head_low) / 2 - cover.top;
            node.residual = 0;
        }
    }
    if (!any) return;
    for (const Edge& face : edges_) {
        const int node = std::max(node_of(face.near), node_of(face.far));
        if (node >= 0 && groups_[nodes_[node].group].is_settled) basin_->arrays.velocity[face.id] = 0;
    }
}

/// Conjugate gradients, scaled by the diagonal. Every sum is exact, so no order of the nodes gives other bits.
[[gnu::flatten]] void PressureSolver::converge(const Group& group) {
    const std::span<Node> nodes = std::span(nodes_).subspan(group.first_node, group.nodes);
    for (Node& node : nodes) node.inverse = (std::int64_t{1} << inverse_bits) / node.diagonal;
    Int128 goal = 0;
    Int128 last_error = 0;
    std::int64_t length = 0;
    for (int iteration = 0;; ++iteration) {
        Int128 error = 0;
        std::int64_t worst = 0;
        for (Node& node : nodes) {
            // The last iteration's step is taken here, which saves a pass.
            node.change = bounded(node.change + times_ratio(node.direction, length));
            node.residual -= times_ratio(node.product, length);
            node.scaled = bounded(static_cast<std::int64_t>(Int128{node.residual} * node.inverse >> inverse_bits));
            error += Int128{node.scaled} * node.residual;
            worst = std::max(worst, std::abs(node.scaled));
        }
        if (iteration == iterations_max) return;
        if (worst < tolerance_least + (group.fastest >> (tolerance_bits - guard_bits)) || error <= goal) return;
        if (iteration == 0) goal = error >> reduction_bits;
        const std::int64_t kept = iteration == 0 ? 0 : std::min<std::int64_t>(ratio_of(error, last_error), 1 << 30);
        last_error = error;

        for (Node& node : nodes) {
            node.direction = bounded(node.scaled + times_ratio(node.direction, kept));
            node.product = node.diagonal * node.direction;
        }
        for (const Link& link : std::span(links_).subspan(group.first_link, group.links)) {
            nodes_[link.near].product -= link.weight * nodes_[link.far].direction;
            nodes_[link.far].product -= link.weight * nodes_[link.near].direction;
        }
        Int128 curvature = 0;
        for (const Node& node : nodes) curvature += Int128{node.direction} * node.product;
        if (curvature <= 0) return;
        length = ratio_of(error, curvature);
    }
}

/// If any node's pressure would fall below its least, takes it to that, and makes free spans of those nodes.
bool PressureSolver::release_suction() {
    const auto sucks = [&](const Node& node) {
        return node.change <
               -((std::int64_t{basin_->cover(node.span).pressure} - node.least + 1) * pace_->gravity >> change_bits);
    };
    if (std::ranges::none_of(nodes_, sucks)) return false;
    for (Node& node : nodes_) {
        node.is_released = sucks(node);
        if (!node.is_released) node.change = 0;
    }
    apply();
    for (const Node& node : nodes_) {
        if (node.is_released) node_of_[slot_of(node.span)] = -1;
    }
    return true;
}

[[gnu::flatten]] void PressureSolver::apply() {
    for (Node& node : nodes_) {
        Cover& cover = basin_->cover(node.span);
        const std::int64_t wanted =
            cover.pressure + divide_rounded<std::int64_t>(node.change * (1 << change_bits), pace_->gravity);
        const std::int64_t allowed = std::clamp<std::int64_t>(wanted, node.least, rules_->head_max - cover.top);
        if (wanted != allowed) node.change = shift_rounded((allowed - cover.pressure) * pace_->gravity, change_bits);
        cover.pressure = static_cast<std::int32_t>(allowed);
    }
    const auto change_at = [&](int span) { return node_of(span) < 0 ? 0 : nodes_[node_of(span)].change; };
    for (const Edge& face : edges_) {
        std::int64_t push = change_at(face.near) - change_at(face.far);
        if (face.inertia != inertia_unit) push = push * inertia_unit / face.inertia;
        std::int32_t& velocity = basin_->arrays.velocity[face.id];
        velocity = static_cast<std::int32_t>(std::clamp<std::int64_t>(velocity + shift_rounded(push, guard_bits),
                                                                      -pace_->speed_limit, pace_->speed_limit));
    }
}

}  // namespace retick::water
