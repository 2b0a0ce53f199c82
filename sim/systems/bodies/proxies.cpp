#include "sim/systems/bodies/proxies.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "sim/space/loads.hpp"
#include "sim/systems/bodies/backing.hpp"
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

/// A thing wedges itself under a body if their normal leans into its way by more than this sine.
constexpr Real wedging_sine = one / 64;

constexpr Blob<Weight> sleepers_weights{"bodies.weights"};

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
    Proxy proxy{.occupant = &occupant, .is_borne = !yields || occupant.velocity.z == Fixed{}};
    proxy.slot = proxy.held = add(mover);
    mover.body.hold = Hold::free;
    if (yields) proxy.slot = add(mover);
    return proxy;
}

/// The proxy of each slot from `Stage::bodies_end` on.
std::vector<Proxy*> proxies_by_slot(Stage& stage) {
    std::vector<Proxy*> by_slot(stage.movers.size() - stage.bodies_end);
    for (auto& [id, proxy] : stage.proxies)
        by_slot[proxy.slot - stage.bodies_end] = by_slot[proxy.held - stage.bodies_end] = &proxy;
    return by_slot;
}

/// The axis along which a manifold mostly pushes a proxy.
int axis_of(const Manifold& manifold) {
    const Vector size = abs(manifold.normal);
    return size.z > larger(size.x, size.y) ? 2 : size.x >= size.y ? 0 : 1;
}

Proxy::Way& way_of(Proxy& proxy, const Manifold& manifold) {
    const int axis = axis_of(manifold);
    return proxy.ways[axis][manifold.normal[axis] < zero ? 1 : 0];
}

/// Whether a wall or a ceiling keeps a proxy from giving way to a manifold.
bool is_pinned(const Store& store, const space::Occupants& others, Proxy& proxy, const Manifold& manifold) {
    const int axis = axis_of(manifold);
    const int sign = manifold.normal[axis] < zero ? 1 : -1;
    if (axis == 2 && sign < 0) return false;
    Proxy::Way& way = way_of(proxy, manifold);
    if (!way.row) way.row = row_to_wall(store.tick, others, *proxy.occupant, axis, sign);
    return !way.row->empty();
}

/// Nothing resists a held mover, so one that went on would lift or drag any mass.
void stop(Stage& stage, Proxy& proxy) {
    if (std::exchange(proxy.is_stopped, true)) return;
    for (const Slot slot : {proxy.slot, proxy.held})
        stage.movers[slot].body.velocity = stage.movers[slot].body.spin = {};
}

/// What a manifold of `mover` gave the other, as mass times speed.
Vector given_by(const Mover& mover, const Mover& other, const Manifold& manifold) {
    const Real reduced_mass = mover.shape->mass * impulse_shares(mover, other)[0];
    const Vector change = manifold.normal * manifold.total_normal_impulse() + manifold.contact.friction;
    Vector given;
    for (int axis = 0; axis < 3; ++axis) given[axis] = -capped_product(change[axis], reduced_mass);
    return given;
}

/// The force, in millinewtons, that gives a mass times speed in some substeps.
std::int64_t millinewtons(const Rules& rules, Real impulse, int steps) {
    const Decimal newton_seconds = rules.newton_seconds(smaller(impulse, rules.impulse(newton_seconds_max)));
    return newton_seconds.scaled(std::int64_t{1000} * Rules::substeps_per_second, steps);
}

void add_press(Proxy& proxy, const Manifold& manifold, const Vector& given) {
    Real& pushed = way_of(proxy, manifold).pushed;
    pushed = smaller(pushed + abs(given[axis_of(manifold)]), huge);
    proxy.down = smaller(proxy.down + larger(-given.z, zero), huge);
}

/// A squeeze runs through the whole row to the wall. With no wall, it is what the two sides have in common.
void add_presses(const Rules& rules, const Proxy& proxy, std::map<space::OccupantId, space::Press>& presses) {
    const auto squeeze = [&](space::OccupantId id, Real impulse) {
        if (impulse > zero) presses[id].squeeze_mn += millinewtons(rules, impulse, substeps);
    };
    if (proxy.down > zero) presses[proxy.occupant->id].down_mn = millinewtons(rules, proxy.down, substeps);
    for (const std::array<Proxy::Way, 2>& ways : proxy.ways) {
        bool has_wall = false;
        for (const Proxy::Way& way : ways) {
            if (!way.row) continue;
            has_wall = has_wall || !way.row->empty();
            for (const space::OccupantId id : *way.row) squeeze(id, way.pushed);
        }
        if (!has_wall) squeeze(proxy.occupant->id, smaller(ways[0].pushed, ways[1].pushed));
    }
}

