#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/systems/bodies/joints.hpp"
#include "sim/systems/bodies/load_path.hpp"

namespace retick::bodies {

/// Solves an island that is small or has joints: its contacts by sequential impulses, helped by a LoadPath, and its
/// joints by a JointSolver. Overlaps are undone by displacements of their own, which give no body any speed. It is kept
/// only for its memory.
class Solver {
public:
    /// Finds the velocities with which the bodies move in this substep, and gives them to the bodies. `pace` is the
    /// share of a substep that it stands for: see SmallSteps.
    void solve(const Rules& rules, Stage& stage, std::span<const Slot> slots, std::span<Link* const> links,
               Real pace = one);
    /// How far a body of that island is to move and turn, besides, to get out of what it overlaps.
    const Motion& shift_of(const Mover& mover) const { return shifts_[mover.motion]; }
    /// Once they have moved: stops those that have met or makes them bounce, and leaves the impulses in the manifolds
    /// and joints. The manifolds' gaps become those after the move.
    void relax(const Rules& rules, Stage& stage, std::span<const Slot> slots);

    /// Rows visited since `solve` began.
    std::int64_t work() const { return work_; }

private:
    /// A way of pushing at all the points of a face at once. The points' own rows are so alike that they would take
    /// many passes to agree on a tilt; a face's modes are independent, and agree in one.
    struct Mode {
        Row row;
        std::array<Real, contact_points_max> weights;
    };

    /// It holds whatever an earlier island left in it.
    Row& new_row() {
        if (row_count_ == rows_.size()) rows_.emplace_back();
        return rows_[row_count_++];
    }
    /// Makes the rows from the bodies as they are on the stage, and solves them.
    void attempt(const Rules& rules, Stage& stage, std::span<const Slot> slots, std::span<Link* const> links,
                 bool is_gentle);
    /// Whether the solution has far more energy than the bodies had and the motors gave.
    bool has_blown_up(const Stage& stage, std::span<const Slot> slots, std::span<Link* const> links) const;
    void add_manifold(const Pair& pair, const std::array<std::uint32_t, 2>& motions, Manifold& manifold);
    void add_friction(ContactRows& constraint);
    void add_modes(ContactRows& constraint);
    void warm_start();
    /// Stops early once a pass changes next to nothing.
    void iterate(const Stage& stage, std::span<const Slot> slots, int passes, bool before_move);
    void find_shifts();
    /// A fast body that is struck on a corner may be given more spin than it is allowed, and without that spin would go
    /// on through. This shortens its travel.
    void hold_back(const Rules& rules);
    /// Returns the largest change of an impulse.
    template <bool both_move>
    Real pass_over(ContactRows& constraint);
    /// False if a point would have had to pull, so that the points must be solved one by one.
    template <bool both_move>
    bool pass_over_modes(const ContactRows& constraint, VelocityPair<both_move>& velocities, Real& largest);
    /// Says whether any point bounces.
    bool aim_at_rest(const Rules& rules, ContactRows& constraint);
    void keep_impulses();
    void hand_over(const Rules& rules, Stage& stage, std::span<const Slot> slots);

    /// The first is that of all things that do not move.
    std::vector<Motion> motions_;
    std::vector<Row> rows_;
    std::uint32_t row_count_ = 0;
    std::vector<Mode> modes_;
    std::vector<ContactRows> contact_constraints_;
    JointSolver joints_;
    LoadPath load_path_;
    /// It is tried again only while it helps.
    bool load_path_helps_ = false;
    /// One for each motion.
    std::vector<Motion> shifts_;
    /// A point that is near enough to take part in the shifts.
    struct Overlap {
        const ContactRows* contact = nullptr;
        const Row* row = nullptr;
        Real target;
        Real impulse;
    };
    std::vector<Overlap> overlaps_;
    std::int64_t work_ = 0;
    Real pace_ = one;
    bool planar_ = false;
};

}  // namespace retick::bodies
