#pragma once

#include <array>
#include <cstdint>

#include "sim/space/materials.hpp"
#include "sim/systems/fire/fields.hpp"

namespace retick::fire {

/// Ticks to a step of the fire.
inline constexpr int period = 2;
/// Spent voxels glow until a tick that is a multiple of this, and then leave their terrain or their thing together.
/// Each edit makes other systems look again, so few large ones cost less than many small ones.
inline constexpr int clearing_ticks = 30;
/// Smoke and steam move once in this many ticks.
inline constexpr int smoke_ticks = 10;
static_assert(clearing_ticks % period == 0 && smoke_ticks % period == 0);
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
    /// The voxels, with 16 fraction bits, that one of its faces holds up once fire has made it; 0 for any number.
    std::int64_t bears = 0;
    /// The power of a voxel's blast when it has burnt, in newton seconds.
    Decimal blast;

    bool can_burn() const { return steps > 0; }
    /// It flares up, burns, dies down, and is left as embers.
    std::uint8_t flame_after(int steps_burnt) const;
    /// For a cell whose side is so many voxels. A small one catches sooner, and is spent sooner.
    Fuel at_size(Fixed side) const;
};

/// The settings and data of fire, in the units of the fields.
struct Rules {
    explicit Rules(Setup& setup);

    /// The heat of a voxel after a step in which flames of a weighted sum `falling` were around it.
    std::uint16_t heated(int held, const Fuel& fuel, std::int32_t falling, Random grain, Fixed wetness) const;
    /// Whether heat on its way across an edge or a corner to some material gets past another. A solid stops it, unless
    /// both are parts of one burning solid.
    bool lets_heat_by(MaterialId between, MaterialId heated_material) const {
        return !materials_->is_solid(between) || (materials_->is_solid(heated_material) && fuels[between].can_burn());
    }

    std::array<Fuel, Materials::id_count> fuels{};
    /// As parts of things, on which what smoulders is fuel too.
    std::array<Fuel, Materials::id_count> loose_fuels{};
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
    /// The water that a voxel at full flame boils as it goes out, in 1/65536 voxel.
    std::int64_t boiled = 0;
    /// The radius of a fireball, in voxels, for each root of a newton second.
    Decimal fireball;

private:
    void read_fuels(Setup& setup, Decimal pace);

    const Materials* materials_;
};

}  // namespace retick::fire
