#pragma once

#include <array>
#include <cstdint>

#include "sim/space/materials.hpp"
#include "sim/systems/fire/fields.hpp"

namespace retick::fire {

/// Ticks to a step of the fire.
inline constexpr int period = 2;
/// The flame of a voxel that only glows. It heats nothing.
inline constexpr std::uint8_t embers = 1;

/// For how many steps each voxel has burnt. Its material says for how many it can.
inline constexpr Grid3<std::uint16_t> burnt{"fire.burnt"};

/// How a material burns.
struct Fuel {
    /// 0 for one that does not.
    int steps = 0;
    /// The heat that it gains in a step from each unit of flame beside it, with 16 fraction bits.
    std::int64_t uptake = 0;
    /// Its flame at its height, above that of embers.
    int flame = 0;
    /// What it adds to its cell in a step of the smoke.
    int smoke = 0;
    MaterialId residue = air;

    bool can_burn() const { return steps > 0; }
    /// It flares up, burns, dies down, and is left as embers.
    std::uint8_t flame_after(int steps_burnt) const;
};

/// The settings and data of fire, in the units of the fields.
struct Rules {
    explicit Rules(Setup& setup);

    std::array<Fuel, Materials::id_count> fuels{};
    /// 1 when only faces pass heat, 2 when edges do too, and 3 with corners.
    int axes_max = 0;
    Fixed upward_bias;
    /// For each m/s.
    Fixed wind_bias;
    Fixed variety;
    /// The heat lost in a step.
    int cooling = 0;
    /// The chance that a soaked voxel goes out in a step.
    Fixed dousing;

private:
    void read_fuels(Setup& setup, Decimal pace);
};

}  // namespace retick::fire
