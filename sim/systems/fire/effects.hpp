#pragma once

#include <cstdint>
#include <vector>

#include "sim/space/ash.hpp"
#include "sim/systems/fire/rules.hpp"

namespace retick::fire {

/// What burning does beyond its own voxels and cells. Tasks each gather their own, which are joined in order.
struct Effects {
    struct Amount {
        Int3 voxel;
        std::int32_t amount = 0;
    };
    struct Charge {
        Vec3 at;
        /// In newton seconds.
        Decimal power;
    };

    /// In the unit of `smoke`.
    std::vector<Amount> smoke;
    /// The water that put a flame out, and that flame. One of another size than a voxel's face is scaled to it.
    std::vector<Amount> quenched;
    /// Explosive that has burnt.
    std::vector<Charge> charges;
    /// The cells of things that have burnt.
    std::vector<space::Ash::Spot> ash;

    void join(const Effects& more);
    /// Raises the smoke and the steam, boils the water, tells of the ash, and sets off one blast for each cube of 8³
    /// that holds charges.
    void apply(Tick& tick, const Rules& rules) const;
};

}  // namespace retick::fire
