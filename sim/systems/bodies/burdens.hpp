#pragma once

#include <cstdint>
#include <vector>

#include "sim/systems/bodies/stage.hpp"

namespace retick::bodies {

/// Estimates what the contacts of an island must bear, by passing each body's weight down to those that it lies on. It
/// looks at no impulse, so it holds from a stack's first step, and stays the same while the stack does. It is kept only
/// for its memory.
class Burdens {
public:
    struct Estimate {
        /// The largest impulse of a manifold in a substep.
        Real impulse_max;
        /// The most bodies that lie on each other.
        int height = 0;
        /// Whether the island is tall and only a few bodies wide.
        bool is_slender = false;
    };

    /// Begins an island, whose bodies have indices below `count`.
    void clear(std::size_t count);
    void add_body(std::uint32_t index, const Mover& mover);
    /// `first` keeps the manifold. An index of no body stands for what does not move.
    void add_contact(std::uint32_t first, std::uint32_t second, const Manifold& manifold);
    Estimate estimate();

private:
    static constexpr std::uint32_t none = UINT32_MAX;

    struct Node {
        Real mass;
        /// Mass times the speed gained in a substep: its own, and then with all that lies on it.
        Real weight;
        /// The sum of its seats' reduced masses.
        Real seating;
        std::uint32_t first_seat = none;
        /// The most bodies from a top down to it.
        int depth = 0;
    };
    /// A spring's stiffness is in proportion to its reduced mass, and so is its share of the weight.
    struct Seat {
        Real reduced_mass;
        std::uint32_t lower = 0;
        std::uint32_t next = none;
    };

    std::vector<Node> nodes_;
    std::vector<Seat> seats_;
    /// Each body's height, negated, above its index.
    std::vector<std::int64_t> order_;
};

}  // namespace retick::bodies
