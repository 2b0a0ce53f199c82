#pragma once

#include <array>
#include <cstdint>

#include "sim/systems/bodies/rows.hpp"

namespace retick::bodies {

/// A body that takes less than this share of an impulse is too heavy for the solver's passes to stop.
inline constexpr Real light_share = one / 8;

/// Where a manifold's rows are among those of its island: one for each point, two for friction at their middle, and one
/// against twisting.
struct ContactRows {
    Manifold* manifold = nullptr;
    Pair pair;
    Real friction;
    /// Indices into the island's motions. The first of those is for all that stands still, and the bodies' come next.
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

/// Shortens the two impulses of friction together, if they are more than the most.
[[gnu::always_inline]] inline void limit_friction(Real& across, Real& along, Real most) {
    const Int128 square = wide_product(across, across) + wide_product(along, along);
    if (square <= wide_product(most, most)) return;
    const Real share = most / wide_sqrt(square);
    across = across * share;
    along = along * share;
}

}  // namespace retick::bodies
