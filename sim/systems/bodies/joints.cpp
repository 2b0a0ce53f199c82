#include "sim/systems/bodies/joints.hpp"

#include <algorithm>
#include <utility>

#include "sim/space/flood_fill.hpp"

namespace retick::bodies {
namespace {

/// The share of a joint's error that is removed in a substep; and the most, in voxels.
constexpr Real mending_share = one / 4;
constexpr Real mending_max = one / 2;
constexpr Real gentle_mending_max = one / 32;
/// A row is coupled to no more earlier ones than this, which bounds the cost of the factorisation.
constexpr std::uint32_t band_max = 72;
/// Bounds the factors and the impulses that are tried, so that their sums fit.
constexpr Real factor_max = Real::whole(1 << 24);

Real bounded(Int128 wide) {
    return within(capped(wide >> Real::fraction_bits), factor_max);
}

Real mending(Real error) {
    return within(-error * mending_share, mending_max);
}

/// The least speed away from a stop that is some way off.
Real speed_from_stop(Real gap) {
    return gap > zero ? -gap : mending(gap);
}

/// The first body's rotation from where the joint had it, along the world's axes.
Rotation drift_of(const Joint& joint, const Rotation& first, const Rotation& second) {
    const Rotation drift = first * joint.rest.inverse() * second.inverse();
    return drift.scalar < zero ? Rotation{-drift.axis, -drift.scalar} : drift;
}

/// Neighbours come close together, which keeps the factors narrow.
std::vector<Link*> in_walking_order(const Stage& stage, std::span<Link* const> links) {
    using End = std::pair<Slot, std::size_t>;
    std::vector<End> ends;
    for (std::size_t index = 0; index < links.size(); ++index) {
        for (const Slot slot : links[index]->slots) {
            if (stage.movers[slot].moves()) ends.emplace_back(slot, index);
        }
    }
    std::ranges::stable_sort(ends);
    std::vector<std::uint8_t> is_listed(links.size());
    std::vector<Link*> ordered;
    for (std::size_t seed = 0; seed < links.size(); ++seed) {
        if (std::exchange(is_listed[seed], 1) != 0) continue;
        std::vector<std::size_t> reached{seed};
        space::flood_fill(reached, [&](std::size_t index) {
            ordered.push_back(links[index]);
            for (const Slot slot : links[index]->slots) {
                for (const End& end : std::ranges::equal_range(ends, slot, {}, &End::first)) {
                    if (std::exchange(is_listed[end.second], 1) == 0) reached.push_back(end.second);
                }
            }
            return true;
        });
    }
    return ordered;
}

}  // namespace

Vector anchor_arm(const Mover& mover, const Vector& anchor) {
    return mover.shape ? mover.axes * (anchor - mover.shape->centre) : anchor;
}

std::array<Vector, 2> joint_arms(const Joint& joint, const Mover& first, const Mover& second) {
    const Vector arm = anchor_arm(first, joint.anchors[0]);
    if (joint.kind == JointKind::slider) return {arm, first.body.position + arm - second.body.position};
    return {arm, anchor_arm(second, joint.anchors[1])};
}

std::vector<Real> swing_rates(const Stage& stage, std::span<const Slot> slots, std::span<Link* const> links) {
    std::vector<Real> rates(slots.size() + 1);
    if (links.size() < 2) return rates;
    for (const Link* link : links) {
        const std::array movers{&stage.movers[link->slots[0]], &stage.movers[link->slots[1]]};
        const std::array<Real, 2> shares = impulse_shares(*movers[0], *movers[1]);
        const std::array<Vector, 2> arms = joint_arms(link->joint, *movers[0], *movers[1]);
        for (int end = 0; end < 2; ++end) {
            if (shares[end] == zero || link->joint.kind == JointKind::fixed || link->joint.kind == JointKind::slider)
                continue;
            const Matrix& inverse = movers[end]->inverse_inertia;
            const Vector along = normalised(arms[end]);
            const Real across = (inverse[0].x + inverse[1].y + inverse[2].z - dot(along, inverse * along)) / 2;
            Real& rate = rates[movers[end]->motion];
            rate = std::min(
                rate + capped_product(length(link->joint.impulse) * shares[end], length(arms[end]) * across), huge);
        }
    }
    return rates;
}

void steady_taut_links(Stage& stage, std::span<const Slot> slots, std::span<Link* const> links) {
    if (links.size() < 2) return;
    constexpr Real rate_max = one * 3 / 2;
    const std::vector<Real> rates = swing_rates(stage, slots, links);
    for (const Slot slot : slots) {
        Mover& mover = stage.movers[slot];
        if (rates[mover.motion] <= rate_max) continue;
        for (Vector& row : mover.inverse_inertia.rows) row = row * (rate_max / rates[mover.motion]);
    }
}

JointSolver::Misfit JointSolver::misfit_of(const Constraint& constraint, const std::array<Motion, 2>& moves) {
    const Joint& joint = constraint.link->joint;
    std::array<Rotation, 2> rotations;
    std::array<Vector, 2> anchors;
    Matrix axes;
    for (int end = 0; end < 2; ++end) {
        const Mover& mover = *constraint.pair.movers[end];
        rotations[end] = mover.body.rotation.turned(moves[end].spin);
        axes = rotations[end].matrix();
        const Vector arm = mover.shape ? axes * (joint.anchors[end] - mover.shape->centre) : joint.anchors[end];
        anchors[end] = mover.body.position + moves[end].velocity + arm;
    }
    const Rotation drift = drift_of(joint, rotations[0], rotations[1]);
    const Vector axis = axes * joint.axis;
    Misfit misfit{anchors[0] - anchors[1], drift.axis * 2};
    if (joint.kind == JointKind::hinge) {
        misfit.turn = cross(axis, drift.matrix() * axis);
        misfit.travel = dot(drift.axis, axis);
    } else if (joint.kind == JointKind::slider) {
        misfit.travel = dot(misfit.apart, axis);
        misfit.apart -= axis * misfit.travel;
    } else if (joint.kind == JointKind::rope) {
        misfit.travel = length(misfit.apart);
    }
    return misfit;
}

JointSolver::JointRow& JointSolver::add_row(Task task, const Vector& direction, bool is_turn) {
    const Constraint& constraint = constraints_.back();
    JointRow& row = rows_.emplace_back();
    if (is_turn) {
        constraint.pair.make(row, {}, direction * constraint.lever, direction * constraint.lever);
    } else {
        constraint.pair.make_at(row, direction, constraint.arms[0], constraint.arms[1]);
    }
    row.task = task;
    row.constraint = static_cast<std::uint32_t>(constraints_.size() - 1);
    row.least = task == Task::stop || task == Task::length ? zero : -impulse_limit;
    row.most = impulse_limit;
    if (task == Task::place) row.bias = mending(dot(constraint.misfit.apart, direction));
    if (task == Task::turn) row.bias = mending(dot(constraint.misfit.turn, row.angular[0]));
    return row;
}

void JointSolver::add_travel_rows(const Vector& axis) {
    const Constraint& constraint = constraints_.back();
    const Joint& joint = constraint.link->joint;
    const bool turns = joint.kind == JointKind::hinge;
    const Real lever = turns ? constraint.lever : one;
    // How far it may go each way, to its stops.
    const auto cosine = [](Real sine) { return sqrt(one - sine * sine); };
    const Real travel = constraint.misfit.travel;
    std::array gaps{huge, huge};
    for (int end = 0; end < 2; ++end) {
        if (joint.has_stops[end] == 0) continue;
        const Real stop = joint.stops[end];
        const Real past = turns ? (travel * cosine(stop) - cosine(travel) * stop) * 2 * lever : travel - stop;
        gaps[end] = end == 0 ? past : -past;
    }
    if (joint.motor_max > zero) {
        const int end = constraint.pair.shares[0] > zero ? 0 : 1;
        const Real mass = constraint.pair.movers[end]->shape->mass * constraint.pair.shares[end];
        JointRow& row = add_row(Task::motor, axis, turns);
        // It aims no further than a stop, or a strong one would force its way through.
        row.bias = std::clamp(joint.motor_speed * lever, -larger(gaps[0], zero), larger(gaps[1], zero));
        row.most = std::min(joint.motor_max / mass / lever, impulse_limit);
        row.least = -row.most;
    }
    for (int end = 0; end < 2; ++end) {
        if (joint.has_stops[end] != 0)
            add_row(Task::stop, end == 0 ? axis : -axis, turns).bias = speed_from_stop(gaps[end]);
    }
}

void JointSolver::add_rows(const Rules& rules) {
    const Constraint& constraint = constraints_.back();
    const Joint& joint = constraint.link->joint;
    const auto allowed = [&](const Vector& direction) {
        return rules.planar ? Vector{direction.x, zero, direction.z} : direction;
    };
    if (joint.kind == JointKind::rope) {
        add_row(Task::length, -allowed(normalised(constraint.misfit.apart)), false).bias =
            speed_from_stop(joint.stops[1] - constraint.misfit.travel);
        return;
    }
    const Vector axis = constraint.pair.movers[1]->axes * joint.axis;
    const Vector across = perpendicular(axis);
    const std::array directions{across, cross(axis, across), axis};
    const int turns = joint.kind == JointKind::ball ? 0 : joint.kind == JointKind::hinge ? 2 : 3;
    for (const Vector& direction : std::span(directions).first(turns)) add_row(Task::turn, direction, true);
    for (const Vector& direction : std::span(directions).first(joint.kind == JointKind::slider ? 2 : 3))
        add_row(Task::place, allowed(direction), false);
    add_travel_rows(joint.kind == JointKind::slider ? allowed(axis) : axis);
}

void JointSolver::warm_start(const Constraint& constraint, std::span<Motion> motions) {
    // What each row takes is gone for the next, as a motor and its stops act along one axis.
    Vector impulse = constraint.link->joint.impulse;
    Vector twist = constraint.link->joint.twist;
    for (JointRow& row : rows_of({constraint.first_row, constraint.end_row})) {
        if (row.mass == zero) row.least = row.most = zero;
        const bool is_turn = row.linear == Vector{};
        const Real last =
            is_turn ? dot(twist, row.angular[0] / constraint.lever) / constraint.lever : dot(impulse, row.linear);
        row.impulse = std::clamp(last, row.least, row.most);
        row.is_pinned = row.impulse == row.least || row.impulse == row.most;
        if (is_gentle_ && row.task != Task::motor)
            row.bias = row.least == zero ? smaller(row.bias, gentle_mending_max) : within(row.bias, gentle_mending_max);
        row.target = row.bias;
        (is_turn ? twist : impulse) -= (is_turn ? row.angular[0] : row.linear) * row.impulse;
        push(row, row.impulse, motions);
    }
}

void JointSolver::plan_groups(std::size_t motion_count) {
    // For each body, the first row that acts on it, of those in the last group.
    std::vector<std::uint32_t> first_rows(motion_count, UINT32_MAX);
    std::size_t entries = 0;
    groups_.assign(1, {});
    for (const Constraint& constraint : constraints_) {
        const auto first_coupled = [&] {
            std::uint32_t first = constraint.first_row;
            for (const std::uint32_t motion : constraint.motions) {
                std::uint32_t& own = first_rows[motion];
                if (motion == 0 || own == UINT32_MAX || own < groups_.back().first_row) own = constraint.first_row;
                first = std::min(first, own);
            }
            return first;
        };
        if (constraint.end_row - first_coupled() > band_max) groups_.push_back({constraint.first_row});
        const std::uint32_t first = first_coupled();
        for (std::uint32_t row = constraint.first_row; row < constraint.end_row; ++row) {
            rows_[row].first = first;
            rows_[row].offset = entries;
            entries += row - first;
        }
        groups_.back().end_row = constraint.end_row;
    }
    lower_.resize(entries);
    upper_.resize(entries);
}

void JointSolver::prepare(const Rules& rules, Stage& stage, std::span<Link* const> links, std::span<Motion> motions,
                          bool is_gentle) {
    is_gentle_ = is_gentle;
    constraints_.clear();
    rows_.clear();
    groups_.clear();
    if (links.empty()) return;
    for (Link* link : in_walking_order(stage, links)) {
        const Mover& first = stage.movers[link->slots[0]];
        const Mover& second = stage.movers[link->slots[1]];
        const auto motion_of = [](const Mover& mover) { return mover.moves() ? mover.motion : 0; };
        const auto radius_of = [](const Mover& mover) { return mover.moves() ? mover.shape->radius : huge; };
        Constraint& constraint = constraints_.emplace_back(Constraint{link,
                                                                      {first, second},
                                                                      {motion_of(first), motion_of(second)},
                                                                      joint_arms(link->joint, first, second),
                                                                      std::min(radius_of(first), radius_of(second))});
        constraint.misfit = misfit_of(constraint, {});
        constraint.first_row = static_cast<std::uint32_t>(rows_.size());
        add_rows(rules);
        constraint.end_row = static_cast<std::uint32_t>(rows_.size());
        warm_start(constraint, motions);
    }
    plan_groups(motions.size());
}

void JointSolver::aim(std::span<const Motion> motions) {
    if (is_gentle_) return;
    for (const Constraint& constraint : constraints_) {
        std::array moves{motions[constraint.motions[0]], motions[constraint.motions[1]]};
        for (Motion& move : moves) move = {within(move.velocity, impulse_limit), limited(move.spin, spin_max)};
        const Misfit next = misfit_of(constraint, moves);
        const Misfit& now = constraint.misfit;
        for (JointRow& row : rows_of({constraint.first_row, constraint.end_row})) {
            if (row.task == Task::stop || row.task == Task::motor) continue;
            const Real change = row.task == Task::place  ? dot(next.apart - now.apart, row.linear)
                                : row.task == Task::turn ? dot(next.turn - now.turn, row.angular[0])
                                                         : now.travel - next.travel;
            row.target = row.bias - (change - speed_along(row, moves[0], moves[1]));
        }
    }
}

Real JointSolver::coupling(const JointRow& row, const JointRow& by) const {
    const Constraint& own = constraints_[row.constraint];
    const Constraint& other = constraints_[by.constraint];
    Int128 sum = 0;
    for (int end = 0; end < 2; ++end) {
        for (int other_end = 0; other_end < 2; ++other_end) {
            if (own.motions[end] == 0 || own.motions[end] != other.motions[other_end]) continue;
            const Int128 part = wide_product(dot(row.linear, by.linear), other.pair.shares[other_end]) +
                                wide_dot(row.angular[end], by.turns[other_end]);
            sum += end == other_end ? part : -part;
        }
    }
    return bounded(sum);
}

void JointSolver::factorise(Group& group) {
    for (std::uint32_t index = group.first_row; index < group.end_row; ++index) {
        JointRow& row = rows_[index];
        Int128 pivot = wide_product(coupling(row, row), one);
        for (std::uint32_t column = row.first; column < index; ++column) {
            const JointRow& earlier = rows_[column];
            const std::size_t entry = row.offset + column - row.first;
            lower_[entry] = upper_[entry] = zero;
            if (row.is_pinned || earlier.is_pinned) continue;
            Int128 left = wide_product(coupling(row, earlier), one);
            Int128 above = wide_product(coupling(earlier, row), one);
            for (std::uint32_t inner = std::max(row.first, earlier.first); inner < column; ++inner) {
                const std::size_t own = row.offset + inner - row.first;
                const std::size_t other = earlier.offset + inner - earlier.first;
                left -= wide_product(lower_[own], upper_[other]);
                above -= wide_product(lower_[other], upper_[own]);
            }
            lower_[entry] = within(capped(left / earlier.pivot.raw), factor_max);
            upper_[entry] = bounded(above);
            pivot -= wide_product(lower_[entry], upper_[entry]);
        }
        row.pivot = std::max(bounded(pivot), zero) + compliance();
    }
    group.is_factorised = true;
}

void JointSolver::substitute(Group& group) {
    if (!group.is_factorised) factorise(group);
    for (std::uint32_t index = group.first_row; index < group.end_row; ++index) {
        JointRow& row = rows_[index];
        Int128 sum = row.is_pinned ? 0 : wide_product(row.change, one);
        for (std::uint32_t column = row.first; column < index; ++column)
            sum -= wide_product(lower_[row.offset + column - row.first], rows_[column].change);
        row.change = bounded(sum);
    }
    for (std::uint32_t index = group.end_row; index-- > group.first_row;) {
        JointRow& row = rows_[index];
        row.change = within(row.change / row.pivot, factor_max);
        for (std::uint32_t column = row.first; column < index; ++column)
            rows_[column].change -= bounded(wide_product(upper_[row.offset + column - row.first], row.change));
    }
}

Real JointSolver::speed_of(const JointRow& row, std::span<const Motion> motions) const {
    const auto [first, second] = constraints_[row.constraint].motions;
    return speed_along(row, motions[first], motions[second]);
}

void JointSolver::push(const JointRow& row, Real impulse, std::span<Motion> motions) const {
    const Constraint& constraint = constraints_[row.constraint];
    give(row, impulse, constraint.pair.shares, motions[constraint.motions[0]], motions[constraint.motions[1]]);
}

Real JointSolver::pass_over(Group& group, std::span<Motion> motions) {
    const auto lack = [&](const JointRow& row) {
        return row.target - speed_of(row, motions) - row.impulse * compliance();
    };
    for (JointRow& row : rows_of(group)) {
        if (!row.is_pinned || !(lack(row) > zero ? row.impulse < row.most : row.impulse > row.least)) continue;
        row.is_pinned = group.is_factorised = false;
    }
    Real largest;
    // An active set: it goes towards the solution until a row meets its bound, pins that row, and solves again.
    constexpr int rounds_max = 8;
    for (int round = 0; round < rounds_max; ++round) {
        for (JointRow& row : rows_of(group)) row.change = lack(row);
        substitute(group);
        const auto reach = [](const JointRow& row) {
            const Real room = (row.change > zero ? row.most : row.least) - row.impulse;
            return abs(row.change) > abs(room) ? room / row.change : one;
        };
        Real share = one;
        for (const JointRow& row : rows_of(group)) share = std::min(share, reach(row));
        for (JointRow& row : rows_of(group)) {
            Real impulse = std::clamp(row.impulse + row.change * share, row.least, row.most);
            if (share < one && reach(row) == share) {
                impulse = row.change > zero ? row.most : row.least;
                row.is_pinned = true;
                group.is_factorised = false;
            }
            const Real change = impulse - std::exchange(row.impulse, impulse);
            push(row, change, motions);
            largest = std::max(largest, abs(change));
        }
        if (share == one) break;
    }
    return largest;
}

Real JointSolver::pass(std::span<Motion> motions) {
    Real largest;
    for (Group& group : groups_) largest = std::max(largest, pass_over(group, motions));
    return largest;
}

bool JointSolver::has_running_motor() const {
    return std::ranges::any_of(rows_, [](const JointRow& row) { return row.task == Task::motor && row.bias != zero; });
}

void JointSolver::project(std::span<Motion> shifts) {
    for (Group& group : groups_) {
        for (JointRow& row : rows_of(group)) row.change = -speed_of(row, shifts);
        substitute(group);
        for (const JointRow& row : rows_of(group)) push(row, within(row.change, impulse_limit), shifts);
    }
}

void JointSolver::keep_impulses() const {
    for (const Constraint& constraint : constraints_) {
        Vector impulse;
        Vector twist;
        Link& link = *constraint.link;
        link.is_driven = false;
        for (const JointRow& row : std::span(rows_).first(constraint.end_row).subspan(constraint.first_row)) {
            impulse += row.linear * row.impulse;
            if (row.linear == Vector{}) twist += row.angular[0] * row.impulse;
            if (row.task != Task::motor) continue;
            const Real speed = link.joint.motor_speed * (link.joint.kind == JointKind::hinge ? constraint.lever : one);
            link.is_driven = !row.is_pinned && row.bias != zero && row.bias == speed;
        }
        link.joint.impulse = within(impulse, impulse_limit);
        link.joint.twist = within(twist, impulse_limit * 16);
    }
}

}  // namespace retick::bodies
