#include "sim/systems/bodies/motion.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "sim/systems/bodies/collide.hpp"
#include "sim/systems/bodies/crown.hpp"
#include "sim/systems/bodies/loads.hpp"
#include "sim/systems/bodies/proxies.hpp"
#include "sim/systems/bodies/small_steps.hpp"
#include "sim/systems/bodies/soft_step.hpp"
#include "sim/systems/bodies/solver.hpp"

namespace retick::bodies {
namespace {

constexpr std::uint32_t rest_ticks = ticks_per_second / 2;
/// A grabbed body closes this share of the way to its goal in a substep, and loses as much of its spin.
constexpr Real grab_share = one / 8;
/// Islands are solved in tasks of at least this many bodies.
constexpr std::size_t moves_per_task = 32;
/// A body whose velocity the solver changed by more is checked against the terrain, by this many of its boxes.
constexpr Real unforeseen_travel = one / 16;
constexpr std::size_t guarded_boxes = 8;
/// An island with fewer bodies would leave most lanes of the soft step empty.
constexpr std::size_t soft_bodies_least = 5;
/// In voxels a substep: no part of a calm body is faster, and gravity gives it no more. It then stays within the margin
/// of its manifolds for a whole tick.
constexpr Real calm_speed = one / 128;
constexpr Real calm_gain = one / 16;

struct Island {
    std::vector<Slot> slots;
    std::vector<Link*> links;

