#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/systems/bodies/rows.hpp"

namespace retick::bodies {

/// Solves all the joints of one island together, by a sparse LU factorisation, so that a chain holds whatever its
/// length and its load. Each is a very stiff spring, which makes joints that repeat each other share their load. It is
/// kept only for its memory.
class JointSolver {
public:
    /// Makes the rows, and gives the bodies the impulses of the last substep. `Mover::motion` indexes `motions`.
    /// Gentle joints are softer, mend slowly and are not aimed, so that they can give the bodies next to no energy.
    void prepare(const Rules& rules, Stage& stage, std::span<Link* const> links, std::span<Motion> motions,
                 bool is_gentle);
    /// Aims each row at where the bodies' turns will take its anchors, as SHAKE does. A joint that only looked along
    /// its tangent would lose energy in every substep.
    void aim(std::span<const Motion> motions);
    /// Returns the largest change of an impulse.
    Real pass(std::span<Motion> motions);
    /// Takes from displacements whatever would open a joint.
    void project(std::span<Motion> shifts);
    /// Leaves the impulses in the joints.
    void keep_impulses() const;

    bool has_running_motor() const;
    std::int64_t row_count() const { return std::ssize(rows_); }

private:
    /// What a row holds: the anchors together, the axes aligned, a rope's length, a stop, or a motor's speed.
    enum class Task : std::uint8_t { place, turn, length, stop, motor };
    /// How far a joint is from fitting.
    struct Misfit {
        Vector apart;
        Vector turn;
        Real travel;
    };
    struct Constraint {
        Link* link = nullptr;
        Pair pair;
        std::array<std::uint32_t, 2> motions{};
        std::array<Vector, 2> arms;
        /// Angles are measured at this lever, which makes their rows about as heavy as the others.
        Real lever;
        Misfit misfit;
        std::uint32_t first_row = 0;
        std::uint32_t end_row = 0;
    };
    struct JointRow : Row {
        Task task = Task::place;
        std::uint32_t constraint = 0;
        /// Its target if nothing turned.
        Real bias;
        Real least;
        Real most;
        /// Whether its impulse is held at one of those two, and so is left out of the factorisation.
        bool is_pinned = false;
        /// The first earlier row that it is coupled to, and where its entries from there on begin.
        std::uint32_t first = 0;
        std::size_t offset = 0;
        Real pivot;
        Real change;
    };
    /// Rows that are solved at once. A net of joints too wide for one takes several, in turn.
    struct Group {
        std::uint32_t first_row = 0;
        std::uint32_t end_row = 0;
        bool is_factorised = false;
    };

    /// The speed at which a joint gives under an impulse of 1.
    Real compliance() const { return one / (is_gentle_ ? 1 << 8 : 1 << 12); }
    static Misfit misfit_of(const Constraint& constraint, const std::array<Motion, 2>& moves);
    JointRow& add_row(Task task, const Vector& direction, bool is_turn);
    void add_rows(const Rules& rules);
    void add_travel_rows(const Vector& axis);
    void warm_start(const Constraint& constraint, std::span<Motion> motions);
    void plan_groups(std::size_t motion_count);
    /// How much an impulse of 1 along the second row changes the speed along the first.
    Real coupling(const JointRow& row, const JointRow& by) const;
    void factorise(Group& group);
    /// Turns each row's `change` from the speed that it lacks into the impulse that gives it.
    void substitute(Group& group);
    Real speed_of(const JointRow& row, std::span<const Motion> motions) const;
    void push(const JointRow& row, Real impulse, std::span<Motion> motions) const;
    Real pass_over(Group& group, std::span<Motion> motions);
    std::span<JointRow> rows_of(const Group& group) {
        return std::span(rows_).subspan(group.first_row, group.end_row - group.first_row);
    }

    std::vector<Constraint> constraints_;
    std::vector<JointRow> rows_;
    std::vector<Group> groups_;
    /// The factors: for each row, its entries left of the diagonal, and those of its column above it.
    std::vector<Real> lower_;
    std::vector<Real> upper_;
    bool is_gentle_ = false;
};

/// From a body's centre of mass to a joint's anchor in it, along the world's axes.
Vector anchor_arm(const Mover& mover, const Vector& anchor);
/// From each body's centre of mass to where a joint's impulse acts. A slider's acts at its first anchor.
std::array<Vector, 2> joint_arms(const Joint& joint, const Mover& first, const Mover& second);

/// By `Mover::motion`: the square of the angle that each body's swing goes through in a step, under the joints' last
/// impulses. Above 4 the swing would grow without end.
std::vector<Real> swing_rates(const Stage& stage, std::span<const Slot> slots, std::span<Link* const> links);
/// A light link under a heavy load may snap straight faster than even the smallest step can follow. This slows the
/// turning of such bodies, for one step, just enough to be stable (Andrews, Teichmann and Kry's geometric stiffness).
void steady_taut_links(Stage& stage, std::span<const Slot> slots, std::span<Link* const> links);

}  // namespace retick::bodies
