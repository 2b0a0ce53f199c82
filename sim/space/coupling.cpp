#include "sim/space/coupling.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "sim/engine/state/state.hpp"
#include "sim/space/fluids.hpp"
#include "sim/space/loads.hpp"
#include "sim/space/sweep.hpp"

namespace retick::space {
namespace {

using precise::Real;
using precise::Vector;

/// Making a hull visits every cell, so each is kept for as long as its shape is in use.
class ShapeHulls {
public:
    const std::optional<Hull>& of(const std::shared_ptr<const VoxelShape>& shape) {
        const auto [entry, is_new] = by_shape_.try_emplace(shape);
        if (is_new) entry->second = Hull::of_shape(*shape);
        return entry->second;
    }
    void forget_unused() {
        std::erase_if(by_shape_, [](const auto& entry) { return entry.first.use_count() == 1; });
    }

private:
    std::map<std::shared_ptr<const VoxelShape>, std::optional<Hull>> by_shape_;  // hazard-ok: no result has its order
};

FluidForces forces_on(const Fluids& fluids, ShapeHulls& hulls, const Occupant& occupant) {
    if (!occupant.shape) return fluids.on(occupant.bounds, occupant.velocity, occupant.mass_g, occupant.density);
    if (fluids.is_calm() || !fluids.may_act_on(occupant.bounds, fluids.mass_of(occupant.mass_g))) return {};
    const std::optional<Hull>& hull = hulls.of(occupant.shape);
    if (!hull) return {};
    const Pose& pose = occupant.pose;
    const precise::Matrix axes =
        transposed(precise::Matrix{{Vector::of(pose.x), Vector::of(pose.y), Vector::of(pose.z)}});
    Immersed thing{.bounds = occupant.bounds,
                   .centre = Vector::of(pose.origin) + axes * hull->centre,
                   .to_hull = -hull->centre,
                   .axes = axes,
                   .velocity = Vector::of(occupant.velocity),
                   .spin = Vector::of(occupant.spin)};
    fluids.weigh(thing, *hull, occupant.mass_g, occupant.density);
    FluidForces forces = fluids.on(*hull, thing);
    forces.arm += thing.centre - Vector::of(occupant.bounds.middle());
    return forces;
}

/// `forces.arm` is from the middle of the thing's bounds.
Impulse impulse_of(const World& world, const Occupant& occupant, const FluidForces& forces, int ticks) {
    constexpr Real newton_seconds_max = Real::whole(32'000);
    constexpr std::int64_t grams_max = 1'000'000'000;
    const Real kilograms = Real::ratio(std::min(occupant.mass_g, grams_max), 1000);
    const Real unit = capped_product(kilograms, Real::of(world.voxel) * ticks_per_second);
    Vector push;
    for (int axis = 0; axis < 3; ++axis) push[axis] = capped_product(forces.acceleration[axis] * ticks, unit);
    return {occupant.id, occupant.bounds.middle() + forces.arm.fixed(), limited(push, newton_seconds_max).fixed()};
}

/// Finds what the things of one kind stand on, where that can feel their weight.
class Footings {
public:
    Footings(const Tick& tick, const FieldName& table)
        : ground_(tick),
          materials_(tick.shared<Materials>()),
          weak_(tick.find_shared<WeakGround>()),
          others_(Occupants::obstacles_to(tick, table)) {}

    bool are_firm() const { return weak_ == nullptr && !others_.has_solids(); }

    /// Zeros for weak terrain.
    std::optional<OccupantId> under(const Aabb& footprint) const {
        std::vector<Obstacle> obstacles;
        for (const Occupant* other : others_.in(footprint)) {
            add_obstacles(materials_, *other, footprint, obstacles);
            if (!obstacles.empty() && !ground_.overlaps(footprint)) return other->id;
        }
        const bool is_weak = weak_ != nullptr && weak_->materials[ground_.material(footprint.middle().cell())];
        return is_weak ? std::optional(OccupantId{}) : std::nullopt;
    }

private:
    Ground ground_;
    const Materials& materials_;
    const WeakGround* weak_;
    Occupants others_;
};

void act_on_kind(Tick& tick, int ticks, const FieldName& table, const Responses& responses) {
    const Fluids fluids(tick);
    const bool is_pushed = responses.push && !responses.feels_fluids && !fluids.is_calm();
    std::optional<Footings> footings;
    if (!responses.sends_loads && tick.is_heard<Load>()) footings.emplace(tick, table);
    if (footings && footings->are_firm()) footings.reset();
    if (!is_pushed && !footings) return;

    auto& hulls = tick.cache<ShapeHulls>();
    std::vector<Impulse> impulses;
    for (const Occupant* occupant : Occupants(tick, table).all()) {
        if (occupant->mass_g <= 0) continue;
        const FluidForces forces = forces_on(fluids, hulls, *occupant);
        if (is_pushed && forces.acceleration != Vector{})
            impulses.push_back(impulse_of(tick.world(), *occupant, forces, ticks));
        if (!footings || !occupant->is_solid || forces.lift >= precise::one) continue;
        const Aabb footprint = footprint_of(occupant->bounds);
        const std::int64_t mass_g =
            multiply_shift(occupant->mass_g, (precise::one - forces.lift).raw, Real::fraction_bits);
        if (const std::optional<OccupantId> bearer = footings->under(footprint))
            tick.send(Load{*bearer, footprint, mass_g});
    }
    hulls.forget_unused();
    // A push may change the index, so none is given while it is walked.
    for (const Impulse& impulse : impulses) responses.push(tick, impulse.target.row, impulse);
}

}  // namespace

void couple(Setup& setup, const OccupantKind& kind, const Responses& responses) {
    Responses asked = responses;
    asked.sends_loads = responses.sends_loads || !kind.can_be_solid;
    if (asked.sends_loads && (!asked.push || asked.feels_fluids)) return;
    setup.before_step([table = kind.table, asked](Tick& tick, int ticks) {
        // A program may leave the terrain out, and has no water or wind then.
        if (tick.find_shared<Materials>() == nullptr || tick.state().find(table)->stored_chunks().empty()) return;
        act_on_kind(tick, ticks, table, asked);
    });
}

}  // namespace retick::space
