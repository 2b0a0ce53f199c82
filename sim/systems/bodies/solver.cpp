#include "sim/systems/bodies/solver.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "sim/systems/bodies/touch.hpp"

namespace retick::bodies {
namespace {

/// The share of an overlap, or of a joint's error, that is removed in a substep; and the most, in voxels.
constexpr Real recovery_share = one / 5;
constexpr Real recovery_max = one / 8;
/// Of the passes that the settings allow, these come after the move. A bounce takes them all again.
constexpr int relaxing_passes = 2;
/// A pass whose impulses all change by less than this ends the iteration.
constexpr Real settled_change = one / (1 << 20);

/// Points that are all this close make a face.
constexpr Real face_gap = slop * 8;
/// For two, three and four points in order around a face: the signs with which each mode pushes at them.
using Signs = std::array<int, contact_points_max>;
constexpr std::array<std::array<Signs, 3>, 3> mode_signs{
    {{{{1, 1}, {1, -1}}}, {{{1, 1, 1}, {1, -1, 0}, {0, 1, -1}}}, {{{1, 1, 1, 1}, {1, 1, -1, -1}, {1, -1, -1, 1}}}}};

Real aim_for(Real gap) {
    return gap >= zero ? -gap : std::min(std::max(-gap - slop, zero) * recovery_share, recovery_max);
}

/// The rows that a joint locks, angular ones first. Each target is the row's error.
std::vector<Row> locked_rows(const Rules& rules, const Pair& pair, const Joint& joint,
                             const std::array<Vector, 2>& arms) {
    const Mover& first = *pair.movers[0];
    const Mover& second = *pair.movers[1];
    // Angles are measured at this lever, which makes their rows about as heavy as the others.
    Real lever = huge;
    for (const Mover* mover : pair.movers) {
        if (mover->moves()) lever = std::min(lever, mover->shape->radius);
    }
    const Rotation drift = first.body.rotation * joint.rest.inverse() * second.body.rotation.inverse();
    Vector angle = drift.scalar < zero ? drift.axis * -2 : drift.axis * 2;
    std::vector<Vector> turns{Vector::along(0), Vector::along(1), Vector::along(2)};
    if (joint.kind == JointKind::hinge) {
        const Vector axis = second.axes * joint.axis;
        const Vector across = perpendicular(axis);
        angle = cross(axis, drift.matrix() * axis);
        turns = {across, cross(axis, across)};
    }
    std::vector<Row> rows;
    for (const Vector& direction : turns) {
        const Vector scaled = direction * lever;
        pair.make(rows.emplace_back(), {}, scaled, scaled);
        rows.back().target = dot(angle, scaled);
    }
    const Vector apart = first.body.position + arms[0] - second.body.position - arms[1];
    for (int axis = 0; axis < 3; axis += rules.planar ? 2 : 1) {
        pair.make_at(rows.emplace_back(), Vector::along(axis), arms[0], arms[1]);
        rows.back().target = apart[axis];
    }
    return rows;
}

}  // namespace

Vector anchor_arm(const Mover& mover, const Vector& anchor) {
    return mover.shape ? mover.axes * (anchor - mover.shape->centre) : anchor;
}

void Solver::add_manifold(const Pair& pair, const std::array<std::uint32_t, 2>& motions, Manifold& manifold) {
    ContactConstraint& constraint = contact_constraints_.emplace_back(
        ContactConstraint{&manifold, pair, manifold.meeting.friction, motions, row_count_, manifold.count});
    for (int point = 0; point < manifold.count; ++point) {
        const Vector& arm = manifold.arms[point];
        Row& row = new_row();
        pair.make_at(row, manifold.normal, arm, arm + manifold.to_other_arm);
        row.target = aim_for(manifold.gaps[point]);
        row.impulse = std::min(manifold.contact.pushes[point], impulse_limit);
        constraint.approaches[point] = -speed_along(row, motions_[motions[0]], motions_[motions[1]]);
    }
    if (manifold.total_push() > zero) add_friction(constraint);
}

[[gnu::noinline]] void Solver::add_friction(ContactConstraint& constraint) {
    const Manifold& manifold = *constraint.manifold;
    const Vector& normal = manifold.normal;
    const Vector middle = manifold.mean_arm();
    const Vector across = perpendicular(normal);
    constraint.first_friction_row = row_count_;
    for (const Vector& direction : {across, planar_ ? Vector{} : cross(normal, across)}) {
        Row& row = new_row();
        constraint.pair.make_at(row, direction, middle, middle + manifold.to_other_arm);
        row.impulse = dot(manifold.contact.friction, direction);
    }
    constraint.friction_rows = 2;
    if (manifold.count == 1) return;
    Real spread;
    for (const Vector& arm : std::span(manifold.arms).first(manifold.count)) spread += dot(arm - middle, arm - middle);
    // Friction acts over the whole face, whose mean radius is about half that of its corners.
    const Vector lever = normal * (sqrt(spread / manifold.count) / 2);
    Row& twist = new_row();
    constraint.pair.make(twist, {}, lever, lever);
    if (twist.mass != zero) twist.impulse = manifold.contact.twist;
    constraint.friction_rows = 3;
    const auto is_part_of_face = [&](int point) {
        return manifold.gaps[point] < face_gap && rows_[constraint.first_row + point].mass != zero;
    };
    if (std::ranges::all_of(std::views::iota(0, manifold.count), is_part_of_face)) add_modes(constraint);
}

void Solver::add_modes(ContactConstraint& constraint) {
    constraint.first_mode = static_cast<std::uint32_t>(modes_.size());
    constraint.modes = std::min(constraint.points, 3);
    for (const Signs& signs : std::span(mode_signs[constraint.points - 2]).first(constraint.modes)) {
        Mode& mode = modes_.emplace_back();
        for (int point = 0; point < constraint.points; ++point) {
            mode.weights[point] = Real::whole(signs[point]);
            if (signs[point] != 0) Pair::add_to(mode.row, rows_[constraint.first_row + point], signs[point]);
        }
        for (const Mode& earlier : std::span(&modes_[constraint.first_mode], &mode)) {
            const Real part = Pair::separate(mode.row, earlier.row);
            for (int point = 0; point < constraint.points; ++point)
                mode.weights[point] -= earlier.weights[point] * part;
        }
        mode.row.mass = Pair::mass_of(mode.row);
    }
}

template <bool both_move>
[[gnu::always_inline]] inline bool Solver::pass_over_modes(const ContactConstraint& constraint,
                                                           VelocityPair<both_move>& velocities, Real& largest) {
    Row* points = &rows_[constraint.first_row];
    for (const Mode& mode : std::span(modes_).subspan(constraint.first_mode, constraint.modes)) {
        const Real change = within(velocities.wanted(mode.row), impulse_limit);
        ++work_;
        std::array<Real, contact_points_max> pushes;
        for (int point = 0; point < constraint.points; ++point) {
            pushes[point] = points[point].impulse + mode.weights[point] * change;
            if (pushes[point] < zero || pushes[point] > impulse_limit) return false;
        }
        for (int point = 0; point < constraint.points; ++point) points[point].impulse = pushes[point];
        velocities.give(mode.row, change);
        largest = larger(largest, abs(change));
    }
    return true;
}

void Solver::add_link(const Rules& rules, const Pair& pair, const std::array<std::uint32_t, 2>& motions, Link& link) {
    Joint& joint = link.joint;
    const std::array arms{anchor_arm(*pair.movers[0], joint.anchors[0]), anchor_arm(*pair.movers[1], joint.anchors[1])};
    const auto first_row = row_count_;
    for (Row row : locked_rows(rules, pair, joint, arms)) {
        row.target = within(-row.target * recovery_share, recovery_max);
        for (const Row& earlier : std::span(rows_).first(row_count_).subspan(first_row)) Pair::separate(row, earlier);
        row.mass = Pair::mass_of(row);
        // The rows are independent, so each starts from its own part of the last substep's impulse.
        const Row last{joint.impulse,
                       {cross(arms[0], joint.impulse) + joint.twist, cross(arms[1], joint.impulse) + joint.twist}};
        row.impulse = within(capped_product(Pair::coupling(last, row), row.mass), impulse_limit);
        new_row() = row;
    }
    joint_constraints_.push_back({&link, pair, motions, first_row, row_count_, arms[0]});
}

void Solver::warm_start() {
    for (const JointConstraint& constraint : joint_constraints_) {
        for (const Row& row : std::span(rows_).subspan(constraint.first_row, constraint.end_row - constraint.first_row))
            give(row, row.impulse, constraint.pair.shares, motions_[constraint.motions[0]],
                 motions_[constraint.motions[1]]);
    }
    for (const ContactConstraint& constraint : contact_constraints_) {
        if (constraint.friction_rows == 0) continue;
        Motion& first = motions_[constraint.motions[0]];
        Motion& second = motions_[constraint.motions[1]];
        // For a second body that stands still, its turns and its share are zero.
        VelocityPair<true> velocities(first, second);
        for (const Row& row :
             std::span(rows_).subspan(constraint.first_row, constraint.points + constraint.friction_rows))
            velocities.give(row, row.impulse);
        velocities.hand_back(first, second, constraint.pair.shares[0]);
    }
}

template <bool both_move>
[[gnu::flatten]] Real Solver::pass_over(ContactConstraint& constraint) {
    Motion& first = motions_[constraint.motions[0]];
    Motion& second = motions_[constraint.motions[1]];
    VelocityPair<both_move> velocities(first, second);
    Real largest;
    const auto change_to = [&](Row& row, Real impulse) {
        const Real change = impulse - std::exchange(row.impulse, impulse);
        largest = larger(largest, abs(change));
        return change;
    };
    const auto wanted = [&](const Row& row) { return row.impulse + velocities.wanted(row); };
    const bool is_solved = constraint.modes > 0 && pass_over_modes(constraint, velocities, largest);
    Real total;
    for (Row& row : std::span(rows_.data() + constraint.first_row, constraint.points)) {
        if (!is_solved) {
            const Real impulse = smaller(larger(wanted(row), zero), impulse_limit);
            if (impulse != row.impulse) velocities.give(row, change_to(row, impulse));
        }
        total += row.impulse;
    }
    if (!is_solved) work_ += constraint.points;
    if (total == zero) {
        for (Row& row : std::span(rows_.data() + constraint.first_friction_row, constraint.friction_rows)) {
            if (row.impulse != zero) velocities.give(row, change_to(row, zero));
        }
        if (largest != zero) velocities.hand_back(first, second, constraint.pair.shares[0]);
        return largest;
    }
    if (constraint.friction_rows == 0) add_friction(constraint);

    Row* row = &rows_[constraint.first_friction_row];
    const Real friction_max = smaller(total * constraint.friction, friction_limit);
    Real across = wanted(row[0]);
    Real along = wanted(row[1]);
    const Int128 square = wide_product(across, across) + wide_product(along, along);
    if (square > wide_product(friction_max, friction_max)) {
        const Real share = friction_max / wide_sqrt(square);
        across = across * share;
        along = along * share;
    }
    velocities.give(row[0], change_to(row[0], across));
    velocities.give(row[1], change_to(row[1], along));
    if (constraint.friction_rows > 2) {
        const Real twist = within(row[2].impulse + velocities.template wanted<true>(row[2]), friction_max);
        velocities.template give<true>(row[2], change_to(row[2], twist));
    }
    work_ += constraint.friction_rows;
    velocities.hand_back(first, second, constraint.pair.shares[0]);
    return largest;
}

Real Solver::pass_over(const JointConstraint& constraint) {
    Motion& first = motions_[constraint.motions[0]];
    Motion& second = motions_[constraint.motions[1]];
    Real largest;
    for (Row& row : std::span(rows_).subspan(constraint.first_row, constraint.end_row - constraint.first_row)) {
        const Real change = within(row.impulse + impulse_wanted(row, first, second), impulse_limit) - row.impulse;
        give(row, change, constraint.pair.shares, first, second);
        row.impulse += change;
        largest = std::max(largest, abs(change));
        ++work_;
    }
    return largest;
}

void Solver::iterate(int passes) {
    for (int pass = 0; pass < passes; ++pass) {
        Real largest;
        for (const JointConstraint& constraint : joint_constraints_) largest = std::max(largest, pass_over(constraint));
        // A manifold that has not pushed yet is only looked at in every other pass, counted from the last.
        const bool is_thorough = pass == 0 || (passes - pass) % 2 == 1;
        for (ContactConstraint& constraint : contact_constraints_) {
            if (!is_thorough && constraint.friction_rows == 0) continue;
            largest = larger(largest,
                             constraint.motions[1] != 0 ? pass_over<true>(constraint) : pass_over<false>(constraint));
        }
        if (is_thorough && largest < settled_change) return;
    }
}

void Solver::hand_over(const Rules& rules, Stage& stage, std::span<const Slot> slots) {
    for (std::size_t index = 0; index < slots.size(); ++index) {
        Body& body = stage.movers[slots[index]].body;
        body.velocity = rules.allowed_velocity(motions_[index + 1].velocity);
        body.spin = rules.allowed_spin(motions_[index + 1].spin);
    }
}

void Solver::solve(const Rules& rules, Stage& stage, std::span<const Slot> slots, std::span<Link* const> links) {
    work_ = 0;
    planar_ = rules.planar;
    row_count_ = 0;
    modes_.clear();
    contact_constraints_.clear();
    joint_constraints_.clear();
    motions_.assign(1, {});
    for (const Slot slot : slots) {
        Mover& mover = stage.movers[slot];
        mover.motion = static_cast<std::uint32_t>(motions_.size());
        motions_.push_back({mover.body.velocity, mover.body.spin});
    }
    const auto motion_of = [&](Slot slot) { return stage.movers[slot].moves() ? stage.movers[slot].motion : 0; };
    for (Link* link : links) {
        const auto [first, second] = link->slots;
        add_link(rules, {stage.movers[first], stage.movers[second]}, {motion_of(first), motion_of(second)}, *link);
    }
    for (std::uint32_t index = 0; index < slots.size(); ++index) {
        Mover& mover = stage.movers[slots[index]];
        for (Manifold& manifold : mover.manifolds) {
            const Mover& other = stage.movers[manifold.other];
            std::uint32_t other_motion = motion_of(manifold.other);
            if (other_motion == 0 && other.is_proxy) {
                // Nothing here can change its motion, but that need not be none.
                other_motion = static_cast<std::uint32_t>(motions_.size());
                motions_.push_back({other.velocity_at(manifold.mean_arm() + manifold.to_other_arm), {}});
            }
            add_manifold({mover, other}, {index + 1, other_motion}, manifold);
        }
    }
    warm_start();
    iterate(rules.iterations - relaxing_passes);
    hand_over(rules, stage, slots);
}

bool Solver::aim_at_rest(const Rules& rules, ContactConstraint& constraint) {
    Manifold& manifold = *constraint.manifold;
    bool bounces = false;
    bool is_touching = false;
    for (int point = 0; point < constraint.points; ++point) {
        Row& row = rows_[constraint.first_row + point];
        const Real gap =
            manifold.gaps[point] + speed_along(row, motions_[constraint.motions[0]], motions_[constraint.motions[1]]);
        if (row.impulse == zero && gap > slop) {
            // It has not arrived. Braking it now would rob it of its bounce.
            row.mass = zero;
            constraint.modes = 0;
            continue;
        }
        const Real approach = constraint.approaches[point];
        manifold.approach = std::max(manifold.approach, approach);
        const bool is_fast = approach > rules.bounce_speed;
        is_touching = true;
        row.target = is_fast ? approach * manifold.meeting.elasticity : -std::max(gap, zero);
        bounces = bounces || row.target > rules.bounce_speed;
    }
    for (Mode& mode : std::span(modes_).subspan(constraint.first_mode, constraint.modes)) {
        mode.row.target = zero;
        for (int point = 0; point < constraint.points; ++point) {
            mode.row.target += mode.weights[point] * rows_[constraint.first_row + point].target;
        }
    }
    if (!is_touching) {
        // Its points are passed over from here on, so nothing else would replace the last substep's impulses.
        constraint.points = 0;
        manifold.contact.pushes = {};
    }
    return bounces;
}

void Solver::keep_impulses() {
    for (const ContactConstraint& constraint : contact_constraints_) {
        Contact& contact = constraint.manifold->contact;
        const Row* row = &rows_[constraint.first_row];
        for (int point = 0; point < constraint.points; ++point) contact.pushes[point] = row++->impulse;
        if (constraint.friction_rows == 0) continue;
        row = &rows_[constraint.first_friction_row];
        contact.friction = row[0].linear * row[0].impulse + row[1].linear * row[1].impulse;
        contact.twist = constraint.friction_rows > 2 ? row[2].impulse : zero;
    }
    for (const JointConstraint& constraint : joint_constraints_) {
        Vector impulse;
        Vector moment;
        for (std::uint32_t row = constraint.first_row; row < constraint.end_row; ++row) {
            impulse += rows_[row].linear * rows_[row].impulse;
            moment += rows_[row].angular[0] * rows_[row].impulse;
        }
        Joint& joint = constraint.link->joint;
        joint.impulse = within(impulse, impulse_limit);
        joint.twist = within(moment - cross(constraint.arm, joint.impulse), impulse_limit * 16);
    }
}

void Solver::relax(const Rules& rules, Stage& stage, std::span<const Slot> slots) {
    bool bounces = false;
    for (ContactConstraint& constraint : contact_constraints_) bounces = aim_at_rest(rules, constraint) || bounces;
    for (const JointConstraint& constraint : joint_constraints_) {
        for (std::uint32_t row = constraint.first_row; row < constraint.end_row; ++row) rows_[row].target = zero;
    }
    iterate(bounces ? rules.iterations : relaxing_passes);
    keep_impulses();
    hand_over(rules, stage, slots);
}

}  // namespace retick::bodies