    bool is_soft() const { return links.empty() && slots.size() >= soft_bodies_least; }
    bool is_parallel() const { return is_soft() && SoftStep::is_parallel(slots.size()); }
};

struct Solvers {
    struct Both {
        Solver rigid;
        SmallSteps joined;
        SoftStep soft;
    };
    std::vector<Both> by_task;
    Both for_large;
};

/// What a spin gains in a substep with no torque, by Euler's equations. The implicit midpoint rule keeps both the
/// energy and the size of the angular momentum.
Vector precession_of(const Mover& mover) {
    constexpr Real spin_least = one / (1 << 14);
    constexpr int refinements = 4;
    if (rough_length(mover.body.spin) < spin_least) return {};
    const Shape& shape = *mover.shape;
    const Vector start = mover.to_local * mover.body.spin;
    Vector change;
    for (int refinement = 0; refinement < refinements; ++refinement) {
        const Vector middle = start + change / 2;
        const Vector next = within(shape.inverse_inertia * cross(shape.inertia * middle, middle), spin_max);
        if (rough_length(next - std::exchange(change, next)) < one / (1 << 26)) break;
    }
    return mover.axes * change;
}

void accelerate(const Rules& rules, const Ground& ground, Mover& mover) {
    Body& body = mover.body;
    body.velocity.z -= rules.gravity * mover.shape->gravity_scale;
    body.velocity += mover.acceleration;
    mover.precession = rules.planar ? Vector{} : precession_of(mover);
    body.spin += mover.precession + mover.angular_acceleration;
    cushion_crown(rules, ground, mover);
    if (body.hold == Hold::grabbed) {
        // It comes no faster than it can brake.
        const Vector way = body.goal - body.position;
        const Vector wanted = limited(way * grab_share, sqrt(rules.grab_acceleration * length(way)));
        body.velocity += limited(wanted - body.velocity, rules.grab_acceleration);
        body.spin -= body.spin * grab_share;
    }
    body.velocity = rules.allowed_velocity(body.velocity);
    body.spin = rules.allowed_spin(body.spin);
}

void apply_force(const Rules& rules, Mover& mover, const Force& force) {
    const Shape& shape = *mover.shape;
    const std::vector<std::int32_t> cells = shape.cells_in(force.patch.box());
    if (cells.empty() || !mover.moves()) return;
    Vector moment;
    Real share;
    for (const std::int32_t cell : cells) {
        moment += shape.arm(cell) * shape.shares[cell];
        share += shape.shares[cell];
    }
    const Vector change = rules.allowed_velocity(force.impulse / shape.mass);
    const Vector torque = cross(mover.axes * (moment / share), change);
    mover.is_forced = true;
    if (rules.fracture) add_load(mover, {force.patch.box(), mover.to_local * change, mover.to_local * torque});
    if (force.ticks == Force::given) return;
    mover.body.velocity += change;
    mover.body.spin += mover.inverse_inertia * torque;
}

Slot root_of(Stage& stage, Slot slot) {
    while (stage.movers[slot].island != slot) {
        Slot& parent = stage.movers[slot].island;
        parent = stage.movers[parent].island;
        slot = parent;
    }
    return slot;
}

std::vector<Island> find_islands(Stage& stage) {
    const auto count = static_cast<Slot>(stage.movers.size());
    const auto join = [&](Slot a, Slot b) {
        if (!stage.movers[a].moves() || !stage.movers[b].moves()) return;
        const Slot first = root_of(stage, a);
        const Slot second = root_of(stage, b);
        stage.movers[std::max(first, second)].island = std::min(first, second);
    };
    for (Slot slot = 0; slot < count; ++slot) stage.movers[slot].island = slot;
    for (Slot slot = 0; slot < count; ++slot) {
        for (const Manifold& manifold : stage.movers[slot].manifolds) join(slot, manifold.other);
    }
    for (const Link& link : stage.links) {
        if (!link.is_broken) join(link.slots[0], link.slots[1]);
    }
    std::vector<Island> islands;
    std::vector<std::size_t> index_of(count);
    for (Slot slot = 0; slot < count; ++slot) {
        if (!stage.movers[slot].moves()) continue;
        const Slot root = stage.movers[slot].island = root_of(stage, slot);
        if (root == slot) islands.emplace_back();
        index_of[slot] = root == slot ? islands.size() - 1 : index_of[root];
        islands[index_of[slot]].slots.push_back(slot);
    }
    for (Link& link : stage.links) {
        const Slot end = link.slots[stage.movers[link.slots[0]].moves() ? 0 : 1];
        if (!link.is_broken && stage.movers[end].moves()) islands[index_of[end]].links.push_back(&link);
    }
    std::erase_if(islands, [&](const Island& island) { return stage.movers[island.slots.front()].is_ahead; });
    return islands;
}

/// A body that was struck in this substep has no contacts for where it now goes. It stops short of putting the middle
/// of a box into terrain, and meets that terrain in the next substep.
Vector safe_travel(const Ground& ground, const Mover& mover, const Vector& travel) {
    const auto is_open = [&](const Vector& point) {
        return ground.bounds().contains(point.cell()) && !ground.contains(point.fixed());
    };
    if (rough_length(travel - mover.searched_velocity) < unforeseen_travel) return travel;
    const int steps = (rough_length(travel) * 2).floor() + 1;
    const Vector stride = travel / steps;
    int free_steps = steps;
    for (const CollisionBox& box :
         std::span(mover.shape->boxes).first(std::min(mover.shape->boxes.size(), guarded_boxes))) {
        const Vector start = mover.body.position + mover.axes * box.centre;
        if (!is_open(start)) continue;
        for (int step = 1; step <= free_steps; ++step) {
            if (!is_open(start + stride * step)) free_steps = step - 1;
        }
    }
    return free_steps == steps ? travel : stride * free_steps;
}

/// The speed below which a body is at rest. It is less than gravity gives in a sixteenth of a second, so nothing that
/// is free to fall stays that slow for long enough to sleep. A weightless body that touches nothing must all but stand.
Real rest_speed(const Rules& rules, const Mover& mover) {
    const Real pull = abs(rules.gravity * mover.shape->gravity_scale);
    if (pull == zero) return rules.sleep_speed / (mover.manifolds.empty() ? 256 : 1);
    // The friction of a crown acts before the contacts do, and so lets it creep by up to what gravity gives it.
    if (mover.is_cushioned) return pull * 2;
    return std::min(rules.sleep_speed, pull * Rules::substeps_per_second / 16);
}

bool is_slow(const Motion& motion, Real radius, Real speed) {
    return rough_length(motion.velocity) <= speed * 2 &&
           length(motion.velocity) + length(motion.spin) * radius <= speed;
}

/// `move` is how far it goes in some substeps, and how far it has been turned.
void carry(const Store& store, const Ground& ground, Mover& mover, const Motion& move, int steps) {
    const Rules& rules = store.rules;
    Body& body = mover.body;
    const Vector travel = safe_travel(ground, mover, rules.allowed_velocity(move.velocity));
    body.position = lowest(highest(body.position + travel, {}), Vector::of(rules.world.size));
    if (!is_slow(move, mover.shape->radius, rest_speed(rules, mover) * steps)) body.moved_at = store.now();
}

void displace(const Store& store, const Ground& ground, Mover& mover, const Motion& move, int steps) {
    carry(store, ground, mover, move, steps);
    mover.body.rotation = mover.body.rotation.turned(move.spin);
}

std::int64_t solve_joined(const Store& store, const Ground& ground, Stage& stage, const Island& island,
                          Solvers::Both& solvers) {
    solvers.joined.solve(store.rules, stage, island.slots, island.links, solvers.rigid);
    for (std::size_t index = 0; index < island.slots.size(); ++index) {
        Mover& mover = stage.movers[island.slots[index]];
        if (!mover.is_proxy) carry(store, ground, mover, solvers.joined.move_of(index), 1);
    }
    return solvers.joined.work();
}

std::int64_t solve_rigid(const Store& store, const Ground& ground, Stage& stage, const Island& island, Solver& solver) {
    const Rules& rules = store.rules;
    solver.solve(rules, stage, island.slots, island.links);
    for (const Slot slot : island.slots) {
        Mover& mover = stage.movers[slot];
        if (mover.is_proxy) continue;
        const Motion& shift = solver.shift_of(mover);
        // It turns by its spin at the middle of the substep.
        const Vector lag = mover.precession / 2;
        const Motion move{mover.body.velocity + shift.velocity, rules.allowed_spin(mover.body.spin - lag + shift.spin)};
        mover.precession = cross(move.spin, lag);
        displace(store, ground, mover, move, 1);
    }
    solver.relax(rules, stage, island.slots);
    for (const Slot slot : island.slots) stage.movers[slot].body.spin += stage.movers[slot].precession;
    return solver.work();
}

bool is_calm(const Stage& stage, const Mover& mover) {
    const auto is_with_proxy = [&](const Manifold& manifold) { return manifold.other >= stage.bodies_end; };
    return !mover.is_proxy && !mover.is_forced && mover.body.hold == Hold::free &&
           rough_length(mover.before.velocity) + rough_length(mover.before.spin) * mover.shape->radius <= calm_speed &&
           rough_length(mover.gain().velocity) <= calm_gain &&
           (stage.proxies.empty() || std::ranges::none_of(mover.manifolds, is_with_proxy));
}

/// Returns the rows that it visited.
std::int64_t solve_island(const Store& store, Stage& stage, const Island& island, int step, Solvers::Both& solvers) {
    const Ground ground(store.tick);
    if (!island.links.empty()) return solve_joined(store, ground, stage, island, solvers);
    if (!island.is_soft()) return solve_rigid(store, ground, stage, island, solvers.rigid);
    const bool goes_ahead =
        step == 0 && std::ranges::all_of(island.slots, [&](Slot slot) { return is_calm(stage, stage.movers[slot]); });
    const int steps = goes_ahead ? substeps : 1;
    solvers.soft.solve(store, stage, island.slots, steps, [&](Mover& mover, const Motion& move) {
        mover.is_ahead = goes_ahead;
        if (!mover.is_proxy) displace(store, ground, mover, move, steps);
    });
    return solvers.soft.work();
}

void solve_islands(const Store& store, Stage& stage, int step) {
    std::vector<Island> islands = find_islands(stage);
    auto& solvers = store.tick.cache<Solvers>();
    std::int64_t large_work = 0;
    for (const Island& island : islands) {
        if (island.is_parallel()) large_work += solve_island(store, stage, island, step, solvers.for_large);
    }
    std::erase_if(islands, std::mem_fn(&Island::is_parallel));
    std::vector<std::size_t> starts;
    std::size_t bodies = moves_per_task;
    for (std::size_t index = 0; index < islands.size(); bodies += islands[index++].slots.size()) {
        if (bodies < moves_per_task) continue;
        starts.push_back(index);
        bodies = 0;
    }
    const std::size_t tasks = starts.size();
    starts.push_back(islands.size());
    solvers.by_task.resize(std::max(solvers.by_task.size(), tasks));
    std::vector<std::int64_t> work(tasks);
    store.tick.parallel_for(tasks, [&](std::size_t task) {
        for (std::size_t index = starts[task]; index < starts[task + 1]; ++index)
            work[task] += solve_island(store, stage, islands[index], step, solvers.by_task[task]);
    });
    store.tick.count("solver_rows", std::accumulate(work.begin(), work.end(), large_work));
}

void break_links(const Store& store, Stage& stage) {
    for (Link& link : stage.links) {
        Mover& first = stage.movers[link.slots[0]];
        Mover& second = stage.movers[link.slots[1]];
        if (link.is_broken || (!first.moves() && !second.moves())) continue;
        const Real mass = first.moves() ? first.shape->mass * impulse_shares(first, second)[0] : second.shape->mass;
        const auto exceeds = [&](const Vector& borne, Real limit) {
            return limit > zero && capped_product(length(borne), mass) > limit;
        };
        const Joint& joint = link.joint;
        link.is_broken = exceeds(joint.impulse, joint.impulse_max) || exceeds(joint.twist, joint.twist_max);
        if (link.is_broken || link.is_driven) first.body.moved_at = second.body.moved_at = store.now();
    }
}

void keep_contacts(const Rules& rules, Mover& mover) {
    mover.contacts.clear();
    for (const Manifold& manifold : mover.manifolds) {
        // An impact is over: starting the next substep with its impulse would throw the bodies apart.
        if (manifold.approach > rules.bounce_speed || manifold.total_normal_impulse() == zero) continue;
        mover.contacts.push_back(manifold.contact);
        if (manifold.last) manifold.last->put_into(mover.contacts.back());
    }
}

void finish_substep(const Store& store, Stage& stage, int step) {
    std::vector<std::int64_t> points(stage.bodies_end);
    stage.for_slots(store, [&](Slot first, Slot end) {
        for (Mover& mover : std::span(stage.movers).subspan(first, end - first)) {
            if (!mover.moves() || (step > 0 && mover.is_ahead)) continue;
            mover.orient(store.rules);
            mover.before = {mover.body.velocity, mover.body.spin};
            mover.body.bounds = Extent::of(bounds_of(*mover.shape, mover.body.position, mover.axes));
            keep_contacts(store.rules, mover);
            for (const Manifold& manifold : mover.manifolds) points[first] += manifold.count;
        }
    });
    store.tick.count("contacts", std::accumulate(points.begin(), points.end(), std::int64_t{0}));
}

void accelerate_and_pair(const Store& store, Stage& stage) {
    const auto apply = [&](const Force& force) {
        const Slot slot = stage.slot_of(force.body);
        if (slot != world_slot) apply_force(store.rules, stage.movers[slot], force);
    };
    store.forces.for_each([&](RowId /*id*/, const Force& force) { apply(force); });
    for (const Force& force : stage.presses) apply(force);
    const Ground ground(store.tick);
    std::vector<std::uint8_t> is_accelerated(stage.bodies_end);
    do {
        stage.for_slots(store, [&](Slot first, Slot end) {
            for (Slot slot = first; slot < end; ++slot) {
                if (stage.movers[slot].steps() && std::exchange(is_accelerated[slot], 1) == 0)
                    accelerate(store.rules, ground, stage.movers[slot]);
            }
        });
    } while (find_partners(store, stage));
}

void substep(const Store& store, const space::Occupants& others, Stage& stage, int step) {
    if (std::ranges::any_of(stage.movers, &Mover::steps)) {
        accelerate_and_pair(store, stage);
        add_proxies(store, others, stage);
        find_manifolds(store, stage);
        hold_proxies(store, others, stage);
        solve_islands(store, stage, step);
    }
    if (store.rules.fracture) record_loads(store.rules, stage, step);
    break_links(store, stage);
    advance_proxies(store.rules, stage);
    finish_substep(store, stage, step);
}

}  // namespace

void move_bodies(const Store& store, const space::Occupants& others, Stage& stage) {
    for (int step = 0; step < substeps; ++step) substep(store, others, stage, step);
    dismiss_proxies(store, stage);
    for (const RowId id : store.forces.ids()) {
        Force& force = store.forces.edit(id);
        const Slot slot = stage.slot_of(force.body);
        stage.movers[slot].body.moved_at = store.now();
        if (--force.ticks <= 0 || slot == world_slot) store.forces.erase(id);
    }
}

void sleep_islands(const Store& store, Stage& stage) {
    if (!store.rules.sleeps) return;
    std::vector<std::uint8_t> is_restless(stage.movers.size());
    for (const Mover& mover : stage.movers) {
        const Body& body = mover.body;
        if (store.now() - body.moved_at < rest_ticks || body.hold == Hold::grabbed || body.breaks_at != 0)
            is_restless[mover.island] = 1;
    }
    for (Mover& mover : stage.movers) {
        if (!mover.moves() || is_restless[mover.island] != 0) continue;
        mover.body.island = stage.movers[mover.island].id;
        mover.body.velocity = mover.body.spin = {};
    }
}

}  // namespace retick::bodies
