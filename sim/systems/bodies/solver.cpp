#include "sim/systems/bodies/solver.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "sim/systems/bodies/touch.hpp"

namespace retick::bodies {
namespace {

/// The share of an overlap that is removed in a substep; and the most, in voxels.
constexpr Real recovery_share = one / 2;
constexpr Real recovery_max = one / 4;
/// A point that is further off than this takes no part in that.
constexpr Real recovery_reach = one / 4;
constexpr int recovery_passes = 3;
/// No point sinks further than this into anything in one substep, in voxels.
constexpr Real sinking_max = one / 4;
/// Of the passes that the settings allow, these come after the move. A bounce takes them all again.
constexpr int relaxing_passes = 2;
/// A slender stack that rocks is beyond the sweep, and with few passes it would go on rocking.
constexpr int slender_factor = 6;
/// The joints are aimed anew in this many passes.
constexpr int joint_aims = 4;
/// A pass whose impulses all change by less than this ends the iteration.
constexpr Real settled_change = one / (1 << 20);

/// In voxels a substep: what joints may give bodies at rest, as they mend, before that counts as a blow-up.
constexpr Real free_speed = one / 16;

/// Points whose gaps differ by less than this make a face.
constexpr Real face_gap = slop * 8;
/// For two, three and four points in order around a face: the signs with which each mode pushes at them.
using Signs = std::array<int, contact_points_max>;
constexpr std::array<std::array<Signs, 3>, 3> mode_signs{
    {{{{1, 1}, {1, -1}}}, {{{1, 1, 1}, {1, -1, 0}, {0, 1, -1}}}, {{{1, 1, 1, 1}, {1, 1, -1, -1}, {1, -1, -1, 1}}}}};

/// The least speed at which a point may part. Closing the very smallest gaps would only keep a stack trembling.
Real aim_for(Real gap) {
    return gap > slop / 4 ? -gap : zero;
}

Real doubled_energy(const Mover& mover, const Motion& motion) {
    const Vector velocity = within(motion.velocity, impulse_limit);
    const Vector spin =
        within(mover.shape->inertia_root * (mover.to_local * within(motion.spin, impulse_limit)), impulse_limit);
    return capped_product(mover.shape->mass, dot(velocity, velocity) + dot(spin, spin));
}

/// A heavy body that has sunk into a light one would hardly rise if the two shared the shift, so it takes all of it.
/// False for any other contact.
bool lift_heavy(const ContactRows& contact, const Row& row, Real target, Motion& first, Motion& second) {
    const int top = row.linear.z > zero ? 0 : 1;
    const Real share = contact.pair.shares[top];
    if (abs(row.linear.z) < one * 3 / 4 || share == zero || share >= light_share || contact.pair.movers[top]->is_proxy)
        return false;
    const Real lack = larger(target - speed_along(row, first, second), zero);
    (top == 0 ? first : second).velocity += row.linear * (top == 0 ? lack : -lack);
    return true;
}

}  // namespace

void Solver::add_manifold(const Pair& pair, const std::array<std::uint32_t, 2>& motions, Manifold& manifold) {
    ContactRows& constraint = contact_constraints_.emplace_back(
        ContactRows{&manifold, pair, manifold.meeting.friction, motions, row_count_, manifold.count});
    for (int point = 0; point < manifold.count; ++point) {
        const Vector& arm = manifold.arms[point];
        Row& row = new_row();
        pair.make_at(row, manifold.normal, arm, arm + manifold.to_other_arm);
        row.target = aim_for(manifold.gaps[point]);
        row.impulse = std::min(manifold.contact.normal_impulses[point], impulse_limit);
        constraint.approaches[point] = -speed_along(row, motions_[motions[0]], motions_[motions[1]]);
    }
    if (manifold.total_normal_impulse() > zero) add_friction(constraint);
}

[[gnu::noinline]] void Solver::add_friction(ContactRows& constraint) {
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
    const Real least_gap = std::ranges::min(std::span(manifold.gaps).first(manifold.count));
    const auto is_part_of_face = [&](int point) {
        return manifold.gaps[point] < least_gap + face_gap && rows_[constraint.first_row + point].mass != zero;
    };
    if (std::ranges::all_of(std::views::iota(0, manifold.count), is_part_of_face)) add_modes(constraint);
}

void Solver::add_modes(ContactRows& constraint) {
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
[[gnu::always_inline]] inline bool Solver::pass_over_modes(const ContactRows& constraint,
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

void Solver::warm_start() {
    for (const ContactRows& constraint : contact_constraints_) {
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
[[gnu::flatten]] Real Solver::pass_over(ContactRows& constraint) {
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
    if (constraint.friction_rows == 0) {
        work_ += constraint.points;
        const auto pushes = [&](const Row& row) { return velocities.wanted(row) > zero; };
        if (std::ranges::none_of(std::span(rows_.data() + constraint.first_row, constraint.points), pushes))
            return zero;
        add_friction(constraint);
    }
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

    Row* row = &rows_[constraint.first_friction_row];
    const Real friction_max = smaller(total * constraint.friction, friction_limit);
    Real across = wanted(row[0]);
    Real along = wanted(row[1]);
    limit_friction(across, along, friction_max);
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

void Solver::iterate(const Stage& stage, std::span<const Slot> slots, int passes, bool before_move) {
    for (int pass = 0; pass < passes; ++pass) {
        if (before_move && pass < joint_aims) joints_.aim(motions_);
        Real largest = joints_.pass(motions_);
        work_ += joints_.row_count();
        // A manifold that has not pushed yet is only looked at in every other pass, counted from the last.
        const bool is_thorough = pass == 0 || (passes - pass) % 2 == 1;
        for (ContactRows& constraint : contact_constraints_) {
            if (!is_thorough && constraint.friction_rows == 0) continue;
            largest = larger(largest,
                             constraint.motions[1] != 0 ? pass_over<true>(constraint) : pass_over<false>(constraint));
        }
        const bool is_settled = is_thorough && largest < settled_change * pace_ * pace_;
        // A tall stack buckles by less than a pass can notice, so the first is always followed by a sweep.
        const bool needs_sweep = is_settled ? pass == 0 && before_move : pass % 3 == 0 && pass + 1 < passes;
        if (load_path_helps_ && needs_sweep) {
            load_path_helps_ = load_path_.carry({stage, slots, contact_constraints_, rows_, motions_, planar_});
            work_ += load_path_.work();
            if (pass == 0 && pace_ == one && load_path_.is_slender()) passes *= slender_factor;
        }
        if (is_settled) return;
    }
    // What the passes leave undone had better lie in the contacts. A joint would mend it with a speed, which the next
    // warm start repeats, and so a stack on joined bodies would rock more and more. But no motor overrules a wall.
    if (!contact_constraints_.empty() && !joints_.has_running_motor()) {
        joints_.pass(motions_);
        work_ += joints_.row_count();
    }
}

void Solver::find_shifts() {
    shifts_.assign(motions_.size(), {});
    overlaps_.clear();
    bool is_needed = false;
    for (const ContactRows& contact : contact_constraints_) {
        for (int point = 0; point < contact.points; ++point) {
            const Row& row = rows_[contact.first_row + point];
            const Real gap = contact.manifold->gaps[point] +
                             speed_along(row, motions_[contact.motions[0]], motions_[contact.motions[1]]);
            if (gap > recovery_reach) continue;
            is_needed = is_needed || gap < slop * -2;
            overlaps_.push_back(
                {&contact, &row,
                 gap > zero ? -gap : smaller(larger(-gap - slop, zero) * recovery_share, recovery_max)});
        }
    }
    for (int pass = 0; pass < recovery_passes && is_needed; ++pass) {
        for (auto& [contact, row, target, impulse] : overlaps_) {
            Motion& first = shifts_[contact->motions[0]];
            Motion& second = shifts_[contact->motions[1]];
            if (lift_heavy(*contact, *row, target, first, second)) continue;
            const Real next =
                smaller(larger(impulse + (target - speed_along(*row, first, second)) * row->mass, zero), impulse_limit);
            give(*row, next - std::exchange(impulse, next), contact->pair.shares, first, second);
        }
        joints_.project(shifts_);
        work_ += std::ssize(overlaps_) + joints_.row_count();
    }
}

void Solver::hold_back(const Rules& rules) {
    for (const auto& [contact, row, target, impulse] : overlaps_) {
        std::array<Motion, 2> moves;
        for (int end = 0; end < 2; ++end) {
            const Motion& motion = motions_[contact->motions[end]];
            const Motion& shift = shifts_[contact->motions[end]];
            moves[end] = {motion.velocity + shift.velocity,
                          rules.allowed_spin(rules.allowed_spin(motion.spin) + shift.spin)};
        }
        const Real gap = contact->manifold->gaps[row - &rows_[contact->first_row]];
        const Real excess = -(larger(gap, zero) + speed_along(*row, moves[0], moves[1])) - sinking_max;
        if (excess <= zero) continue;
        shifts_[contact->motions[0]].velocity += row->linear * (excess * contact->pair.shares[0]);
        shifts_[contact->motions[1]].velocity -= row->linear * (excess * contact->pair.shares[1]);
    }
}

void Solver::hand_over(const Rules& rules, Stage& stage, std::span<const Slot> slots) {
    for (std::size_t index = 0; index < slots.size(); ++index) {
        Body& body = stage.movers[slots[index]].body;
        body.velocity = rules.allowed_velocity(motions_[index + 1].velocity);
        body.spin = rules.allowed_spin(motions_[index + 1].spin);
    }
}

bool Solver::has_blown_up(const Stage& stage, std::span<const Slot> slots, std::span<Link* const> links) const {
    // The motions after the bodies' are of things that carry them, and may give any energy.
    if (motions_.size() > slots.size() + 1) return false;
    const Real free = free_speed * pace_;
    Real allowed;
    Real found;
    for (const Slot slot : slots) {
        const Mover& mover = stage.movers[slot];
        const Real before = doubled_energy(mover, {mover.body.velocity, mover.body.spin});
        allowed = smaller(allowed + before + before / 32 + mover.shape->mass * (free * free), huge);
        found = smaller(found + doubled_energy(mover, motions_[mover.motion]), huge);
    }
    for (const Link* link : links)
        allowed = smaller(allowed + capped_product(link->joint.motor_max, abs(link->joint.motor_speed) * 2), huge);
    return found > allowed;
}

void Solver::attempt(const Rules& rules, Stage& stage, std::span<const Slot> slots, std::span<Link* const> links,
                     bool is_gentle) {
    row_count_ = 0;
    modes_.clear();
    contact_constraints_.clear();
    load_path_helps_ = true;
    motions_.assign(1, {});
    for (const Slot slot : slots) motions_.push_back({stage.movers[slot].body.velocity, stage.movers[slot].body.spin});
    const auto motion_of = [&](Slot slot) { return stage.movers[slot].moves() ? stage.movers[slot].motion : 0; };
    for (std::uint32_t index = 0; index < slots.size(); ++index) {
        Mover& mover = stage.movers[slots[index]];
        for (Manifold& manifold : mover.manifolds) {
            const Mover& other = stage.movers[manifold.other];
            std::uint32_t other_motion = motion_of(manifold.other);
            if (other_motion == 0 && other.is_proxy &&
                (other.body.velocity != Vector{} || other.body.spin != Vector{})) {
                // Nothing here can change its motion, but that need not be none.
                other_motion = static_cast<std::uint32_t>(motions_.size());
                motions_.push_back({other.velocity_at(manifold.mean_arm() + manifold.to_other_arm) * pace_, {}});
            }
            add_manifold({mover, other, manifold.share}, {index + 1, other_motion}, manifold);
        }
    }
    joints_.prepare(rules, stage, links, motions_, is_gentle);
    warm_start();
    iterate(stage, slots, rules.iterations - relaxing_passes, true);
}

void Solver::solve(const Rules& rules, Stage& stage, std::span<const Slot> slots, std::span<Link* const> links,
                   Real pace) {
    work_ = 0;
    pace_ = pace;
    planar_ = rules.planar;
    for (std::uint32_t index = 0; index < slots.size(); ++index) stage.movers[slots[index]].motion = index + 1;
    steady_taut_links(stage, slots, links);
    attempt(rules, stage, slots, links, false);
    // Joints in a loop that has jammed fight each other with huge impulses, and the least error in those flings it.
    if (links.size() > 1 && has_blown_up(stage, slots, links)) {
        for (Link* link : links) link->joint.impulse = link->joint.twist = {};
        for (ContactRows& constraint : contact_constraints_) Impulses().put_into(constraint.manifold->contact);
        attempt(rules, stage, slots, links, true);
    }
    find_shifts();
    if (std::ranges::any_of(motions_,
                            [](const Motion& motion) { return rough_length(motion.velocity) > sinking_max * 2; }))
        hold_back(rules);
    hand_over(rules, stage, slots);
}

bool Solver::aim_at_rest(const Rules& rules, ContactRows& constraint) {
    Manifold& manifold = *constraint.manifold;
    bool bounces = false;
    const Real bounce_speed = rules.bounce_speed * pace_;
    bool is_touching = false;
    for (int point = 0; point < constraint.points; ++point) {
        Row& row = rows_[constraint.first_row + point];
        const Real gap =
            manifold.gaps[point] + speed_along(row, motions_[constraint.motions[0]], motions_[constraint.motions[1]]);
        manifold.gaps[point] = gap + speed_along(row, shifts_[constraint.motions[0]], shifts_[constraint.motions[1]]);
        if (row.impulse == zero && gap > slop) {
            // It has not arrived. Braking it now would rob it of its bounce.
            row.mass = zero;
            constraint.modes = 0;
            continue;
        }
        const Real approach = constraint.approaches[point];
        manifold.approach = std::max(manifold.approach, approach);
        const bool is_fast = approach > bounce_speed;
        is_touching = true;
        row.target = is_fast ? approach * manifold.meeting.elasticity : aim_for(gap);
        bounces = bounces || row.target > bounce_speed;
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
        manifold.contact.normal_impulses = {};
    }
    return bounces;
}

void Solver::keep_impulses() {
    for (const ContactRows& constraint : contact_constraints_) {
        Contact& contact = constraint.manifold->contact;
        const Row* row = &rows_[constraint.first_row];
        for (int point = 0; point < constraint.points; ++point) contact.normal_impulses[point] = row++->impulse;
        if (constraint.friction_rows == 0) continue;
        row = &rows_[constraint.first_friction_row];
        contact.friction = row[0].linear * row[0].impulse + row[1].linear * row[1].impulse;
        contact.twist = constraint.friction_rows > 2 ? row[2].impulse : zero;
    }
    joints_.keep_impulses();
}

void Solver::relax(const Rules& rules, Stage& stage, std::span<const Slot> slots) {
    bool bounces = false;
    for (ContactRows& constraint : contact_constraints_) bounces = aim_at_rest(rules, constraint) || bounces;
    load_path_helps_ = load_path_helps_ || bounces;
    iterate(stage, slots, bounces ? rules.iterations : relaxing_passes, false);
    keep_impulses();
    hand_over(rules, stage, slots);
}

}  // namespace retick::bodies
