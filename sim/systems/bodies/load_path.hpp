#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/systems/bodies/contact_rows.hpp"

namespace retick::bodies {

/// Carries the weight of a stack to the ground in one sweep. Sequential impulses need about n² passes to tell the foot
/// of a column of n what is on top, and as many as the ratio of the masses under a heavy body.
///
/// From the top down, each body is brought to rest by the contacts under it, which share its momentum as the bolts of a
/// group share a load, and pass it on. The impulses stay equal and opposite, push only, and keep within friction. The
/// sweep is taken only as far as it lowers the energy that the solver minimises, so it can bring the answer nearer but
/// cannot change it. This is kept only for its memory.
class LoadPath {
public:
    struct Island {
        const Stage& stage;
        std::span<const Slot> slots;
        std::span<const ContactRows> contacts;
        std::span<Row> rows;
        std::span<Motion> motions;
        bool planar = false;
    };

    /// Says whether much of the sweep was taken.
    bool carry(const Island& island);
    /// Whether the last sweep found a stack that is tall and only a few bodies wide.
    bool is_slender() const;
    /// The rows that the last sweep visited.
    std::int64_t work() const { return std::ssize(changes_); }

private:
    static constexpr std::uint32_t none = UINT32_MAX;

    /// A manifold that pushes one of its two bodies up.
    struct Seat {
        const ContactRows* contact = nullptr;
        /// Which end of the pair is on top.
        int top = 0;
        /// The next seats of the same upper body, and on the same lower one.
        std::uint32_t next_under = none;
        std::uint32_t next_over = none;
        /// Each point's share of what holds the upper body up, and its place from that body's centre of mass.
        std::array<Real, contact_points_max> weights;
        std::array<Vector, contact_points_max> arms;
        /// For `lean`: the impulses of its points, and then its two of friction.
        std::array<Real, contact_points_max + 2> tried;
    };
    /// One for each motion.
    struct Node {
        std::uint32_t first_under = none;
        std::uint32_t first_over = none;
        /// Its seats on bodies that have not been found to stand on the ground.
        int waiting = 0;
        /// The most bodies from the ground up to it, itself included.
        int level = 0;
        Real support;
        /// The velocity at which its seats are met, as they may have a gap to close or a bounce to give.
        Vector goal;
    };
    struct Change {
        const ContactRows* contact = nullptr;
        Row* row = nullptr;
        Real impulse;
    };
    /// The force at a point is its weight times `force + turn × (arm − centre)`.
    struct Spread {
        Vector centre;
        Vector force;
        Vector turn;
    };

    void find_seats(const Island& island);
    void order_from_ground(const Island& island);
    void weigh(const Island& island, std::uint32_t body);
    Spread spread_of(const Island& island, std::uint32_t body) const;
    void press(const Island& island, const Seat& seat, const Spread& spread);
    void stop(const Island& island, std::uint32_t body);
    /// For a body that cannot be stopped, on a much lighter one: solves its seats as if what is under it stood firm.
    void lean(const Island& island, std::uint32_t body);
    void lean_on(const Island& island, Seat& seat, Motion& own) const;
    void try_out(const Change& change, Real impulse);
    /// How much of the sweep gives the least energy, from 0 to 1.
    Real best_share(const Island& island) const;

    std::vector<Seat> seats_;
    std::vector<Node> nodes_;
    /// The ground, and then each body after all that it stands on.
    std::vector<std::uint32_t> order_;
    std::vector<Motion> trial_;
    std::vector<Change> changes_;
};

}  // namespace retick::bodies
