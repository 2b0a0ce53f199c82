#include "sim/systems/bodies/proxies.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "sim/systems/bodies/outside.hpp"

namespace retick::bodies {
namespace {

/// A body lies on top of a thing if their normal rises more steeply than this sine, of 45°.
constexpr Real resting_sine = one * 707 / 1000;
/// In voxels: how near a moving thing comes before a body wakes, beyond its travel in a tick.
constexpr Fixed waking_gap = Fixed::ratio(1, 16);
/// In voxels: how far around its own search a body looks for things, which may come towards it.
constexpr Fixed proxy_reach = Fixed::whole(4);
/// In newton seconds: what an Impulse holds.
constexpr int newton_seconds_max = 32'000;

/// The shapes of the things that had proxies in this tick and the last.
struct ProxyShapes {
    struct Entry {
        space::Occupant source;
        std::shared_ptr<const Shape> shape;
    };
    std::map<space::OccupantId, Entry> by_id;
};

const std::shared_ptr<const Shape>& proxy_shape(const Store& store, const space::Occupant& occupant) {
    ProxyShapes::Entry& entry = store.tick.cache<ProxyShapes>().by_id[occupant.id];
    const space::Occupant& old = entry.source;
    const bool is_same = entry.shape && old.shape == occupant.shape && old.mass_g == occupant.mass_g &&
                         old.material == occupant.material &&
                         (occupant.shape || old.bounds.size() == occupant.bounds.size());
    if (!is_same) entry = {occupant, std::make_shared<const Shape>(occupant, store.rules)};
    return entry.shape;
}

/// What contacts know a thing by from one substep to the next. No body's id has the highest bit.
RowId contact_id(space::OccupantId id) {
    return static_cast<RowId>(Random(0, "proxy").with(id.kind).with(id.row).bits()) | RowId{1} << 31;
}

Mover mover_of(const Store& store, const space::Occupant& occupant) {
    Mover mover;
    mover.id = contact_id(occupant.id);
    mover.is_proxy = true;
    mover.shape = proxy_shape(store, occupant);
    const space::Pose& pose = occupant.pose;
    mover.to_local =
        occupant.shape ? Matrix{{Vector::of(pose.x), Vector::of(pose.y), Vector::of(pose.z)}} : Matrix::identity();
    mover.axes = transposed(mover.to_local);
    Body& body = mover.body;
    body.hold = Hold::fixed;
    body.position = occupant.shape ? Vector::of(pose.origin) + mover.axes * mover.shape->centre
                                   : Vector::of(occupant.bounds.low) + mover.shape->half;
    body.velocity = store.rules.allowed_velocity(Vector::of(occupant.velocity) / substeps);
    body.spin = store.rules.allowed_spin(Vector::of(occupant.spin) / substeps);
    return mover;
}

Proxy add_proxy(const Store& store, const space::Occupants& others, Stage& stage, const space::Occupant& occupant) {
    const auto add = [&](const Mover& mover) {
        stage.movers.push_back(mover);
        return static_cast<Slot>(stage.movers.size() - 1);
    };
    Mover mover = mover_of(store, occupant);
    const bool yields = occupant.mass_g > 0 && others.can_be_pushed(occupant.id);
    const bool is_borne = !yields || occupant.velocity.z == Fixed{};
    Proxy proxy{.occupant = &occupant};
    if (is_borne) proxy.slot = proxy.top = add(mover);
    mover.body.hold = Hold::free;
    if (yields) proxy.slot = add(mover);
    if (!is_borne) proxy.top = proxy.slot;
    return proxy;
}

/// The proxy of each slot from `Stage::bodies_end` on.
std::vector<Proxy*> proxies_by_slot(Stage& stage) {
    std::vector<Proxy*> by_slot(stage.movers.size() - stage.bodies_end);
    for (auto& [id, proxy] : stage.proxies)
        by_slot[proxy.slot - stage.bodies_end] = by_slot[proxy.top - stage.bodies_end] = &proxy;
    return by_slot;
}

void add_impulse(Proxy& proxy, const Mover& mover, const Mover& other, const Manifold& manifold) {
    const Real reduced_mass = mover.shape->mass * impulse_shares(mover, other)[0];
    const Vector change = manifold.normal * manifold.total_normal_impulse() + manifold.contact.friction;
    Vector given;
    for (int axis = 0; axis < 3; ++axis) given[axis] = -capped_product(change[axis], reduced_mass);
    proxy.impulse = within(proxy.impulse + given, huge);
    if (rough_length(given) < proxy.strongest) return;
    proxy.strongest = rough_length(given);
    proxy.point = mover.body.position + manifold.mean_arm();
}

/// A rider still has the last speed of a body that has just fallen asleep under it, and must not wake it by that.
bool rides_calmly(const Store& store, const space::Occupant& occupant, RowId id) {
    const Body* body = store.bodies.find(id);
    return body != nullptr && has_riders(store, id) && Real::of(occupant.bounds.low.z) >= body->position.z &&
           length(Vector::of(occupant.velocity)) <= store.rules.sleep_speed * substeps;
}

}  // namespace

void wake_disturbed(const Store& store, const space::Occupants& others) {
    const auto supports = store.tick.write(support_table);
    for (const RowId id : supports.ids()) {
        const Support support = *supports.find(id);
        const space::Occupant* occupant = others.find(support.occupant);
        if (occupant == nullptr || !occupant->is_solid ||
            (occupant->bounds != space::Aabb{support.low, support.high} &&
             !rides_calmly(store, *occupant, support.body)))
            store.wake(support.body);
        const Body* body = store.bodies.find(support.body);
        if (body == nullptr || body->island == 0) supports.erase(id);
    }
    const std::vector<const space::Occupant*> moving = others.moving_solids();
    if (moving.empty()) return;
    const space::Occupants own(store.tick, body_table);
    for (const space::Occupant* occupant : moving) {
        const space::Aabb way = occupant->bounds.joined(occupant->bounds.moved(occupant->velocity));
        for (const space::Occupant* near : own.in(way.grown(waking_gap))) {
            if (!rides_calmly(store, *occupant, near->id.row)) store.wake(near->id.row);
        }
    }
}

void add_proxies(const Store& store, const space::Occupants& others, Stage& stage) {
    if (!others.has_solids()) return;
    for (Slot slot = 1; slot < stage.bodies_end; ++slot) {
        if (!stage.movers[slot].moves()) continue;
        for (const space::Occupant* occupant :
             others.in(space::Aabb::of(stage.movers[slot].searched).grown(proxy_reach))) {
            if (!occupant->is_solid) continue;
            const auto [entry, is_new] = stage.proxies.try_emplace(occupant->id);
            if (is_new) entry->second = add_proxy(store, others, stage, *occupant);
            stage.movers[slot].partners.push_back(entry->second.slot);
        }
    }
}

void rest_on_proxies(Stage& stage) {
    if (stage.proxies.empty()) return;
    const std::vector<Proxy*> by_slot = proxies_by_slot(stage);
    for (Mover& mover : stage.movers) {
        for (Manifold& manifold : mover.manifolds) {
            if (manifold.other < stage.bodies_end || manifold.normal.z <= resting_sine) continue;
            manifold.other = by_slot[manifold.other - stage.bodies_end]->top;
            manifold.share = impulse_shares(mover, stage.movers[manifold.other])[0];
        }
    }
}

void advance_proxies(Stage& stage) {
    if (stage.proxies.empty()) return;
    const std::vector<Proxy*> by_slot = proxies_by_slot(stage);
    stage.supports.clear();
    for (const Mover& mover : stage.movers) {
        for (const Manifold& manifold : mover.manifolds) {
            if (manifold.other < stage.bodies_end || manifold.total_normal_impulse() == zero) continue;
            Proxy& proxy = *by_slot[manifold.other - stage.bodies_end];
            const space::Occupant& occupant = *proxy.occupant;
            const Support support{occupant.id, occupant.bounds.low, occupant.bounds.high, mover.id};
            if (stage.supports.empty() || !same_bytes(stage.supports.back(), support))
                stage.supports.push_back(support);
            const Mover& other = stage.movers[manifold.other];
            if (other.moves()) add_impulse(proxy, mover, other, manifold);
        }
    }
    for (const auto& [id, proxy] : stage.proxies) {
        Body& body = stage.movers[proxy.slot].body;
        body.position += body.velocity;
        stage.movers[proxy.top].body.position = body.position;
        stage.movers[proxy.top].body.velocity = body.velocity;
    }
}

void dismiss_proxies(const Store& store, Stage& stage) {
    const Real impulse_max = store.rules.impulse(newton_seconds_max);
    for (const auto& [id, proxy] : stage.proxies) {
        const Vector impulse = limited(proxy.impulse, impulse_max);
        Vec3 newton_seconds;
        for (int axis = 0; axis < 3; ++axis) newton_seconds[axis] = store.rules.newton_seconds(impulse[axis]).fixed();
        if (newton_seconds != Vec3{}) store.tick.send(space::Impulse{id, proxy.point.fixed(), newton_seconds});
    }
    std::erase_if(store.tick.cache<ProxyShapes>().by_id,
                  [&](const auto& entry) { return !stage.proxies.contains(entry.first); });
    stage.proxies.clear();
    stage.movers.resize(stage.bodies_end);
}

void keep_supports(const Store& store, const Stage& stage) {
    for (const Support& support : stage.supports) {
        if (store.bodies.find(support.body)->island == 0) continue;
        // One that could not be woken by its support must not sleep on it.
        if (store.tick.write(support_table).try_insert(support) == 0) store.wake(support.body);
    }
}

}  // namespace retick::bodies
