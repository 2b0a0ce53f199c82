#include "sim/systems/bodies/small_steps.hpp"

#include <algorithm>
#include <utility>

#include "sim/systems/bodies/touch.hpp"

namespace retick::bodies {
namespace {

/// The most small steps, and the most of them times the island's joints and bodies, which bounds the cost.
constexpr int rigid_steps_most = 16;
constexpr std::size_t stepped_parts_most = 4096;
/// The steps are chosen for the first of these `swing_rates`, and the substep is done again if they meet the second.
constexpr Real swing_rate_wanted = one / 2;
constexpr Real swing_rate_most = one;
/// A stack stands while the weight on its foot, in voxels a substep, times the square of its height is below this many
/// times the square of the steps. That is Euler's load for a column of the stiffness that the passes give.
constexpr int stack_per_step = 4;
/// How far a joined body may sink into another before they push, in voxels. It is more than a joint sags or a resting
/// body overlaps, and less than would catch on a seam.
constexpr Real clearance = slop * 3 / 2;

/// The least power of two whose square is at least `square`.
int steps_for(Real square) {
    int steps = 1;
    while (steps < rigid_steps_most && Real::whole(steps * steps) < square) steps *= 2;
    return steps;
}

Impulses impulses_of(const Contact& contact) {
    return {contact.friction, contact.twist, contact.normal_impulses};
}

Impulses scaled(Impulses impulses, Real factor) {
    impulses.friction = within(impulses.friction * factor, friction_limit);
    impulses.twist = within(impulses.twist * factor, friction_limit);
    for (Real& normal : impulses.normal) normal = smaller(normal * factor, impulse_limit);
    return impulses;
}

/// Calls `visit(manifold, its index among those of the island)`.
template <class Visit>
void for_each_manifold(Stage& stage, std::span<const Slot> slots, Visit visit) {
    std::size_t index = 0;
    for (const Slot slot : slots) {
        for (Manifold& manifold : stage.movers[slot].manifolds) visit(manifold, index++);
    }
}

/// A contact that only repeats what a joint holds, as the floor does under a slider, could push with any force, and the
/// joint would pull as hard. Friction winds that force up until something breaks. With clearance, as in any real
/// mechanism, such a contact stays open.
void give_clearance(Stage& stage, std::span<const Slot> slots, std::span<Link* const> links) {
    // By `Mover::motion`.
    std::vector<std::uint8_t> is_guided(slots.size() + 1);
    for (const Link* link : links) {
        for (const Slot slot : link->slots) {
            const Mover& mover = stage.movers[slot];
            if (mover.moves() && link->joint.kind != JointKind::rope) is_guided[mover.motion] = 1;
        }
    }
    for (const Slot slot : slots) {
        Mover& mover = stage.movers[slot];
        for (Manifold& manifold : mover.manifolds) {
            const Mover& other = stage.movers[manifold.other];
            const bool has_guide = is_guided[mover.motion] != 0 || (other.moves() && is_guided[other.motion] != 0);
            if (!has_guide || other.is_proxy) continue;
            for (Real& gap : std::span(manifold.gaps).first(manifold.count)) gap += clearance;
        }
    }
}

}  // namespace

int SmallSteps::steps_for_stacks(const Island& island) {
    burdens_.clear(island.slots.size() + 1);
    for (const Slot slot : island.slots) burdens_.add_body(island.stage.movers[slot].motion, island.stage.movers[slot]);
    for (const Slot slot : island.slots) {
        const Mover& mover = island.stage.movers[slot];
        for (const Manifold& manifold : mover.manifolds) {
            const Mover& other = island.stage.movers[manifold.other];
            burdens_.add_contact(mover.motion, other.moves() ? other.motion : 0, manifold);
        }
    }
    const Burdens::Estimate burden = burdens_.estimate();
    return steps_for(capped_product(burden.impulse_max, Real::ratio(burden.height * burden.height, stack_per_step)));
}

void SmallSteps::remember(const Island& island) {
    bodies_.clear();
    gains_.clear();
    manifolds_.clear();
    joints_.clear();
    for (const Slot slot : island.slots) {
        const Mover& mover = island.stage.movers[slot];
        bodies_.push_back(mover.body);
        gains_.push_back(mover.gain());
        manifolds_.insert(manifolds_.end(), mover.manifolds.begin(), mover.manifolds.end());
    }
    for (const Link* link : island.links) joints_.push_back(link->joint);
}

void SmallSteps::begin(const Island& island, int steps) {
    const Real pace = one / steps;
    for (std::size_t index = 0; index < island.slots.size(); ++index) {
        Mover& mover = island.stage.movers[island.slots[index]];
        mover.body = bodies_[index];
        mover.body.velocity = (mover.body.velocity - gains_[index].velocity) * pace;
        mover.body.spin = (mover.body.spin - gains_[index].spin) * pace;
        if (!mover.is_proxy) mover.orient(island.rules);
    }
    for_each_manifold(island.stage, island.slots, [&](Manifold& manifold, std::size_t index) {
        manifold = manifolds_[index];
        scaled(impulses_of(manifold.contact), pace * pace).put_into(manifold.contact);
    });
    for (std::size_t index = 0; index < island.links.size(); ++index) {
        Joint& joint = island.links[index]->joint = joints_[index];
        joint.impulse = joint.impulse * (pace * pace);
        joint.twist = joint.twist * (pace * pace);
        joint.motor_speed = joint.motor_speed * pace;
        joint.motor_max = joint.motor_max * (pace * pace);
    }
    moves_.assign(island.slots.size(), {});
    contact_sums_.assign(manifolds_.size(), {});
    joint_sums_.assign(joints_.size(), {});
}

void SmallSteps::add_up(const Island& island, int steps) {
    for_each_manifold(island.stage, island.slots, [&](Manifold& manifold, std::size_t index) {
        ContactSum& sum = contact_sums_[index];
        Contact& contact = manifold.contact;
        sum.impulses.friction += contact.friction;
        sum.impulses.twist += contact.twist;
        for (int point = 0; point < manifold.count; ++point)
            sum.impulses.normal[point] += contact.normal_impulses[point];
        const Real approach = std::exchange(manifold.approach, zero) * steps;
        sum.approach = larger(sum.approach, approach);
        // An impact is over, and is no guide to the next step.
        if (approach > island.rules.bounce_speed) Impulses().put_into(contact);
    });
    for (std::size_t index = 0; index < island.links.size(); ++index) {
        joint_sums_[index].impulse += island.links[index]->joint.impulse;
        joint_sums_[index].twist += island.links[index]->joint.twist;
    }
}

Real SmallSteps::run(const Island& island, Solver& solver, int steps, Real rate_max) {
    const auto& [rules, stage, slots, links] = island;
    const Real pace = one / steps;
    Real highest;
    for (int step = 0; step < steps && highest < rate_max; ++step) {
        for (std::size_t index = 0; index < slots.size(); ++index) {
            Body& body = stage.movers[slots[index]].body;
            body.velocity += gains_[index].velocity * (pace * pace);
            body.spin += gains_[index].spin * (pace * pace);
        }
        solver.solve(rules, stage, slots, links, pace);
        for (std::size_t index = 0; index < slots.size(); ++index) {
            Mover& mover = stage.movers[slots[index]];
            if (mover.is_proxy) continue;
            const Motion& shift = solver.shift_of(mover);
            const Motion move{mover.body.velocity + shift.velocity, rules.allowed_spin(mover.body.spin + shift.spin)};
            moves_[index] = {moves_[index].velocity + move.velocity, moves_[index].spin + move.spin};
            mover.body.position += move.velocity;
            mover.body.rotation = mover.body.rotation.turned(move.spin);
        }
        solver.relax(rules, stage, slots);
        work_ += solver.work();
        for (const Slot slot : slots) {
            if (!stage.movers[slot].is_proxy) stage.movers[slot].orient(rules);
        }
        add_up(island, steps);
        const Real rate = std::ranges::max(swing_rates(stage, slots, links));
        highest = larger(highest, capped_product(rate, Real::whole(steps * steps)));
    }
    return highest;
}

void SmallSteps::finish(const Island& island, int steps) {
    for (std::size_t index = 0; index < island.slots.size(); ++index) {
        Mover& mover = island.stage.movers[island.slots[index]];
        mover.body.position = bodies_[index].position;
        mover.body.velocity = island.rules.allowed_velocity(mover.body.velocity * steps);
        mover.body.spin = island.rules.allowed_spin(mover.body.spin * steps);
        // Loads are found in the axes with which the substep began.
        if (!mover.is_proxy) mover.to_local = transposed(mover.axes = bodies_[index].rotation.matrix());
    }
    for_each_manifold(island.stage, island.slots, [&](Manifold& manifold, std::size_t index) {
        if (steps > 1) manifold.last = scaled(impulses_of(manifold.contact), Real::whole(steps * steps));
        scaled(contact_sums_[index].impulses, Real::whole(steps)).put_into(manifold.contact);
        manifold.approach = contact_sums_[index].approach;
    });
    for (std::size_t index = 0; index < island.links.size(); ++index) {
        Joint& joint = island.links[index]->joint = joints_[index];
        joint.impulse = within(joint_sums_[index].impulse * steps, impulse_limit);
        joint.twist = within(joint_sums_[index].twist * steps, impulse_limit * 16);
    }
}

void SmallSteps::solve(const Rules& rules, Stage& stage, std::span<const Slot> slots, std::span<Link* const> links,
                       Solver& solver) {
    const Island island{rules, stage, slots, links};
    work_ = 0;
    for (std::uint32_t index = 0; index < slots.size(); ++index) stage.movers[slots[index]].motion = index + 1;
    int most = rigid_steps_most;
    while (most > 1 && most * (slots.size() + links.size()) > stepped_parts_most) most /= 2;
    const auto steps_for_swings = [&](Real rate) { return std::min(steps_for(rate / swing_rate_wanted), most); };
    int steps = std::max(std::min(steps_for_stacks(island), most),
                         steps_for_swings(std::ranges::max(swing_rates(stage, slots, links))));
    give_clearance(stage, slots, links);
    remember(island);
    for (;;) {
        const Real rate_max = steps < most ? swing_rate_most * (steps * steps) : huge * 2;
        begin(island, steps);
        const Real rate = run(island, solver, steps, rate_max);
        if (rate < rate_max) break;
        steps = std::max(steps * 2, steps_for_swings(rate));
    }
    finish(island, steps);
}

}  // namespace retick::bodies
