#pragma once

#include <array>
#include <cstdint>

#include "sim/space/materials.hpp"

namespace retick::sky {

/// Surfaces are wetted and dried once a round, all on the same tick. Rain then lifts a level pond evenly and leaves it
/// asleep, where tiles that took turns would keep it rippling.
inline constexpr int round_ticks = 60;
/// Vapour and heat move once in this many ticks.
inline constexpr int air_ticks = 30;

/// What rain does to a material.
struct Surface {
    bool shelters = false;
    /// The most that it soaks up in a round.
    std::int32_t soak = 0;
};

/// The settings of the water cycle, in the units of the fields. Water is in `water::voxel_units`, and a name that ends
/// in `_fine` has 16 more fraction bits.
struct Rules {
    explicit Rules(Setup& setup);

    /// The most vapour that a cell of air holds, in a layer of cells and over a surface of some heat.
    std::int32_t saturation(int layer, std::int64_t surface_heat) const;

    /// Seconds to a game minute.
    Decimal minute;
    std::array<Surface, Materials::id_count> surfaces{};

    /// What a centimetre of rain a minute leaves on a column in a tick.
    std::int64_t rain_fine = 0;
    /// What a soaked surface holds.
    std::int32_t film_held = 0;
    /// Water shallower than this dries and soaks away like a film.
    std::int32_t puddle = 0;
    /// What a column loses in a round at noon in spring.
    std::int64_t drying_fine = 0;
    std::int64_t evaporation_fine = 0;

    std::int64_t full_sun_heat = 0;
    std::int64_t evaporation_heat = 0;
    /// The share of the way to the sun's heat that a surface goes in a step of the air, with 32 fraction bits.
    std::int64_t cooling = 0;
    /// What the least amount of water takes from a column of air as it evaporates, and gives back as it condenses.
    std::int64_t latent_heat = 0;
    /// What it gives as it lands at `terminal_speed`.
    std::int64_t impact_heat = 0;

    /// The side of a cell of air, in voxels. It divides the side of a tile.
    int air_cell = 0;
    int air_layers = 0;
    /// Shares of a cell's vapour, in a step of the air.
    Fixed rising;
    Fixed diffusion;
    Fixed venting;
    std::int64_t saturation_floor = 0;
    std::int64_t saturation_cold = 0;
    std::int64_t saturation_per_heat = 0;
    std::int64_t saturation_lapse = 0;

    /// In m/s, and m/s a tick.
    Fixed terminal_speed;
    Fixed gravity;
    /// The voxels that 1 m/s covers in a tick.
    Fixed stride;
    /// How far a shower scatters at `terminal_speed`, in voxels.
    Fixed splash;

private:
    void read_surfaces(Setup& setup);
    void read_heat(Setup& setup);
    void read_vapour(Setup& setup);
    void read_showers(Setup& setup);
    /// The share that is lost in a step of the air at a rate per game minute, with 32 fraction bits.
    std::int64_t share_lost(Decimal rate) const;
};

}  // namespace retick::sky
