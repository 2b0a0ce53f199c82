#include "sim/systems/sky/rules.hpp"

#include <algorithm>

#include "sim/engine/schedule/settings.hpp"
#include "sim/space/material_table.hpp"
#include "sim/systems/sky/fields.hpp"
#include "sim/systems/sky/stores.hpp"
#include "sim/systems/water/water.hpp"

namespace retick::sky {
namespace {

using water::voxel_units;

/// Settings count the water of a voxel as this many units.
constexpr std::int64_t units_per_voxel = 1000;
constexpr std::int64_t fine_voxel = std::int64_t{voxel_units} * Fixed::unit;
constexpr std::int64_t heat_unit = std::int64_t{1} << heat_bits;
constexpr std::int64_t whole_share = std::int64_t{1} << 32;
constexpr std::int64_t centimetres = 100;
constexpr std::int64_t ticks_per_minute = std::int64_t{60} * ticks_per_second;

/// Cells grow until there are no more than this, so that the air of a large world costs no more than a small one's.
constexpr std::int64_t air_cells_max = 16384;
constexpr int splash_max = 8;

int air_cell_for(Int3 size) {
    int side = leaf_side;
    const auto cells = [&] {
        return std::int64_t{divide_up(size.x, side)} * divide_up(size.y, side) * divide_up(size.z, side);
    };
    while (side < tile_side && cells() > air_cells_max) side *= 2;
    return side;
}

std::int32_t as_water(Decimal voxels) {
    return static_cast<std::int32_t>(std::clamp<std::int64_t>(voxels.scaled(voxel_units), 1, film_max));
}

/// However fast the clock, a column loses no more than a voxel in a round.
std::int64_t loss_per_round(Decimal voxels_per_minute, Decimal minute) {
    return std::min(voxels_per_minute * Decimal::ratio(round_ticks, ticks_per_second) / minute, Decimal(1))
        .scaled(fine_voxel);
}

}  // namespace

Rules::Rules(Setup& setup)
    : minute(number_setting(setup, "minute", 10, "0.001", 1'000'000, "s", "the length of a game minute")),
      rain_fine((Decimal(1) / setup.world().voxel).scaled(fine_voxel, centimetres * ticks_per_minute)),
      air_cell(air_cell_for(setup.world().size)),
      air_layers(divide_up(setup.world().size.z, air_cell)) {
    read_surfaces(setup);
    read_heat(setup);
    read_vapour(setup);
    read_showers(setup);
}

void Rules::read_surfaces(Setup& setup) {
    const Decimal voxel = setup.world().voxel;
    film_held =
        as_water(number_setting(setup, "film", "0.001", "0.0001", "0.1", "m", "what a soaked surface holds") / voxel);
    puddle = as_water(number_setting(setup, "puddle", "0.01", 0, 1, "m",
                                     "water shallower than this dries, and soaks into porous ground") /
                      voxel);
    drying_fine =
        loss_per_round(number_setting(setup, "drying", "0.0002", 0, 1, "m/game minute",
                                      "how fast films and puddles dry at noon in spring; a quarter of it in the dark") /
                           voxel,
                       minute);

    const auto& materials = setup.shared<Materials>();
    const std::vector<Value> entries = entries_by_material(
        setup, "surfaces",
        {Parameter::flag("shelters", "whether it stops rain though it is not solid").otherwise(false),
         Parameter::number("soak", 0, 1000, "cm/min", "how much water it soaks up, except in a hollow").otherwise(0)});
    for (std::size_t id = 0; id < entries.size(); ++id) {
        surfaces[id].shelters = materials.is_solid(static_cast<MaterialId>(id));
        if (id == air || entries[id].is_none()) continue;
        surfaces[id].shelters = surfaces[id].shelters || entries[id]["shelters"].flag();
        surfaces[id].soak =
            static_cast<std::int32_t>(entries[id]["soak"].number().scaled(rain_fine * round_ticks, Fixed::unit));
    }
}

void Rules::read_heat(Setup& setup) {
    full_sun_heat =
        number_setting(setup, "full_sun_heat", 240, 0, 1000, "", "the heat that a sun overhead brings a surface to")
            .scaled(heat_unit);
    cooling = share_lost(number_setting(setup, "cooling", "0.15", 0, 10, "1/game minute",
                                        "how fast a surface follows the sun; at 0 only water changes its heat"));
    evaporation_heat =
        number_setting(setup, "evaporation_heat", 120, 0, 1000, "", "the heat from which water evaporates")
            .scaled(heat_unit);
    // In millimetres, whatever the voxels' size: what full soil loses too, and about what a year's rain makes good
    // under a calendar whose day takes seconds. Millimetres over the metres of a voxel are units.
    const Decimal usual_evaporation = Decimal("0.0025") / setup.world().voxel;
    evaporation_fine =
        loss_per_round(number_setting(setup, "evaporation", usual_evaporation, 0, 1000, "units/game minute",
                                      "what warm water loses at noon in spring; a voxel holds 1000 units, and the "
                                      "default is 0.0025 mm for any size of voxel") /
                           units_per_voxel,
                       minute);
    // A unit from every column of a cell changes the cell's heat by the setting.
    const auto per_least_water = [&](Decimal per_unit) {
        return per_unit.scaled(heat_unit * units_per_voxel, std::int64_t{voxel_units} * air_cell * air_cell);
    };
    latent_heat = per_least_water(number_setting(setup, "latent_heat", "0.1", 0, 2, "1/unit",
                                                 "the heat that evaporation takes and condensation gives back"));
    impact_heat = per_least_water(number_setting(setup, "impact_heat", "0.01", 0, 2, "1/unit",
                                                 "the heat that a shower gives the ground at its terminal speed"));
}

void Rules::read_vapour(Setup& setup) {
    // The caps keep a cell from giving away more than it holds.
    const Decimal cell = setup.world().voxel * air_cell;
    const Decimal step = Decimal::ratio(air_ticks, ticks_per_second);
    rising = std::min(number_setting(setup, "rising", "0.3", 0, 100, "m/s", "how fast vapour rises") * step / cell,
                      Decimal::ratio(3, 8))
                 .fixed();
    diffusion = std::min(number_setting(setup, "diffusion", "0.03", 0, 100, "m^2/s", "how fast vapour spreads") * step /
                             cell / cell,
                         Decimal::ratio(1, 10))
                    .fixed();
    venting = Fixed::from_raw(
        shift_rounded(share_lost(number_setting(setup, "venting", "0.01", 0, 10, "1/game minute",
                                                "how fast the highest vapour leaves for the sky; 0 closes the cycle")),
                      Fixed::fraction_bits));

    const auto per_cell = [&](Decimal units) {
        return units.scaled(std::int64_t{voxel_units} * air_cell * air_cell * air_cell, units_per_voxel);
    };
    saturation_floor = per_cell(number_setting(setup, "saturation_floor", 21, 0, 100, "units",
                                               "the vapour that a voxel of air can always hold"));
    saturation_cold =
        per_cell(number_setting(setup, "saturation", 40, 0, 100, "units", "what it holds at height 0 and heat 0"));
    saturation_per_heat = per_cell(number_setting(setup, "saturation_per_heat", "0.1", 0, "0.2", "units",
                                                  "what each degree of heat adds to that"));
    saturation_lapse = per_cell(number_setting(setup, "saturation_lapse", 60, 0, 1000, "units",
                                               "how much less it holds at the top of the world"));
}

void Rules::read_showers(Setup& setup) {
    const World& world = setup.world();
    terminal_speed =
        number_setting(setup, "terminal_speed", 9, "0.1", 50, "m/s", "the fastest that a shower falls").fixed();
    gravity = (world.gravity / ticks_per_second).fixed();
    stride = world.voxels_per_tick(1);
    splash = std::min(number_setting(setup, "splash", "0.15", 0, 10, "m", "how far a shower scatters at that speed") /
                          world.voxel,
                      Decimal(splash_max))
                 .fixed();
}

std::int64_t Rules::share_lost(Decimal rate) const {
    return whole_share - fine_exp_negative((rate / minute).scaled(whole_share * air_ticks, ticks_per_second));
}

std::int32_t Rules::saturation(int layer, std::int64_t surface_heat) const {
    const std::int64_t warmth = std::clamp<std::int64_t>(surface_heat / heat_unit, 0, 1000);
    const std::int64_t lost = saturation_lapse * (2 * layer + 1) / (std::int64_t{2} * air_layers);
    return static_cast<std::int32_t>(std::max(saturation_floor, saturation_cold + saturation_per_heat * warmth - lost));
}

}  // namespace retick::sky