void add_impulse(Proxy& proxy, const Mover& mover, const Manifold& manifold, const Vector& given) {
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

void declare_weights(Setup& setup) {
    setup.owns(sleepers_weights, "How hard each sleeping body presses down the things of other systems",
               {.rows_of = body_table});
}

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

void hold_proxies(const Store& store, const space::Occupants& others, Stage& stage) {
    if (stage.proxies.empty()) return;
    const std::vector<Proxy*> by_slot = proxies_by_slot(stage);
    for (Mover& mover : stage.movers) {
        for (Manifold& manifold : mover.manifolds) {
            if (manifold.other < stage.bodies_end) continue;
            Proxy& proxy = *by_slot[manifold.other - stage.bodies_end];
            const bool is_on_top = manifold.normal.z > resting_sine;
            if (proxy.slot == proxy.held || !(is_on_top ? proxy.is_borne : is_pinned(store, others, proxy, manifold)))
                continue;
            const Vector velocity = stage.movers[proxy.held].body.velocity;
            if (!is_on_top || dot(velocity, manifold.normal) > rough_length(velocity) * wedging_sine)
                stop(stage, proxy);
            manifold.other = proxy.held;
            manifold.share = impulse_shares(mover, stage.movers[manifold.other])[0];
        }
    }
}

void advance_proxies(const Rules& rules, Stage& stage) {
    if (stage.proxies.empty()) return;
    const std::vector<Proxy*> by_slot = proxies_by_slot(stage);
    stage.supports.clear();
    stage.weights.clear();
    for (const Mover& mover : stage.movers) {
        for (const Manifold& manifold : mover.manifolds) {
            if (manifold.other < stage.bodies_end || manifold.total_normal_impulse() == zero) continue;
            Proxy& proxy = *by_slot[manifold.other - stage.bodies_end];
            const space::Occupant& occupant = *proxy.occupant;
            const Support support{occupant.id, occupant.bounds.low, occupant.bounds.high, mover.id};
            if (stage.supports.empty() || !same_bytes(stage.supports.back(), support))
                stage.supports.push_back(support);
            const Mover& other = stage.movers[manifold.other];
            const Vector given = given_by(mover, other, manifold);
            if (other.moves()) add_impulse(proxy, mover, manifold, given);
            // A hand that sets a body down is gentler than the pull that stands for it.
            if (mover.body.hold == Hold::grabbed) continue;
            add_press(proxy, manifold, given);
            if (given.z < zero) stage.weights[mover.id].push_back({millinewtons(rules, -given.z, 1), occupant.id});
        }
    }
    for (const auto& [id, proxy] : stage.proxies) {
        Body& body = stage.movers[proxy.slot].body;
        body.position += body.velocity;
        stage.movers[proxy.held].body.position = body.position;
        if (!proxy.is_stopped) stage.movers[proxy.held].body.velocity = body.velocity;
    }
}

void dismiss_proxies(const Store& store, Stage& stage) {
    const Real impulse_max = store.rules.impulse(newton_seconds_max);
    std::map<space::OccupantId, space::Press> presses;
    for (const auto& [id, proxy] : stage.proxies) {
        add_presses(store.rules, proxy, presses);
        const Vector impulse = limited(proxy.impulse, impulse_max);
        Vec3 newton_seconds;
        for (int axis = 0; axis < 3; ++axis) newton_seconds[axis] = store.rules.newton_seconds(impulse[axis]).fixed();
        if (newton_seconds != Vec3{}) store.tick.send(space::Impulse{id, proxy.point.fixed(), newton_seconds});
    }
    for (const auto& [id, press] : presses) store.tick.send(space::Press{id, press.down_mn, press.squeeze_mn});
    std::erase_if(store.tick.cache<ProxyShapes>().by_id,
                  [&](const auto& entry) { return !stage.proxies.contains(entry.first); });
    stage.proxies.clear();
    stage.movers.resize(stage.bodies_end);
}

void press_with_sleepers(const Store& store) {
    for (const RowId id : store.tick.read(sleepers_weights).ids()) {
        if (store.bodies.find(id)->island == 0) store.tick.write(sleepers_weights).erase(id);
        for (const Weight& weight : store.tick.read(sleepers_weights).get(id))
            store.tick.send(space::Press{weight.bearer, weight.force_mn});
    }
}

void keep_supports(const Store& store, const Stage& stage) {
    for (const auto& [id, weights] : stage.weights) {
        if (store.bodies.find(id)->island != 0) store.tick.write(sleepers_weights).set(id, weights);
    }
    for (const Support& support : stage.supports) {
        if (store.bodies.find(support.body)->island == 0) continue;
        // One that could not be woken by its support must not sleep on it.
        if (store.tick.write(support_table).try_insert(support) == 0) store.wake(support.body);
    }
}

}  // namespace retick::bodies
