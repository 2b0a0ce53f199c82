#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/systems/water/basin.hpp"

namespace retick::water {

/// An open span that holds less than its faces want.
struct Shortfall {
    int column = 0;
    std::int32_t wanted = 0;
};

/// The passes of a substep.
struct Kernel {
    // Those over the planes treat every face as if it were not listed. Each writes only within its strip.
    std::int32_t (*find_deepest)(const Arrays&, const Strip&);
    /// A face is deep if both its spans hold more than `deep`.
    Speeds (*find_speeds)(const Arrays&, const Strip&, std::int32_t deep);
    /// Writes `flux`. False if no face is fast enough to take more than a quarter of its source.
    bool (*find_fluxes)(const Arrays&, const Pace&, const Strip&);
    void (*find_shortfalls)(const Arrays&, const Strip&, std::vector<Shortfall>&);
    /// Writes `held` and `head`. After the first substep it also adds `flux` to `total`.
    void (*move_water)(const Arrays&, const Pace&, const Strip&, bool is_first);
    /// Writes `next_velocity`.
    void (*accelerate)(const Arrays&, const Pace&, const Strip&);

    // Those over listed faces take a pace of one substep.
    /// Finds how the water stands at each face.
    void (*sound_faces)(const Arrays&, std::int32_t film, std::span<FaceBlock>);
    /// Writes `moving`, and `moved` of the wet faces.
    void (*find_listed_fluxes)(const Arrays&, const Pace&, std::span<FaceBlock>);
    /// Writes `next_velocity` of the wet faces.
    void (*accelerate_listed)(const Arrays&, const Pace&, std::span<const FaceBlock>);
};

/// Water that crosses no more of a column than this in a substep cannot run short, even with its flux rounded up.
inline constexpr std::int32_t slow_travel = 1 << (velocity_bits - 3);

/// One face at a time.
Kernel plain_kernel();
/// On the widest vectors that the processor has. It gives the same bits.
Kernel tuned_kernel();

}  // namespace retick::water
