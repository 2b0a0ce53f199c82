#include "sim/systems/bodies/loads.hpp"

#include <map>

#include "sim/systems/bodies/joints.hpp"

namespace retick::bodies {
namespace {

/// Bounds on what one load and one cell may hold, far above anything that a body survives.
constexpr Real force_limit = Real::whole(256);
constexpr Real torque_limit = Real::whole(1024);

/// The cells under a manifold's points. `arms` lead to them from the body's centre of mass.
Box patch_under(const Shape& shape, const Matrix& to_local, const Manifold& manifold, const Vector& to_arm,
                const Vector& inward) {
    const Vector middle = manifold.mean_arm();
    Box patch;
    for (int point = 0; point < manifold.count; ++point) {
        const Vector& arm = manifold.arms[point];
        const Vector inside = arm + to_arm + within(middle - arm, shape.side / 4) + inward * (shape.side / 2);
        const Int3 cell = lowest(highest(shape.place_of(to_local * inside), shape.bounds.low), shape.bounds.high);
        patch = patch.joined({cell, cell});
    }
    return patch;
}

/// What one of its two bodies gains of a manifold's impulses, as far as that stresses it.
Real stressing_share(const Rules& rules, const Manifold& manifold, int end) {
    const Real share = end == 0 ? manifold.share : one - manifold.share;
    return manifold.approach > rules.bounce_speed ? share * manifold.meeting.transfer : share;
}

/// `share` is that of the body at one end, and is negative for the second.
Load load_from(const Mover& mover, const Matrix& to_local, const Manifold& manifold, int end, Real share) {
    const Vector press = manifold.normal * manifold.total_normal_impulse();
    const Vector force = press + manifold.contact.friction;
    const Vector to_arm = end == 0 ? Vector{} : manifold.to_other_arm;
    Vector weighted;
    for (int point = 0; point < manifold.count; ++point)
        weighted += manifold.arms[point] * manifold.contact.normal_impulses[point];
    const Vector torque =
        cross(weighted, manifold.normal) + cross(manifold.mean_arm(), manifold.contact.friction) + cross(to_arm, force);
    return {
        .patch = patch_under(*mover.shape, to_local, manifold, to_arm, end == 0 ? manifold.normal : -manifold.normal),
        .force = to_local * (force * share),
        .torque = to_local * (within(torque, huge / 64) * share),
        .crack_ticks = manifold.meeting.crack_ticks,
        .press = to_local * (press * share)};
}

void add_loads_of(const Rules& rules, Stage& stage, Slot slot, int step, std::span<const std::uint8_t> is_wanted) {
    const Mover& keeper = stage.movers[slot];
    for (const Manifold& manifold : step == 0 ? keeper.earlier_manifolds : keeper.manifolds) {
        const std::array slots{slot, manifold.other};
        for (int end = 0; end < 2; ++end) {
            if (slots[end] >= stage.bodies_end || is_wanted[slots[end]] == 0) continue;
            const Real share = stressing_share(rules, manifold, end) * (keeper.is_ahead ? substeps : 1);
            if (share == zero || manifold.total_normal_impulse() == zero) continue;
            Mover& mover = stage.movers[slots[end]];
            mover.loads.push_back(load_from(mover, mover.frames[step], manifold, end, end == 0 ? share : -share));
            mover.loads.back().source = {slots[1 - end], false};
        }
    }
}

void weigh_manifold(const Rules& rules, Stage& stage, Slot slot, const Manifold& manifold) {
    const Real push = manifold.total_normal_impulse();
    if (push == zero) return;
    const std::array slots{slot, manifold.other};
    const bool is_impact = manifold.approach > rules.bounce_speed;
    const Real force = push + rough_length(manifold.contact.friction);
    for (int end = 0; end < 2; ++end) {
        Mover& mover = stage.movers[slots[end]];
        if (!mover.moves() || mover.is_proxy) continue;
        // Its lever about any face is at most twice the body's radius.
        const Real leverage = one + mover.shape->radius * mover.shape->per_side * 12;
        const Real size = capped_product(force * stressing_share(rules, manifold, end), leverage);
        mover.load_size = smaller(mover.load_size + size, huge);
        mover.is_struck = mover.is_struck || is_impact;
    }
    if (!is_impact || manifold.other >= stage.bodies_end) return;
    const Vector middle = manifold.mean_arm();
    stage.impacts.push_back(
        {slots, {middle, middle + manifold.to_other_arm}, manifold.normal, manifold.approach, push});
}

void record_link(Stage& stage, const Link& link) {
    const Joint& joint = link.joint;
    const std::array<Real, 2> shares = impulse_shares(stage.movers[link.slots[0]], stage.movers[link.slots[1]]);
    const std::array<Vector, 2> arms = joint_arms(joint, stage.movers[link.slots[0]], stage.movers[link.slots[1]]);
    for (int end = 0; end < 2; ++end) {
        if (shares[end] == zero) continue;
        Mover& mover = stage.movers[link.slots[end]];
        const Real share = end == 0 ? shares[end] : -shares[end];
        const Vector torque = cross(arms[end], joint.impulse) + joint.twist;
        add_load(mover, {joint.patches[end].box(), mover.to_local * (joint.impulse * share),
                         mover.to_local * (torque * share)});
        mover.loads.back().source = {link.slots[1 - end], true};
    }
}

/// A patch that has no cells stands for the one that is nearest.
std::vector<std::int32_t> cells_of_patch(const Shape& shape, const Box& patch) {
    std::vector<std::int32_t> cells = shape.cells_in(patch);
    if (cells.empty()) cells.push_back(shape.nearest_cell(Vector::middle_of(patch) * shape.side - shape.centre));
    return cells;
}

/// Cells that bear a force, and a torque about the centre of mass.
struct Bearing {
    std::vector<std::int32_t> cells;
    Vector force;
    Vector torque;
};

Vector middle_of(const Shape& shape, std::span<const std::int32_t> cells) {
    Vector sum;
    for (const std::int32_t cell : cells) sum += shape.arm(cell);
    return sum / std::ssize(cells);
}

void share_evenly(const Shape& shape, const Bearing& bearing, std::span<CellLoad> spread) {
    const std::int64_t count = std::ssize(bearing.cells);

    const Vector force = bearing.force / count;
    const Vector torque = (bearing.torque - cross(middle_of(shape, bearing.cells), bearing.force)) / count;
    for (const std::int32_t cell : bearing.cells) {
        spread[cell] = {within(spread[cell].force + force, force_limit),
                        within(spread[cell].torque + torque, torque_limit)};
    }
}

}  // namespace

void add_load(Mover& mover, const Load& load) {
    const Real moment = capped_product(rough_length(load.force), mover.shape->radius) + rough_length(load.torque);
    mover.load_size =
        smaller(mover.load_size + rough_length(load.force) + capped_product(moment, mover.shape->per_side * 6), huge);
    mover.loads.push_back(load);
}

void add_contact_loads(const Rules& rules, Stage& stage, std::span<const std::uint8_t> is_wanted) {
    static_assert(substeps == 2, "a mover keeps the manifolds of two substeps");
    for (int step = 0; step < substeps; ++step) {
        for (Slot slot = 1; slot < stage.bodies_end; ++slot) add_loads_of(rules, stage, slot, step, is_wanted);
    }
}

void record_loads(const Rules& rules, Stage& stage, int step) {
    for (Slot slot = 1; slot < stage.bodies_end; ++slot) {
        Mover& mover = stage.movers[slot];
        if (!mover.moves()) continue;
        mover.frames[step] = mover.to_local;
        for (const Manifold& manifold : mover.manifolds) weigh_manifold(rules, stage, slot, manifold);
    }
    for (const Link& link : stage.links) {
        if (!link.is_broken) record_link(stage, link);
    }
}

std::vector<CellLoad> spread_loads(const Shape& shape, std::span<const Load> loads) {
    std::vector<CellLoad> spread(shape.cells.size());
    std::map<Source, Bearing> pools;
    for (const Load& load : loads) {
        const std::vector<std::int32_t> cells = cells_of_patch(shape, load.patch);
        if (!load.source) {
            share_evenly(shape, {cells, load.force, load.torque}, spread);
            continue;
        }
        const Bearing own{cells, load.press, cross(middle_of(shape, cells), load.press)};
        share_evenly(shape, own, spread);
        Bearing& pool = pools[*load.source];
        pool.cells.insert(pool.cells.end(), cells.begin(), cells.end());
        pool.force = within(pool.force + load.force - own.force, force_limit);
        pool.torque = within(pool.torque + load.torque - own.torque, huge);
    }
    for (const auto& [source, pool] : pools) share_evenly(shape, pool, spread);
    return spread;
}

void soften_impacts(const Rules& rules, Stage& stage, std::span<const Real> borne) {
    for (const Impact& impact : stage.impacts) {
        const Real returned = one - std::min(borne[impact.slots[0]], borne[impact.slots[1]]);
        if (returned <= zero) continue;
        const std::array movers{&stage.movers[impact.slots[0]], &stage.movers[impact.slots[1]]};
        const Pair pair(*movers[0], *movers[1]);
        Row row;
        pair.make_at(row, impact.normal, impact.arms[0], impact.arms[1]);
        row.target = -impact.approach * returned;
        std::array<Motion, 2> motions;
        for (int end = 0; end < 2; ++end) motions[end] = {movers[end]->body.velocity, movers[end]->body.spin};
        const Real impulse = std::clamp(impulse_wanted(row, motions[0], motions[1]), -impact.push * returned, zero);
        give(row, impulse, pair.shares, motions[0], motions[1]);
        for (int end = 0; end < 2; ++end) {
            movers[end]->body.velocity = rules.allowed_velocity(motions[end].velocity);
            movers[end]->body.spin = rules.allowed_spin(motions[end].spin);
        }
    }
}

}  // namespace retick::bodies
