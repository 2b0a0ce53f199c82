#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/systems/water/basin.hpp"

namespace retick::water {

/// Finds the pressure that keeps full spans from taking in more than they pass on, and corrects the velocities by it.
/// A span that would need suction stops being full if air can reach it. The object is only scratch memory.
class PressureSolver {
public:
    /// Call it after the velocities of a substep have been found with the pressures of the last, and the
    /// fluxes that those would give the covered faces.
    void solve(Basin& basin, const Rules& rules, const Pace& pace);

private:
    /// A full span. Its unknown is the change of pressure, as the speed that it gives a face in a substep.
    struct Node {
        int span = 0;
        /// Of the nodes that it is joined to.
        int group = 0;
        /// The lowest pressure that it can have: 0 where air can get in.
        std::int32_t least = 0;
        std::int64_t diagonal = 0;
        /// One over that, in 2^-62.
        std::int64_t inverse = 0;
        std::int64_t change = 0;
        // The vectors of the conjugate gradient method.
        std::int64_t residual = 0;
        std::int64_t scaled = 0;
        std::int64_t direction = 0;
        std::int64_t product = 0;
        bool is_released = false;
        /// The heads between which friction would hold it against all of its group's mouths.
        std::int32_t head_low = -wall;
        std::int32_t head_high = wall;
    };
    /// A wet face of a full span.
    struct Edge {
        int id = 0;
        int near = 0;
        int far = 0;
        /// Of its water on each side.
        std::int32_t near_weight = 0;
        std::int32_t far_weight = 0;
        std::int32_t lintel = 0;
        std::int32_t inertia = 0;
    };
    /// A face between two nodes.
    struct Link {
        int near = 0;
        int far = 0;
        std::int64_t weight = 0;
    };
    /// Nodes and links that are solved together.
    struct Group {
        int first_node = 0;
        int nodes = 0;
        int first_link = 0;
        int links = 0;
        std::int64_t fastest = 0;
        /// Whether each node holds what it should.
        bool is_snug = true;
        bool is_settled = false;
    };

    bool find_full_spans();
    void find_edges();
    void find_groups();
    void note_mouth(Node& node, const Edge& face, int outside) const;
    void set_up();
    bool find_resting_heads(const Group& group);
    void settle();
    void converge(const Group& group);
    bool release_suction();
    void apply();
    /// From 1 for a covered span, and 0 for any other.
    int slot_of(int span) const { return std::max(span - basin_->arrays.plane + 1, 0); }
    /// -1 for a span that is not full.
    int node_of(int span) const { return node_of_[slot_of(span)]; }

    Basin* basin_ = nullptr;
    const Rules* rules_ = nullptr;
    const Pace* pace_ = nullptr;
    // By `slot_of`.
    std::vector<std::int64_t> inflow_;
    std::vector<int> node_of_;
    std::vector<int> leader_;
    std::vector<Edge> edges_;
    std::vector<Node> nodes_;
    std::vector<Link> links_;
    std::vector<Group> groups_;
};

}  // namespace retick::water
