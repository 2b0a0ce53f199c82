#include "sim/systems/sky/boiling.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "sim/space/airflow.hpp"
#include "sim/space/boil.hpp"
#include "sim/systems/sky/fields.hpp"
#include "sim/systems/sky/stores.hpp"
#include "sim/systems/water/water.hpp"

namespace retick::sky {
namespace {

constexpr std::string_view boiling_sender = "sky.boiling";

/// The fire gives the latent heat, so the surface keeps its own.
void add_steam(Tick& tick, const Rules& rules, Int3 voxel, std::int32_t amount) {
    const Int3 inside = lowest(highest(voxel, {}), tick.world().bounds().high);
    const int side = rules.air_cell;
    const Int3 cell =
        space::AirCells(tick, side).cell_of(inside).value_or(Int3{inside.x / side, inside.y / side, inside.z / side});
    const auto vapours = tick.write(vapour);
    vapours.set(cell, vapours.at(cell) + amount);
}

void boil(Tick& tick, const Rules& rules, const space::Boil& request) {
    const space::Media media(tick);
    const Cover cover(tick);
    const auto films = tick.write(film);
    water::Transfer transfer{.sender = boiling_sender};
    for (const auto& [voxel, amount] : request.spots) {
        if (amount <= 0) continue;
        if (media.water().share_of(voxel).raw > 0) {
            transfer.parcels.push_back({voxel, -amount});
        } else if (const std::int32_t held = films.at(voxel.x, voxel.y); held > 0 && !cover.is_sheltered(voxel)) {
            films.set(voxel.x, voxel.y, held - std::min(held, amount));
            add_steam(tick, rules, voxel, std::min(held, amount));
        }
    }
    if (!transfer.parcels.empty()) tick.send(std::move(transfer));
}

}  // namespace

void declare_boiling(Setup& setup, const Rules& rules) {
    setup.on<space::Boil>([&rules](Tick& tick, const space::Boil& request) { boil(tick, rules, request); });
    setup.on<water::Receipt>([&rules](Tick& tick, const water::Receipt& receipt) {
        if (receipt.sender != boiling_sender) return;
        for (const water::Parcel& parcel : receipt.parcels) add_steam(tick, rules, parcel.at, -parcel.amount);
    });
}

}  // namespace retick::sky
