#include "sim/systems/bodies/soft_step.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/systems/bodies/touch.hpp"

namespace retick::bodies {
namespace {

/// The most loaded contact sinks by one over this many voxels for each body of the island's height, within these
/// bounds, so that its top sinks by about 1/64 voxel. A slender stack would lean on such springs.
constexpr int per_sag_and_level = 32;
constexpr int per_sag_least = 256;
constexpr int per_sag_most = 1024;
constexpr int per_sag_slender = 4096;
/// Voxels that are larger than one over this, in metres, sink no further for it.
constexpr int per_usual_voxel = 20;
/// A spring is stable up to a stiffness of 2 for each substep squared, and is given at most 1.
constexpr int small_steps_least = 4;
constexpr int small_steps_most = 64;
/// In voxels a step, and never above 1 m/s: how fast an overlap is undone.
constexpr Real parting_max = one / 4;
/// No point sinks further than this into anything in one step, in voxels.
constexpr Real sinking_most = one / 4;
/// The passes for impacts that only stop, and for those that bounce.
constexpr int stopping_passes = 2;
constexpr int bouncing_passes = 8;
/// The fewest bodies that are worth a thread, and the most slabs.
constexpr std::size_t slab_bodies_least = 128;
constexpr std::size_t slabs_most = 16;

/// A power of two. Seams are solved by one thread, so slabs grow with the island too.
std::size_t slabs_for(std::size_t bodies) {
    const auto doublings = static_cast<int>(std::bit_width(bodies / slab_bodies_least));
    return std::min(std::size_t{1} << (doublings / 2), slabs_most);
}

int longest_axis(const Stage& stage, std::span<const Slot> slots) {
    Vector low = Vector::all(huge);
    Vector high;
    for (const Slot slot : slots) {
        low = lowest(low, stage.movers[slot].body.position);
        high = highest(high, stage.movers[slot].body.position);
    }
    const Vector size = high - low;
    const int level = size.y > size.x ? 1 : 0;
    return size.z > size[level] ? 2 : level;
}

/// Calls `visit(batch, index of the batch, lane, edge)`.
template <class Group, class Visit>
void for_each_lane(Group& group, Visit visit) {
    for (std::size_t index = 0; index < group.colouring.batch_count(); ++index) {
        const std::span<const Edge> edges = group.colouring.batch(index);
        for (std::size_t lane = 0; lane < edges.size(); ++lane) visit(group.batches[index], index, lane, edges[lane]);
    }
}

}  // namespace

bool SoftStep::is_parallel(std::size_t bodies) {
    return slabs_for(bodies) > 1;
}

void SoftStep::for_groups(const Store& store, std::size_t count, const std::function<void(std::size_t)>& work) const {
    if (slab_count() > 1) return store.tick.parallel_for(count, work);
    for (std::size_t index = 0; index < count; ++index) work(index);
}

void SoftStep::cut_into_slabs(Stage& stage, std::span<const Slot> slots) {
    groups_.resize(slabs_for(slots.size()) + 1);
    movers_.assign(groups_.size(), nullptr);
    slabs_.assign(groups_.size(), 0);
    // Each body's place along the island, above its slot.
    std::vector<std::int64_t> order(slots.begin(), slots.end());
    if (slab_count() > 1) {
        const int axis = longest_axis(stage, slots);
        for (std::int64_t& rank : order)
            rank += (stage.movers[rank].body.position[axis].raw >> 28) * (std::int64_t{1} << 32);
        std::ranges::sort(order);  // hazard-ok: each holds its slot, so there are no ties
    }
    for (std::size_t slab = 0; slab < groups_.size(); ++slab) {
        Group& group = groups_[slab];
        group.edges.clear();
        group.started.clear();
        group.first_body = static_cast<std::uint32_t>(movers_.size());
        const std::size_t end = std::min((slab + 1) * order.size() / slab_count(), order.size());
        for (std::size_t next = movers_.size() - groups_.size(); next < end; ++next) {
            Mover& mover = stage.movers[static_cast<Slot>(order[next])];
            mover.motion = static_cast<std::uint32_t>(movers_.size());
            movers_.push_back(&mover);
            slabs_.push_back(static_cast<std::uint8_t>(slab));
        }
        group.end_body = static_cast<std::uint32_t>(movers_.size());
    }
}

void SoftStep::find_edges(Stage& stage) {
    const auto count = static_cast<std::uint32_t>(movers_.size());
    carriers_.clear();
    is_on_seam_.assign(count, 0);
    burdens_.clear(count);
    speed_max_ = zero;
    for (std::uint32_t index = groups_[0].first_body; index < count; ++index) {
        Mover& mover = *movers_[index];
        burdens_.add_body(index, mover);
        const Motion gain = mover.gain();
        speed_max_ =
            larger(speed_max_, rough_length(mover.body.velocity) + rough_length(gain.velocity) +
                                   (rough_length(mover.body.spin) + rough_length(gain.spin)) * mover.shape->radius);
        for (Manifold& manifold : mover.manifolds) {
            const Mover& other = stage.movers[manifold.other];
            Edge edge{&manifold, {index, slabs_[index]}, static_cast<std::uint8_t>(manifold.count), other.moves()};
            std::size_t group = slabs_[index];
            if (edge.both_move) {
                edge.ends[1] = other.motion;
                if (slabs_[other.motion] != group) {
                    group = slab_count();
                    is_on_seam_[index] = is_on_seam_[other.motion] = 1;
                }
            } else if (other.is_proxy) {
                edge.ends[1] = count + static_cast<std::uint32_t>(carriers_.size());
                carriers_.push_back(other.velocity_at(manifold.mean_arm() + manifold.to_other_arm));
                speed_max_ = larger(speed_max_, rough_length(carriers_.back()));
            }
            groups_[group].edges.push_back(edge);
            burdens_.add_contact(index, edge.ends[1], manifold);
        }
    }
    for (std::uint32_t index = groups_[0].first_body; index < count; ++index)
        groups_[is_on_seam_[index] != 0 ? slab_count() : slabs_[index]].started.push_back(index);
}

void SoftStep::choose_springs(const Rules& rules) {
    const Burdens::Estimate burden = burdens_.estimate();
    const Real impulse = smaller(burden.impulse_max, Real::whole(256));
    const int per_sag = burden.is_slender ? per_sag_slender
                                          : std::clamp(burden.height * per_sag_and_level, per_sag_least, per_sag_most);
    // It is the speed that an overlap of 1 gives in a step.
    const Real stiffness = std::clamp(impulse * per_sag * larger(one, Real::of(rules.world.voxel) * per_usual_voxel),
                                      Real::whole(small_steps_least * small_steps_least),
                                      Real::whole(small_steps_most * small_steps_most));
    const int small_steps = std::clamp(-(-sqrt(stiffness)).floor(), small_steps_least, small_steps_most);
    const Real parting = smaller(parting_max, rules.metre_per_second);
    unit_ = LaneUnit::for_speed(std::max({speed_max_, impulse / small_steps, parting / 4}));
    springs_ = {small_steps, factor_of(stiffness / (small_steps << leak_bits)), unit_.narrowed(parting)};

    const std::size_t count = movers_.size() + carriers_.size();
    frames_.resize(count);
    bodies_.resize(count);
    starts_.resize(count);
    moves_.resize(count);
    const auto enter = [&](std::size_t index, const Vector& velocity) {
        frames_[index] = LaneFrame(velocity, unit_);
        bodies_[index] = {frames_[index].speed};
        moves_[index] = {velocity * steps_};
    };
    for (std::size_t index = 0; index < groups_.size(); ++index) enter(index, {});
    for (std::size_t index = 0; index < carriers_.size(); ++index) enter(movers_.size() + index, carriers_[index]);
}

void SoftStep::enter_bodies(const Rules& rules, const Group& group) {
    for (std::uint32_t index = group.first_body; index < group.end_body; ++index) {
        const LaneFrame& frame = frames_[index] = LaneFrame(rules, *movers_[index], unit_, springs_.substeps);
        starts_[index] = frame.start;
        bodies_[index] = {};
        for (std::size_t part = 0; part < frame.start.size(); ++part)
            bodies_[index].speed[part] = frame.start[part] + frame.gain[part];
    }
}

void SoftStep::pass(LanePass kind, Group& group) {
    pass_on_lanes(kind, springs_, std::span(group.batches).first(group.colouring.batch_count()), bodies_,
                  may_use_simd_);
}

void SoftStep::fill(const Rules& rules, std::uint32_t index) {
    Group& group = groups_[index];
    group.colouring.colour(group.edges, movers_.size());
    const std::size_t count = group.colouring.batch_count();
    group.batches.resize(std::max(group.batches.size(), count));
    group.approaches.resize(group.batches.size());
    const LaneSetting setting{frames_, unit_, springs_, rules.planar};
    for (std::size_t batch = 0; batch < count; ++batch)
        fill_batch(setting, group.colouring.batch(batch), index, group.batches[batch], group.approaches[batch]);
    if (index < slab_count()) pass(LanePass::warm, group);
}

void SoftStep::start_substep(const Group& group) {
    for (const std::uint32_t index : group.started) {
        const Twist speed = bodies_[index].speed;
        const Twist start = std::exchange(starts_[index], speed);
#pragma GCC unroll 6
        for (std::size_t part = 0; part < speed.size(); ++part)
            bodies_[index].speed[part] = lane_sum(speed[part], lane_difference(speed[part], start[part]));
    }
}

void SoftStep::move_lanes(std::uint32_t first, std::uint32_t end) {
    const std::int32_t per_substep = factor_of(one / springs_.substeps);
    for (LaneBody& body : std::span(bodies_).subspan(first, end - first)) {
#pragma GCC unroll 6
        for (std::size_t part = 0; part < body.speed.size(); ++part)
            body.moved[part] = lane_sum(body.moved[part], lane_product(body.speed[part], per_substep));
    }
}

void SoftStep::take_substep(const Store& store, bool is_first) {
    Group& seams = groups_.back();
    if (!is_first) start_substep(seams);
    pass(LanePass::push, seams);
    move_lanes(static_cast<std::uint32_t>(movers_.size()), static_cast<std::uint32_t>(bodies_.size()));
    for_groups(store, slab_count(), [this, is_first](std::size_t slab) {
        Group& group = groups_[slab];
        if (!is_first) start_substep(group);
        pass(LanePass::push, group);
        move_lanes(group.first_body, group.end_body);
        pass(LanePass::relax, group);
    });
    pass(LanePass::relax, seams);
}

void SoftStep::aim_bounces(const Rules& rules, Group& group) const {
    const std::int32_t touching = -unit_.narrowed(slop * springs_.substeps);
    group.bounce_passes = 0;
    for_each_lane(group, [&](ContactBatch& batch, std::size_t index, std::size_t lane, const Edge& edge) {
        const auto is_idle = [&](const LanePoint& point) {
            return point.row.total[lane] == 0 && (point.target[lane] < touching || point.row.mass[lane] == 0);
        };
        if (std::ranges::all_of(std::span(batch.points).first(edge.points), is_idle)) return;
        Manifold& manifold = *edge.manifold;
        manifold.last = impulses_in(batch, lane, [&](const LaneRow& row) {
            return unit_.widened(std::int64_t{row.impulse[lane]} * springs_.substeps);
        });
        // The last substep's impulses may change yet, and are added to the totals again afterwards.
        for (LaneRow& row : batch.friction_rows) row.total[lane] -= row.impulse[lane];
        for (int number = 0; number < manifold.count; ++number) {
            LanePoint& point = batch.points[number];
            const bool has_pushed = point.row.total[lane] > 0;
            point.row.total[lane] -= point.row.impulse[lane];
            std::int32_t& target = point.target[lane];
            target = std::min(target, 0);
            if (!has_pushed && target < touching) continue;
            const Real approach = unit_.widened(group.approaches[index][number][lane]);
            manifold.approach = larger(manifold.approach, approach);
            if (approach <= rules.bounce_speed) continue;
            const Real rebound = approach * manifold.meeting.elasticity;
            target = unit_.narrowed(rebound);
            group.bounce_passes =
                std::max(group.bounce_passes, rebound > rules.bounce_speed ? bouncing_passes : stopping_passes);
        }
    });
}

void SoftStep::bounce(const Store& store) {
    for_groups(store, groups_.size(), [&](std::size_t index) { aim_bounces(store.rules, groups_[index]); });
    const int passes = std::ranges::max_element(groups_, {}, &Group::bounce_passes)->bounce_passes;
    for (int round = 0; round < passes; ++round) {
        pass(LanePass::bounce, groups_.back());
        for_groups(store, slab_count(), [this](std::size_t slab) { pass(LanePass::bounce, groups_[slab]); });
    }
    for (const Group& group : groups_) {
        for (const Edge& edge : group.edges) work_ += edge.points + 2;
    }
    work_ *= 2 * springs_.substeps * steps_ + passes;
}

void SoftStep::leave_bodies(const Rules& rules, const Group& group) {
    for (std::uint32_t index = group.first_body; index < group.end_body; ++index) {
        const LaneFrame& frame = frames_[index];
        Mover& mover = *movers_[index];
        // Only what the contacts gave comes from the lanes, so that a body loses none of its own bits.
        Twist given;
        for (std::size_t part = 0; part < given.size(); ++part) {
            const std::int32_t unhindered = frame.start[part] + frame.gain[part] * springs_.substeps * steps_;
            given[part] = lane_difference(bodies_[index].speed[part], unhindered);
        }
        const Motion change = frame.motion_of(given, unit_);
        const Motion gain = mover.gain();
        Body& body = mover.body;
        body.velocity = rules.allowed_velocity(body.velocity + gain.velocity * (steps_ - 1) + change.velocity);
        body.spin = rules.allowed_spin(body.spin + gain.spin * (steps_ - 1) + change.spin);
        moves_[index] = frame.motion_of(bodies_[index].moved, unit_);
        moves_[index].spin = rules.allowed_spin(moves_[index].spin);
    }
}

void SoftStep::hold_back(const Edge& edge) {
    Motion& first = moves_[edge.ends[0]];
    Motion& second = moves_[edge.ends[1]];
    if (rough_length(first.velocity - second.velocity) <= sinking_most * 2) return;
    const Manifold& manifold = *edge.manifold;
    const Vector sweep = cross(manifold.normal, first.spin - second.spin);
    const Real opening =
        dot(manifold.normal, first.velocity - second.velocity - cross(second.spin, manifold.to_other_arm));
    Real excess;
    for (int point = 0; point < manifold.count; ++point) {
        const Real gap = larger(manifold.gaps[point], zero) + opening + dot(sweep, manifold.arms[point]);
        excess = larger(excess, -gap - sinking_most);
    }
    if (excess == zero) return;
    first.velocity += manifold.normal * (excess * manifold.share);
    if (edge.both_move) second.velocity -= manifold.normal * (excess * (one - manifold.share));
}

void SoftStep::leave_contacts(const Group& group) {
    for_each_lane(group, [&](const ContactBatch& batch, std::size_t /*index*/, std::size_t lane, const Edge& edge) {
        Manifold& manifold = *edge.manifold;
        const Impulses mean = impulses_in(batch, lane, [&](const LaneRow& row) {
            return Real{unit_.widened(row.total[lane] + row.impulse[lane]).raw >> (steps_ - 1)};
        });
        mean.put_into(manifold.contact);
        // A blow in the last substep is no guide to the next step.
        for (int point = 0; point < manifold.count && manifold.last; ++point)
            manifold.last->normal[point] = smaller(manifold.last->normal[point], mean.normal[point] * 2);
        hold_back(edge);
    });
}

void SoftStep::solve(const Store& store, Stage& stage, std::span<const Slot> slots, int steps,
                     const std::function<void(Mover&, const Motion&)>& move) {
    const Rules& rules = store.rules;
    steps_ = steps;
    work_ = 0;
    may_use_simd_ = store.tick.may_use_simd();
    cut_into_slabs(stage, slots);
    find_edges(stage);
    choose_springs(rules);
    for_groups(store, slab_count(), [&](std::size_t slab) { enter_bodies(rules, groups_[slab]); });
    for_groups(store, groups_.size(), [&](std::size_t index) { fill(rules, static_cast<std::uint32_t>(index)); });
    pass(LanePass::warm, groups_.back());
    for (int number = 0; number < springs_.substeps * steps; ++number) take_substep(store, number == 0);
    bounce(store);
    for_groups(store, slab_count(), [&](std::size_t slab) {
        leave_bodies(rules, groups_[slab]);
        leave_contacts(groups_[slab]);
    });
    leave_contacts(groups_.back());
    for_groups(store, slab_count(), [&](std::size_t slab) {
        for (std::uint32_t index = groups_[slab].first_body; index < groups_[slab].end_body; ++index)
            move(*movers_[index], moves_[index]);
    });
}

}  // namespace retick::bodies
