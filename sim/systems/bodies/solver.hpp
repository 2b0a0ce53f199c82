#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/systems/bodies/rows.hpp"

namespace retick::bodies {

/// Solves the contacts and joints of one island by sequential impulses. It is kept only for its memory.
class Solver {
public:
    /// Finds the velocities with which the bodies move in this substep, and gives them to the bodies.
    void solve(const Rules& rules, Stage& stage, std::span<const Slot> slots, std::span<Link* const> links);
    /// Once they have moved: takes back the speed that only pushed them apart, makes them bounce, and leaves the
    /// impulses in the manifolds and joints.
    void relax(const Rules& rules, Stage& stage, std::span<const Slot> slots);

    /// Rows visited since `solve` began.
    std::int64_t work() const { return work_; }

private:
    /// A manifold's rows: one for each point, two for friction at their middle, and one against twisting.
    struct ContactConstraint {
        Manifold* manifold = nullptr;
        Pair pair;
        Real friction;
        std::array<std::uint32_t, 2> motions{};
        std::uint32_t first_row = 0;
        int points = 0;
        /// Most manifolds never push, so the rows of friction and the modes are made only when one does.
        std::uint32_t first_friction_row = 0;
        int friction_rows = 0;
        /// The speed at which each point closed before it was solved.
        std::array<Real, contact_points_max> approaches;
        std::uint32_t first_mode = 0;
        int modes = 0;
    };
    /// A way of pushing at all the points of a face at once. The points' own rows are so alike that they would take
    /// many passes to agree on a tilt; a face's modes are independent, and agree in one.
    struct Mode {
        Row row;
        std::array<Real, contact_points_max> weights;
    };
    /// A joint's rows, which are made independent of each other so that one pass solves them exactly.
    struct JointConstraint {
        Link* link = nullptr;
        Pair pair;
        std::array<std::uint32_t, 2> motions{};
        std::uint32_t first_row = 0;
        std::uint32_t end_row = 0;
        Vector arm;
    };

    /// It holds whatever an earlier island left in it.
    Row& new_row() {
        if (row_count_ == rows_.size()) rows_.emplace_back();
        return rows_[row_count_++];
    }
    void add_manifold(const Pair& pair, const std::array<std::uint32_t, 2>& motions, Manifold& manifold);
    void add_link(const Rules& rules, const Pair& pair, const std::array<std::uint32_t, 2>& motions, Link& link);
    void add_friction(ContactConstraint& constraint);
    void add_modes(ContactConstraint& constraint);
    void warm_start();
    /// Stops early once a pass changes next to nothing.
    void iterate(int passes);
    /// Each returns the largest change of an impulse.
    Real pass_over(const JointConstraint& constraint);
    template <bool both_move>
    Real pass_over(ContactConstraint& constraint);
    /// False if a point would have had to pull, so that the points must be solved one by one.
    template <bool both_move>
    bool pass_over_modes(const ContactConstraint& constraint, VelocityPair<both_move>& velocities, Real& largest);
    /// Says whether any point bounces.
    bool aim_at_rest(const Rules& rules, ContactConstraint& constraint);
    void keep_impulses();
    void hand_over(const Rules& rules, Stage& stage, std::span<const Slot> slots);

    /// The first is that of all things that do not move.
    std::vector<Motion> motions_;
    std::vector<Row> rows_;
    std::uint32_t row_count_ = 0;
    std::vector<Mode> modes_;
    std::vector<ContactConstraint> contact_constraints_;
    std::vector<JointConstraint> joint_constraints_;
    std::int64_t work_ = 0;
    bool planar_ = false;
};

/// From a body's centre of mass to a joint's anchor in it, along the world's axes.
Vector anchor_arm(const Mover& mover, const Vector& anchor);

}  // namespace retick::bodies
