#pragma once

#include <functional>
#include <span>
#include <vector>

#include "sim/systems/bodies/burdens.hpp"
#include "sim/systems/bodies/lane_rows.hpp"

namespace retick::bodies {

/// Solves an island of many bodies by the soft step (Catto, "Solver2D", 2024). A step of the bodies is cut into small
/// substeps, which share its manifolds. Each of those:
///
/// 1. gives every body what it gained in the one before, which is gravity and a warm start in one;
/// 2. pushes at each point as a damped spring;
/// 3. moves the bodies, and finds the new gaps from that;
/// 4. relaxes the points, so that the springs leave no speed behind, and applies friction.
///
/// Bounces come last. The springs are as stiff as the island's loads need, and the substeps as many as that takes.
///
/// A large island is cut into slabs, each of which is a task, and the contacts between slabs are solved apart. The
/// cuts depend on the bodies alone, so any number of threads gives the same bits. This is kept only for its memory.
class SoftStep {
public:
    /// Whether an island is cut into slabs. Then it must be solved outside any parallel pass.
    static bool is_parallel(std::size_t bodies);

    /// Advances the velocities by one or two steps, and leaves the mean impulses of a step in the manifolds. It then
    /// calls `move` for each body, from any thread, with how far it goes and turns in all.
    void solve(const Store& store, Stage& stage, std::span<const Slot> slots, int steps,
               const std::function<void(Mover&, const Motion&)>& move);

    /// Rows visited by the last `solve`.
    std::int64_t work() const { return work_; }

private:
    /// The contacts within one slab, or all those between slabs.
    struct Group {
        /// The bodies of its slab.
        std::uint32_t first_body = 0;
        std::uint32_t end_body = 0;
        /// Those that it starts each substep for. For the seams, they are all that a seam touches.
        std::vector<std::uint32_t> started;
        std::vector<Edge> edges;
        Colouring colouring;
        /// It only grows, and the first `colouring.batch_count()` are in use.
        std::vector<ContactBatch> batches;
        std::vector<Approaches> approaches;
        /// How many passes its bounces need.
        int bounce_passes = 0;
    };

    void cut_into_slabs(Stage& stage, std::span<const Slot> slots);
    void find_edges(Stage& stage);
    void choose_springs(const Rules& rules);
    void enter_bodies(const Rules& rules, const Group& group);
    void fill(const Rules& rules, std::uint32_t index);
    void pass(LanePass kind, Group& group);
    void start_substep(const Group& group);
    void move_lanes(std::uint32_t first, std::uint32_t end);
    void take_substep(const Store& store, bool is_first);
    void aim_bounces(const Rules& rules, Group& group) const;
    void bounce(const Store& store);
    void leave_bodies(const Rules& rules, const Group& group);
    void leave_contacts(const Group& group);
    /// See Solver::hold_back.
    void hold_back(const Edge& edge);
    /// Calls `work` for the first `count` groups.
    void for_groups(const Store& store, std::size_t count, const std::function<void(std::size_t)>& work) const;
    std::size_t slab_count() const { return groups_.size() - 1; }

    /// The slabs, and then the seams.
    std::vector<Group> groups_;
    /// These are by index: a body that stands still for each group, the island's bodies slab by slab, and then one for
    /// each contact with a thing that moves by itself.
    std::vector<LaneFrame> frames_;
    std::vector<LaneBody> bodies_;
    /// The speeds with which the substep began.
    std::vector<Twist> starts_;
    std::vector<Motion> moves_;
    /// Null for those that stand still.
    std::vector<Mover*> movers_;
    /// The slab of each body, and whether a seam touches it.
    std::vector<std::uint8_t> slabs_;
    std::vector<std::uint8_t> is_on_seam_;
    /// The velocities of the things that move by themselves.
    std::vector<Vector> carriers_;

    Burdens burdens_;
    Real speed_max_;
    LaneUnit unit_;
    Springs springs_;
    int steps_ = 1;
    bool may_use_simd_ = false;
    std::int64_t work_ = 0;
};

}  // namespace retick::bodies
