#include "sim/systems/bodies/load_path.hpp"

#include <algorithm>
#include <utility>

namespace retick::bodies {
namespace {

/// A contact whose normal rises by less than this sine holds nothing up.
constexpr Real seat_sine = one / 4;
/// Less push than this has too few bits to be shared out.
constexpr Real support_least = one / (1 << 24);
/// Bounds the forces that are tried, far above any that is taken.
constexpr Real tried_max = Real::whole(1 << 12);

constexpr int leaning_passes = 6;

/// The turn that gives points of some second moment a torque, by LDLᵀ. Points in a line cannot be turned about it, so
/// the diagonal is raised a little.
Vector turn_for(const Matrix& moment, const Vector& torque) {
    constexpr Real raised = one / (1 << 16);
    const Real trace = moment[0].x + moment[1].y + moment[2].z;
    if (trace < one / 256) return {};
    const Real scale = reciprocal_of(trace);
    const Vector b = within(within(torque, huge / 256) * scale, tried_max / 16);
    const Vector first = moment[0] * -scale;
    const Real yz = -moment[1].z * scale;
    const Real per_x = reciprocal_of(larger(one + first.x, zero) + raised);
    const Real yx = first.y * per_x;
    const Real zx = first.z * per_x;
    const Real per_y = reciprocal_of(larger(one - moment[1].y * scale - yx * first.y, zero) + raised);
    const Real rest = yz - zx * first.y;
    const Real zy = rest * per_y;
    const Real per_z = reciprocal_of(larger(one - moment[2].z * scale - zx * first.z - zy * rest, zero) + raised);
    const auto product = [](Real u, Real v) { return capped(wide_product(u, v) >> Real::fraction_bits); };
    const Real by = b.y - yx * b.x;
    const Real z = product(b.z - zx * b.x - product(zy, by), per_z);
    const Real y = product(by, per_y) - product(zy, z);
    return {product(b.x, per_x) - product(yx, y) - product(zx, z), y, z};
}

}  // namespace

void LoadPath::find_seats(const Island& island) {
    seats_.clear();
    nodes_.assign(island.motions.size(), {});
    for (const ContactRows& contact : island.contacts) {
        const Real rise = contact.manifold->normal.z;
        if (contact.friction_rows == 0 || abs(rise) < seat_sine) continue;
        const int top = rise > zero ? 0 : 1;
        Real push;
        for (const Row& row : island.rows.subspan(contact.first_row, contact.points)) push += row.impulse;
        const Real share = contact.pair.shares[top];
        if (share < support_least * 256 || push * share < support_least || contact.pair.movers[top]->is_proxy) continue;
        Node& upper = nodes_[contact.motions[top]];
        Node& lower = nodes_[contact.motions[1 - top]];
        const auto index = static_cast<std::uint32_t>(seats_.size());
        seats_.push_back(
            {&contact, top, std::exchange(upper.first_under, index), std::exchange(lower.first_over, index)});
        upper.support += push * share;
        ++upper.waiting;
    }
}

void LoadPath::order_from_ground(const Island& island) {
    order_.assign(1, 0);
    for (std::size_t next = 0; next < order_.size(); ++next) {
        for (std::uint32_t seat = nodes_[order_[next]].first_over; seat != none; seat = seats_[seat].next_over) {
            const std::uint32_t body = seats_[seat].contact->motions[seats_[seat].top];
            nodes_[body].level = std::max(nodes_[body].level, nodes_[order_[next]].level + 1);
            if (--nodes_[body].waiting > 0) continue;
            order_.push_back(body);
            weigh(island, body);
        }
    }
}

void LoadPath::weigh(const Island& island, std::uint32_t body) {
    Node& node = nodes_[body];
    const Real per_support = reciprocal_of(node.support);
    for (std::uint32_t index = node.first_under; index != none; index = seats_[index].next_under) {
        Seat& seat = seats_[index];
        const ContactRows& contact = *seat.contact;
        const Manifold& manifold = *contact.manifold;
        Real weight;
        Real target;
        for (int point = 0; point < contact.points; ++point) {
            const Row& row = island.rows[contact.first_row + point];
            seat.weights[point] = row.impulse * contact.pair.shares[seat.top] * per_support;
            seat.arms[point] = seat.top == 0 ? manifold.arms[point] : manifold.arms[point] + manifold.to_other_arm;
            if (island.planar) seat.arms[point].y = zero;
            weight += seat.weights[point];
            target += seat.weights[point] * row.target;
        }
        node.goal +=
            nodes_[contact.motions[1 - seat.top]].goal * weight + manifold.normal * (seat.top == 0 ? target : -target);
    }
    node.goal = within(node.goal, tried_max);
}

LoadPath::Spread LoadPath::spread_of(const Island& island, std::uint32_t body) const {
    const auto for_each_point = [&](const auto& visit) {
        for (std::uint32_t index = nodes_[body].first_under; index != none; index = seats_[index].next_under) {
            const Seat& seat = seats_[index];
            for (int point = 0; point < seat.contact->points; ++point) visit(seat.weights[point], seat.arms[point]);
        }
    };
    Spread spread{.force = within(nodes_[body].goal - trial_[body].velocity, tried_max)};
    for_each_point([&](Real weight, const Vector& arm) { spread.centre += arm * weight; });
    // Only its upper triangle is filled.
    Matrix moment;
    for_each_point([&](Real weight, const Vector& arm) {
        const Vector offset = arm - spread.centre;
        const Vector weighted = offset * weight;
        moment[0] += offset * weighted.x;
        moment[1].y += offset.y * weighted.y;
        moment[1].z += offset.z * weighted.y;
        moment[2].z += offset.z * weighted.z;
    });
    const Mover& mover = island.stage.movers[island.slots[body - 1]];
    const Matrix& inertia = mover.shape->inertia;
    const Vector spin = within(trial_[body].spin, tried_max / 16);
    const Vector momentum =
        island.planar ? Vector::along(1, inertia[1].y * spin.y) : mover.axes * (inertia * (mover.to_local * spin));
    spread.turn = turn_for(moment, -momentum - cross(spread.centre, spread.force));
    return spread;
}

void LoadPath::try_out(const Change& change, Real impulse) {
    const ContactRows& contact = *change.contact;
    give(*change.row, impulse, contact.pair.shares, trial_[contact.motions[0]], trial_[contact.motions[1]]);
}

void LoadPath::press(const Island& island, const Seat& seat, const Spread& spread) {
    const ContactRows& contact = *seat.contact;
    const Real per_share = reciprocal_of(contact.pair.shares[seat.top]);
    // From a change of the upper body's own speed to the impulse of a row.
    const auto wanted = [&](const Row& row, Real gain) {
        return row.impulse + within(within(gain, tried_max) * (seat.top == 0 ? per_share : -per_share), friction_limit);
    };
    const auto change_to = [&](Row& row, Real impulse) {
        if (impulse == row.impulse || row.mass == zero) return;
        try_out(changes_.emplace_back(Change{&contact, &row, impulse - row.impulse}), impulse - row.impulse);
    };
    Vector middle;
    for (int point = 0; point < contact.points; ++point) middle += seat.arms[point];
    middle = middle / contact.points;
    Vector force;
    Vector torque;
    Real total;
    for (int point = 0; point < contact.points; ++point) {
        Row& row = island.rows[contact.first_row + point];
        const Real weight = seat.weights[point];
        if (weight == zero) continue;
        const Vector own =
            within(spread.force * weight + cross(spread.turn, (seat.arms[point] - spread.centre) * weight), tried_max);
        force += own;
        torque += cross(seat.arms[point] - middle, own);
        const Real push = smaller(larger(wanted(row, dot(own, row.linear)), zero), impulse_limit);
        total += push;
        change_to(row, push);
    }
    Row* friction = &island.rows[contact.first_friction_row];
    const Real most = smaller(total * contact.friction, friction_limit);
    Real across = wanted(friction[0], dot(force, friction[0].linear));
    Real along = wanted(friction[1], dot(force, friction[1].linear));
    limit_friction(across, along, most);
    change_to(friction[0], across);
    change_to(friction[1], along);
    if (contact.friction_rows < 3 || friction[2].mass == zero) return;
    const Vector& lever = friction[2].angular[0];
    change_to(friction[2],
              within(wanted(friction[2], dot(within(torque, tried_max * 64), lever) / dot(lever, lever)), most));
}

void LoadPath::stop(const Island& island, std::uint32_t body) {
    const Real radius = island.stage.movers[island.slots[body - 1]].shape->radius;
    const auto unrest = [&] {
        return rough_length(trial_[body].velocity - nodes_[body].goal) +
               smaller(rough_length(trial_[body].spin), tried_max) * radius;
    };
    const Real before = unrest();
    const std::size_t first = changes_.size();
    const Spread spread = spread_of(island, body);
    for (std::uint32_t seat = nodes_[body].first_under; seat != none; seat = seats_[seat].next_under)
        press(island, seats_[seat], spread);
    if (unrest() <= before / 2) return;
    // It slides or tips.
    for (const Change& change : std::span(changes_).subspan(first)) try_out(change, -change.impulse);
    changes_.resize(first);
    for (std::uint32_t seat = nodes_[body].first_under; seat != none; seat = seats_[seat].next_under) {
        if (seats_[seat].contact->pair.shares[seats_[seat].top] < light_share) return lean(island, body);
    }
}

void LoadPath::lean_on(const Island& island, Seat& seat, Motion& own) const {
    const ContactRows& contact = *seat.contact;
    const int top = seat.top;
    const Motion under{nodes_[contact.motions[1 - top]].goal};
    const auto wanted = [&](const Row& row, Real impulse) {
        if (row.mass == zero) return impulse;
        const Real speed = top == 0 ? speed_along(row, own, under) : speed_along(row, under, own);
        const Real own_coupling = contact.pair.shares[top] + dot(row.angular[top], row.turns[top]);
        return impulse + within((row.target - speed) / own_coupling, friction_limit);
    };
    const auto change_to = [&](const Row& row, Real& impulse, Real next) {
        const Real change = top == 0 ? next - impulse : impulse - next;
        own.velocity += row.linear * (change * contact.pair.shares[top]);
        own.spin += row.turns[top] * change;
        impulse = next;
    };
    Real total;
    for (int point = 0; point < contact.points; ++point) {
        const Row& row = island.rows[contact.first_row + point];
        change_to(row, seat.tried[point], smaller(larger(wanted(row, seat.tried[point]), zero), impulse_limit));
        total += seat.tried[point];
    }
    const Row* friction = &island.rows[contact.first_friction_row];
    Real* tried = &seat.tried[contact.points];
    Real across = wanted(friction[0], tried[0]);
    Real along = wanted(friction[1], tried[1]);
    limit_friction(across, along, smaller(total * contact.friction, friction_limit));
    change_to(friction[0], tried[0], across);
    change_to(friction[1], tried[1], along);
}

void LoadPath::lean(const Island& island, std::uint32_t body) {
    const auto for_each_row = [&](const auto& visit) {
        for (std::uint32_t index = nodes_[body].first_under; index != none; index = seats_[index].next_under) {
            const ContactRows& contact = *seats_[index].contact;
            for (int row = 0; row < contact.points + 2; ++row) {
                const std::uint32_t at =
                    row < contact.points ? contact.first_row + row : contact.first_friction_row + row - contact.points;
                visit(contact, island.rows[at], seats_[index].tried[row]);
            }
        }
    };
    for_each_row([](const ContactRows& /*contact*/, const Row& row, Real& tried) { tried = row.impulse; });
    Motion own = trial_[body];
    for (int pass = 0; pass < leaning_passes; ++pass) {
        for (std::uint32_t seat = nodes_[body].first_under; seat != none; seat = seats_[seat].next_under)
            lean_on(island, seats_[seat], own);
    }
    for_each_row([&](const ContactRows& contact, Row& row, Real tried) {
        if (tried != row.impulse)
            try_out(changes_.emplace_back(Change{&contact, &row, tried - row.impulse}), tried - row.impulse);
    });
}

Real LoadPath::best_share(const Island& island) const {
    // Small changes need all their bits, and large ones would not fit with them.
    const auto is_small = [](const Change& change) { return abs(change.impulse) < one / 256; };
    const int dropped_bits = std::ranges::all_of(changes_, is_small) ? 0 : 20;
    Int128 descent = 0;
    Int128 curvature = 0;
    for (const auto& [contact, row, impulse] : changes_) {
        const auto [first, second] = contact->motions;
        const Real before = speed_along(*row, island.motions[first], island.motions[second]);
        const Real after = speed_along(*row, trial_[first], trial_[second]);
        const std::int64_t mass = ((contact->pair.movers[0]->shape->mass * contact->pair.shares[0]).raw >> 16) + 1;
        descent += (wide_product(impulse, within(row->target - before, tried_max)) >> dropped_bits) * mass;
        curvature += (wide_product(impulse, within(after - before, tried_max)) >> dropped_bits) * mass;
    }
    if (descent <= 0) return zero;
    // Any share up to twice the best lowers the energy, and only the whole leaves a stack at rest.
    if (descent >= curvature - curvature / 4) return one;
    return Real{static_cast<std::int64_t>(descent / (curvature / Real::unit + 1))};
}

bool LoadPath::is_slender() const {
    const int height = nodes_[order_.back()].level;
    return height >= 5 && std::ssize(order_) <= 3 * height;
}

bool LoadPath::carry(const Island& island) {
    changes_.clear();
    find_seats(island);
    order_from_ground(island);
    trial_.assign(island.motions.begin(), island.motions.end());
    for (std::size_t index = order_.size(); index-- > 1;) stop(island, order_[index]);
    const Real share = best_share(island);
    if (share == zero) return false;
    for (const Change& change : changes_) change.row->impulse += change.impulse * share;
    for (const std::uint32_t body : std::span(order_).subspan(1)) {
        Motion& motion = island.motions[body];
        motion.velocity += (trial_[body].velocity - motion.velocity) * share;
        motion.spin += (trial_[body].spin - motion.spin) * share;
    }
    return share > one / 8;
}

}  // namespace retick::bodies
