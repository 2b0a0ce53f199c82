#include "sim/systems/bodies/stage.hpp"

#include <algorithm>

namespace retick::bodies {
namespace {

void begin_stepping(const Store& store, Mover& mover) {
    mover.was_stepped = true;
    const std::span<const Contact> contacts = store.contacts.get(mover.id);
    mover.contacts.assign(contacts.begin(), contacts.end());
}

bool is_buried(const Ground& ground, const Mover& mover) {
    const Vector middle = mover.body.position + mover.axes * mover.shape->boxes.front().centre;
    return ground.is_solid(middle.cell()) && ground.contains(middle.fixed());
}

void load_mover(const Store& store, const Ground& ground, Mover& mover) {
    mover.body = *store.bodies.find(mover.id);
    mover.orient(store.rules);
    mover.before = {mover.body.velocity, mover.body.spin};
    mover.acceleration = mover.angular_acceleration = {};
    mover.was_stepped = mover.is_cushioned = mover.is_forced = mover.is_ahead = mover.is_struck = false;
    mover.load_size = zero;
    mover.manifolds.clear();
    mover.earlier_manifolds.clear();
    mover.contacts.clear();
    mover.loads.clear();
    if (!mover.moves()) return;
    begin_stepping(store, mover);
    if (!is_buried(ground, mover)) return;
    mover.body.hold = Hold::buried;
    mover.body.velocity = mover.body.spin = {};
    mover.contacts.clear();
}

}  // namespace

void Mover::orient(const Rules& rules) {
    axes = body.rotation.matrix();
    to_local = transposed(axes);
    if (!moves()) {
        inverse_inertia = {};
    } else if (rules.planar) {
        inverse_inertia = {{{{}, Vector::along(1, one / shape->inertia[1].y), {}}}};
    } else {
        inverse_inertia = times_transposed(times_transposed(axes, shape->inverse_inertia), axes);
    }
}

std::array<Real, 2> impulse_shares(const Mover& first, const Mover& second) {
    if (!first.moves() || !second.moves()) return {first.moves() ? one : zero, second.moves() ? one : zero};
    if (first.shape->mass == second.shape->mass) return {one / 2, one / 2};
    const Real share = second.shape->mass / (first.shape->mass + second.shape->mass);
    return {share, one - share};
}

void Stage::load(const Store& store) {
    const Ground ground(store.tick);
    terrain_boxes.refresh(store.tick);
    const std::vector<RowId> ids = store.bodies.ids();
    movers.resize(ids.size() + 1);
    bodies_end = static_cast<Slot>(movers.size());
    supports.clear();
    weights.clear();
    movers[world_slot].body.hold = Hold::fixed;
    movers[world_slot].orient(store.rules);
    for (Slot slot = 1; slot < movers.size(); ++slot) {
        Mover& mover = movers[slot];
        mover.id = ids[slot - 1];
        mover.island = slot;
        if (const auto& shape = store.shape(mover.id); shape != mover.shape) mover.shape = shape;
    }
    for_bodies(store, [&](Mover& mover) { load_mover(store, ground, mover); });
    presses.clear();
    links.clear();
    store.joints.for_each([&](RowId id, const Joint& joint) {
        links.push_back({id, joint, {slot_of(joint.ends[0]), slot_of(joint.ends[1])}});
    });
    impacts.clear();
    sleepers.clear();
}

void Stage::save(const Store& store) const {
    for (const Mover& mover : movers) {
        if (!mover.was_stepped) continue;
        store.bodies.set(mover.id, mover.body);
        if (!mover.contacts.empty() || !store.contacts.get(mover.id).empty())
            store.contacts.set(mover.id, mover.contacts);
    }
    for (const Link& link : links) {
        if (link.is_broken) {
            store.joints.erase(link.id);
            store.add_to_tally(&Tally::joints_broken, 1);
        } else {
            store.joints.set(link.id, link.joint);
        }
    }
}

void Stage::for_slots(const Store& store, const std::function<void(Slot, Slot)>& work) const {
    constexpr Slot slots_per_task = 32;
    const auto work_on = [&](std::size_t task) {
        const Slot first = 1 + static_cast<Slot>(task) * slots_per_task;
        work(first, std::min(first + slots_per_task, bodies_end));
    };
    store.tick.parallel_for(divide_up(bodies_end - 1, slots_per_task), work_on, 2);
}

Slot Stage::slot_of(RowId id) const {
    const auto found = std::ranges::lower_bound(movers, id, {}, &Mover::id);
    return found != movers.end() && found->id == id ? static_cast<Slot>(found - movers.begin()) : world_slot;
}

void Stage::wake(const Store& store, Slot slot) {
    const RowId island = movers[slot].body.island;
    if (island == 0) return;
    if (sleepers.empty()) {
        for (Slot each = 1; each < bodies_end; ++each) {
            if (movers[each].body.island != 0) sleepers.emplace_back(movers[each].body.island, each);
        }
        std::ranges::stable_sort(sleepers);
    }
    for (const auto& sleeper : std::ranges::equal_range(sleepers, island, {}, &std::pair<RowId, Slot>::first)) {
        Mover& mover = movers[sleeper.second];
        mover.body.island = 0;
        mover.body.moved_at = store.now();
        mover.orient(store.rules);
        begin_stepping(store, mover);
    }
}

}  // namespace retick::bodies
