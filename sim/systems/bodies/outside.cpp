#include "sim/systems/bodies/outside.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "sim/systems/bodies/stress.hpp"

namespace retick::bodies {
namespace {

/// What water and wind give a body that lies still, in each substep.
struct Wash {
    Vector acceleration;
    Vector angular_acceleration;

    static void columns(Columns<Wash>& add) {
        add("acceleration", &Wash::acceleration);
        add("angular_acceleration", &Wash::angular_acceleration);
    }
};

/// The weight of another system's thing on a body.
struct Rider {
    Real mass;
    /// From the body's centre of mass to its feet, along the body's axes.
    Vector arm;
    /// The cells under it.
    Extent patch;

    static void columns(Columns<Rider>& add) {
        add("mass", &Rider::mass);
        add("arm", &Rider::arm);
        add("patch", &Rider::patch);
    }
};

constexpr Blob<Wash> washes{"bodies.washes"};
constexpr Blob<Rider> riders{"bodies.riders"};
constexpr Blob<Rider> coming_riders{"bodies.coming_riders"};

/// Sleepers are asked whether water or wind has changed once in this many ticks.
constexpr int stirring_ticks = 4;
/// A rider weighs on a body with no more than this times the body's own mass, which keeps its contacts stiff enough.
constexpr int rider_ratio_max = 32;
/// In voxels: how far under a rider's feet the cells that bear it may lie, as on a raft that heels.
constexpr Fixed rider_reach = Fixed::ratio(3, 2);
/// From a gain of speed in a tick to one in a substep.
constexpr int substeps_squared = substeps * substeps;

struct DebrisOnThings {
    static constexpr const auto& table = debris_table;
    static RowKey key(const Piece& piece) {
        return piece.rests_since != 0 && piece.support == on_thing ? RowKey(0) : std::nullopt;
    }
};

class BodyHulls {
public:
    /// It holds until `forget_unused`.
    const space::Hull& of(const std::shared_ptr<const Shape>& shape) {
        const auto [entry, is_new] = by_shape_.try_emplace(shape);
        if (!is_new) return entry->second;
        std::vector<Int3> cells;
        for (const Cell& cell : shape->cells) cells.push_back(cell.at());
        return entry->second = space::Hull::of_cells(cells, shape->side);
    }
    void forget_unused() {
        std::erase_if(by_shape_, [](const auto& entry) { return entry.first.expired(); });
    }

private:
    std::map<std::weak_ptr<const Shape>, space::Hull, std::owner_less<>> by_shape_;  // hazard-ok: only looked up
};

/// What may have changed for the sleepers since they were last asked.
struct Stirrings {
    space::FluidWatch fluids;
    Cursor bodies;
    Cursor debris;
};

space::Aabb box_of(const Body& body, const Shape& shape, const Matrix& axes) {
    return space::Aabb::around((body.position + axes * shape.middle).fixed(), (abs(axes) * shape.half).fixed());
}

/// Null for a body that is sure to feel nothing.
const space::Hull* hull_if_felt(const Store& store, const space::Fluids& fluids, const Body& body,
                                const std::shared_ptr<const Shape>& shape) {
    const bool may_feel = fluids.may_act_on(space::Aabb::of(body.bounds.box()), shape->mass);
    return may_feel ? &store.tick.cache<BodyHulls>().of(shape) : nullptr;
}

Wash wash_of(const Rules& rules, const space::Fluids& fluids, const space::Hull& hull, const Body& body,
             const Shape& shape) {
    const Matrix axes = body.rotation.matrix();
    const space::FluidForces forces = fluids.on(hull, {.bounds = box_of(body, shape, axes),
                                                       .centre = body.position,
                                                       .to_hull = -shape.centre,
                                                       .axes = axes,
                                                       .velocity = body.velocity * substeps,
                                                       .spin = body.spin * substeps,
                                                       .density = shape.mass / hull.volume});
    const Vector torque = transposed(axes) * (forces.torque / substeps_squared);
    const Vector turn =
        rules.planar ? Vector::along(1, torque.y / shape.inertia[1].y) : axes * (shape.inverse_inertia * torque);
    return {rules.allowed_velocity(forces.acceleration / substeps_squared),
            rules.allowed_spin(turn - body.spin * forces.spin_loss / substeps)};
}

Wash wash_of_sleeper(const Store& store, const space::Fluids& fluids, RowId id) {
    const Body& body = *store.bodies.find(id);
    const std::shared_ptr<const Shape>& shape = store.shape(id);
    const space::Hull* hull = hull_if_felt(store, fluids, body, shape);
    return hull != nullptr ? wash_of(store.rules, fluids, *hull, body, *shape) : Wash{};
}

Wash noted_wash(const Blob<Wash>::Reader& noted, RowId id) {
    return noted.get(id).empty() ? Wash{} : noted.get(id).front();
}

/// Whether a joint leaves a body, or another that sleeps with it, a way to move that no friction bars.
bool may_swing(const Store& store, RowId id) {
    const auto is_loose = [&](RowId joint) { return store.joints.find(joint)->kind != JointKind::fixed; };
    const auto is_hung = [&](RowId body) {
        return std::ranges::any_of(rows_by<JointsByEnd<0>>(store.tick).with(body), is_loose) ||
               std::ranges::any_of(rows_by<JointsByEnd<1>>(store.tick).with(body), is_loose);
    };
    const bool is_joined = rows_by<JointsByEnd<0>>(store.tick).first_with(id) != 0 ||
                           rows_by<JointsByEnd<1>>(store.tick).first_with(id) != 0;
    return is_joined &&
           (is_hung(id) ||
            std::ranges::any_of(rows_by<BodiesByIsland>(store.tick).with(store.bodies.find(id)->island), is_hung));
}

/// What floats or swings answers to the least change, and what lies on the ground to an eighth of the weight that rests
/// there.
bool has_changed(const Store& store, RowId id, const Wash& before, const Wash& after) {
    const Rules& rules = store.rules;
    const Vector change = abs(after.acceleration - before.acceleration);
    const auto exceeds = [&](Real held) {
        return change.z > larger(held, rules.gravity / 64) || change.x + change.y > larger(held, rules.gravity / 512);
    };
    return exceeds((rules.gravity - before.acceleration.z) / 8) || (exceeds(zero) && may_swing(store, id));
}

/// Whether a piece that rests would move, were it flown.
bool would_move(const Store& store, const space::Fluids& fluids, const Ground& ground, const Piece& piece) {
    const space::FluidForces forces = forces_on(fluids, store.rules, piece);
    const Substance& substance = store.rules[piece.material];
    const Vector net = forces.acceleration - Vector::along(2, fluids.gravity() * substance.gravity_scale);
    const auto gives_way = [&](int axis, Real least) {
        const Vector next = piece.position + Vector::along(axis, signed_as(piece.side() / 2 + one / 16, net[axis]));
        return abs(net[axis]) > least && ground.is_open(next.cell());
    };
    const Body* support = store.bodies.find(piece.support);
    const bool is_pinned = support != nullptr && support->position.z > piece.position.z;
    const bool is_free = piece.support == on_water || (forces.lift > zero && net.z > zero && !is_pinned);
    const Real grip = (piece.support == on_water ? zero : abs(net.z) * substance.friction) + fluids.gravity() / 128;
    return (is_free && gives_way(2, fluids.gravity() / 8)) ||
           (support == nullptr && (gives_way(0, grip) || gives_way(1, grip)));
}

/// Calls `visit(RowId, const Row&)` for each row whose block has changed, or that `is_touched`.
template <class Row, class IsTouched, class Visit>
void for_each_stirred(const typename Table<Row>::Reader& rows, Cursor& cursor, const space::FluidWatch& watch,
                      const IsTouched& is_touched, const Visit& visit) {
    const std::vector<ChunkId> blocks = rows.field().changed_since(cursor);
    if (blocks.empty() && watch.is_quiet()) return;
    rows.for_each([&](RowId id, const Row& row) {
        if (std::ranges::binary_search(blocks, rows.slot_of(id) / block_rows) || is_touched(row)) visit(id, row);
    });
}

/// Whether a sleeper wakes depends on the state alone. The watch only spares asking those for which nothing changed.
void wake_stirred(const Store& store) {
    const space::Fluids fluids(store.tick);
    auto& stirrings = store.tick.cache<Stirrings>();
    const space::FluidWatch& watch = stirrings.fluids;
    stirrings.fluids.update(store.tick, fluids);
    const auto noted = store.tick.read(washes);
    std::vector<RowId> stirred;
    std::int64_t asked = 0;
    for_each_stirred<Body>(
        store.bodies, stirrings.bodies, watch, [&](const Body& body) { return watch.touches(body.bounds.box()); },
        [&](RowId id, const Body& body) {
            if (body.island == 0 || body.is_immovable() || (fluids.is_calm() && noted.get(id).empty())) return;
            ++asked;
            if (has_changed(store, id, noted_wash(noted, id), wash_of_sleeper(store, fluids, id)))
                stirred.push_back(id);
        });
    for (const RowId id : stirred) store.wake(id);
    store.tick.count("sleepers_asked", asked);

    const Ground ground(store.tick);
    for_each_stirred<Piece>(
        store.debris, stirrings.debris, watch,
        [&](const Piece& piece) { return watch.touches(voxels_around(piece.position, Vector::all(piece.side()))); },
        [&](RowId id, const Piece& piece) {
            if (piece.rests_since != 0 && !fluids.is_calm() && would_move(store, fluids, ground, piece))
                store.debris.edit(id).rests_since = 0;
        });
    store.tick.cache<BodyHulls>().forget_unused();
}

void wake_debris_on_things(const Store& store, const space::Occupants& others) {
    for (const RowId id : rows_by<DebrisOnThings>(store.tick).all()) {
        const Piece& piece = *store.debris.find(id);
        const space::Occupant* thing =
            thing_at(others, piece.position - Vector::along(2, smaller(piece.side(), one) / 2 + one / 16));
        if (thing == nullptr || thing->velocity != Vec3{}) store.debris.edit(id).rests_since = 0;
    }
}

/// Where a body lies on the terrain right under some of its cells, if it does and is strong enough to pass a mass
/// straight down to that. The mass then moves nothing and bends nothing.
std::optional<Vec3> passes_down(const View& view, const Body& body, const Shape& shape,
                                std::span<const std::int32_t> cells, Real mass) {
    const auto& rules = view.shared<Rules>();
    const Real area = shape.side * shape.side * std::ssize(cells);
    const Real press = capped_product(mass, rules.gravity * substeps) / area;
    if (stress_of(press, rules.stress_per_impulse, shape.least_strength) >= Fixed::whole(1)) return std::nullopt;
    const Matrix axes = body.rotation.matrix();
    const Matrix to_local = transposed(axes);
    Vector arm;
    for (const std::int32_t cell : cells) arm += shape.arm(cell) / std::ssize(cells);
    const Vector down = to_local * Vector::along(2, -shape.side / 4);
    Vector local = arm;
    while (shape.find(shape.place_of(local)) != Shape::none) local += down;
    const Vec3 below = (body.position + axes * (local + down / 2)).fixed();
    return Ground(view).contains(below) ? std::optional(below) : std::nullopt;
}

void add_rider(Tick& tick, const space::Load& load) {
    if (!load.target.is_in(body_table) || load.mass_g <= 0) return;
    const Body* body = tick.read(body_table).find(load.target.row);
    if (body == nullptr || body->is_immovable()) return;
    const Shape& shape = *shape_of_body(tick, load.target.row);
    const Matrix to_local = transposed(body->rotation.matrix());
    const space::Aabb under = load.footprint.between(load.footprint.high.z - rider_reach, load.footprint.high.z);
    const Vector middle = to_local * (Vector::of(under.middle()) - body->position);
    const Vector half = abs(to_local) * Vector::of(under.size()) / 2;
    // The cells whose middles lie under it.
    const Vector reach = highest(half - Vector::all(shape.side / 2), {});
    const Box patch{shape.place_of(middle - reach), shape.place_of(middle + reach)};
    const Box borne{lowest(highest(patch.low, shape.bounds.low), shape.bounds.high),
                    lowest(highest(patch.high, shape.bounds.low), shape.bounds.high)};
    const Box under_it = shape.cells_in(borne).empty() ? borne.grown(1) : borne;
    const std::vector<std::int32_t> cells = shape.cells_in(under_it);
    const Real mass = tick.shared<Rules>().mass(load.mass_g);
    if (cells.empty()) return;
    if (const std::optional<Vec3> ground = passes_down(tick, *body, shape, cells, mass)) {
        tick.send(space::Load{{}, load.footprint.between(ground->z, ground->z + space::smallest_step), load.mass_g});
        return;
    }

    const auto coming = tick.write(coming_riders);
    std::vector<Rider> all(coming.get(load.target.row).begin(), coming.get(load.target.row).end());
    all.push_back(
        {smaller(mass, capped_product(shape.mass, Real::whole(rider_ratio_max))), middle, Extent::of(under_it)});
    coming.set(load.target.row, all);
}

bool weighs_alike(const Rider& before, const Rider& after) {
    // One that stands on the line between two cells must not rock its body by changing from one to the other.
    const bool has_stayed = before.patch.box() == after.patch.box() || rough_length(after.arm - before.arm) < one / 4;
    return has_stayed && abs(after.mass - before.mass) <= before.mass / 32;
}

void seat_riders(const Store& store) {
    const auto seated = store.tick.write(riders);
    const auto coming = store.tick.write(coming_riders);
    std::set<RowId> ids;
    for (const RowId id : seated.ids()) ids.insert(id);
    for (const RowId id : coming.ids()) ids.insert(id);
    for (const RowId id : ids) {
        const bool is_alike = std::ranges::equal(seated.get(id), coming.get(id), weighs_alike);
        if (!is_alike) store.wake(id);
        if (!is_alike) seated.set(id, coming.get(id));
        coming.erase(id);
    }
}

}  // namespace

void declare_outside(Setup& setup) {
    const FieldOptions of_bodies{.rows_of = body_table};
    setup.owns(washes, "What water and wind gave each body in a substep when it fell asleep", of_bodies);
    setup.owns(riders, "The things of other systems that stand on each body", of_bodies);
    setup.owns(coming_riders, "Those that have stood on it since the last step", of_bodies);
    setup.on<space::Load>(add_rider);
}

void wake_for_outside(const Store& store, const space::Occupants& others) {
    seat_riders(store);
    wake_debris_on_things(store, others);
    if (store.now() % stirring_ticks == 0) wake_stirred(store);
}

void act_from_outside(const Store& store, Stage& stage) {
    const auto seated = store.tick.read(riders);
    for (const RowId id : seated.ids()) {
        for (const Rider& rider : seated.get(id))
            stage.presses.push_back(
                {Vector::along(2, -capped_product(rider.mass, store.rules.gravity)), rider.patch, id, 1});
    }
    const space::Fluids fluids(store.tick);
    if (fluids.is_calm()) return;
    const auto give = [](Mover& mover, const Wash& wash) {
        mover.acceleration = wash.acceleration;
        mover.angular_acceleration = wash.angular_acceleration;
    };
    const auto noted = store.tick.read(washes);
    std::vector<std::pair<Mover*, const space::Hull*>> washed;
    for (Mover& mover : std::span(stage.movers).subspan(1)) {
        if (!mover.moves()) {
            // It may be woken within the tick.
            give(mover, noted_wash(noted, mover.id));
        } else if (const space::Hull* hull = hull_if_felt(store, fluids, mover.body, mover.shape)) {
            washed.emplace_back(&mover, hull);
        }
    }
    constexpr std::size_t washes_per_task = 16;
    const auto wash = [&](std::size_t index) {
        Mover& mover = *washed[index].first;
        give(mover, wash_of(store.rules, fluids, *washed[index].second, mover.body, *mover.shape));
    };
    store.tick.parallel_for(washed.size(), wash, washes_per_task);
}

void note_outside(const Store& store, const Stage& stage) {
    const space::Fluids fluids(store.tick);
    const auto noted = store.tick.write(washes);
    for (const Mover& mover : stage.movers) {
        if (!mover.was_stepped || mover.body.island == 0) continue;
        const Wash wash = fluids.is_calm() ? Wash{} : wash_of_sleeper(store, fluids, mover.id);
        if (same_bytes(wash, noted_wash(noted, mover.id))) continue;
        noted.set(mover.id, std::span(&wash, same_bytes(wash, Wash{}) ? 0 : 1));
    }
}

bool has_riders(const Store& store, RowId id) {
    return !store.tick.read(riders).get(id).empty();
}

bool lies_afloat(const Store& store, RowId id) {
    return noted_wash(store.tick.read(washes), id).acceleration.z > store.rules.gravity * 9 / 10;
}

space::FluidForces forces_on(const space::Fluids& fluids, const Rules& rules, const Piece& piece) {
    if (fluids.is_calm()) return {};
    const Real side = piece.side();
    const Real density = rules[piece.material].density;
    const space::Aabb bounds = space::Aabb::around(piece.position.fixed(), Vec3::all((side / 2).fixed()));
    if (!fluids.may_act_on(bounds, density * side * side * side)) return {};
    return fluids.on(
        space::Hull::of_box(Vector::all(side)),
        {.bounds = bounds, .centre = piece.position, .velocity = piece.velocity * substeps, .density = density});
}

const space::Occupant* thing_at(const space::Occupants& others, const Vector& point) {
    const space::Occupant* thing = others.has_solids() ? others.at(point.fixed()) : nullptr;
    return thing != nullptr && thing->is_solid ? thing : nullptr;
}

}  // namespace retick::bodies
