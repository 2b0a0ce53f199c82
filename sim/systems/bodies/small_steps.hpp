#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/systems/bodies/burdens.hpp"
#include "sim/systems/bodies/solver.hpp"

namespace retick::bodies {

/// Takes an island with joints through a substep in as many small steps as it needs, after Macklin and others' "Small
/// Steps in Physics Simulation". A light link under a heavy load shivers faster than a substep can follow, and a tall
/// stack buckles faster than the passes can tell.
///
/// The steps share the substep's manifolds. While they run, speeds and impulses are in units of a small step, so each
/// is an ordinary one to the Solver. It is kept only for its memory.
class SmallSteps {
public:
    /// Turns the bodies and gives them their velocities, and leaves the substep's impulses in the manifolds and joints.
    void solve(const Rules& rules, Stage& stage, std::span<const Slot> slots, std::span<Link* const> links,
               Solver& solver);
    /// How far the body at an index of `slots` is to go, and how far it has turned.
    const Motion& move_of(std::size_t index) const { return moves_[index]; }
    /// Rows visited by the last `solve`.
    std::int64_t work() const { return work_; }

private:
    struct Island {
        const Rules& rules;
        Stage& stage;
        std::span<const Slot> slots;
        std::span<Link* const> links;
    };
    /// What a manifold or a joint has borne in the steps so far.
    struct ContactSum {
        Impulses impulses;
        Real approach;
    };
    struct JointSum {
        Vector impulse;
        Vector twist;
    };

    int steps_for_stacks(const Island& island);
    void remember(const Island& island);
    /// Puts the island back as it was remembered, in the units of one of some steps.
    void begin(const Island& island, int steps);
    /// Returns the highest of the `swing_rates` that it met, for the whole substep. It gives up at `rate_max`.
    Real run(const Island& island, Solver& solver, int steps, Real rate_max);
    void add_up(const Island& island, int steps);
    void finish(const Island& island, int steps);

    Burdens burdens_;
    /// As the substep found them.
    std::vector<Body> bodies_;
    std::vector<Motion> gains_;
    std::vector<Manifold> manifolds_;
    std::vector<Joint> joints_;
    std::vector<Motion> moves_;
    std::vector<ContactSum> contact_sums_;
    std::vector<JointSum> joint_sums_;
    std::int64_t work_ = 0;
};

}  // namespace retick::bodies
