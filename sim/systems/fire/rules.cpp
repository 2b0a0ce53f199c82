#include "sim/systems/fire/rules.hpp"

#include <algorithm>
#include <limits>

#include "sim/engine/schedule/settings.hpp"
#include "sim/space/material_table.hpp"
#include "sim/systems/fire/smoke.hpp"

namespace retick::fire {
namespace {

constexpr int steps_per_second = ticks_per_second / period;
constexpr int flame_range = full_flame - embers;
/// Keeps the sums of heat within 64 bits. Even the faintest flame lights such a voxel in one step.
constexpr std::int64_t uptake_max = std::int64_t{1} << 34;
/// The voxels at full flame that make their cell's smoke thick in a second.
constexpr int voxels_for_thick_smoke = 16;

}  // namespace

std::uint8_t Fuel::flame_after(int steps_burnt) const {
    if (steps_burnt >= steps) return embers;
    if (16 * steps_burnt < steps) return static_cast<std::uint8_t>(embers + flame * 3 / 4);
    return static_cast<std::uint8_t>(embers + (4 * steps_burnt < 3 * steps ? flame : flame / 2));
}

Rules::Rules(Setup& setup) {
    // A larger voxel takes longer to catch and to burn, so that a fire runs at the same speed in metres.
    const Decimal pace =
        number_setting(setup, "pace", 1, "0.01", 100, "", "how many times faster than nature it all happens") *
        Decimal("0.05") / setup.world().voxel;
    read_fuels(setup, pace);

    const std::vector<std::string> contacts{"faces", "edges", "corners"};
    const Value contact = setup.setting(
        Parameter::choice("contact", contacts, "the least contact across which heat passes: 6, 18 or 26 neighbours")
            .otherwise("corners"));
    axes_max = static_cast<int>(std::ranges::find(contacts, contact.text()) - contacts.begin()) + 1;
    upward_bias =
        number_setting(setup, "upward_bias", "2.5", 0, 10, "", "how many times more heat goes up than sideways")
            .fixed();
    wind_bias = number_setting(setup, "wind_bias", "0.2", 0, 1, "s/m",
                               "the share of heat that each m/s of wind adds downwind and takes upwind")
                    .fixed();
    variety = number_setting(setup, "variety", "0.3", 0, "0.9", "", "how much flammability differs from voxel to voxel")
                  .fixed();
    const Decimal lost = number_setting(setup, "cooling", "0.15", "0.01", 100, "1/s",
                                        "the share of the heat of ignition that a voxel loses per second");
    cooling = static_cast<int>(std::max<std::int64_t>(1, (lost * pace).scaled(ignition_heat, steps_per_second)));
    dousing =
        (number_setting(setup, "dousing", 2, 0, steps_per_second, "1/s", "how fast rain puts out a soaked voxel") /
         steps_per_second)
            .fixed();
}

void Rules::read_fuels(Setup& setup, Decimal pace) {
    const auto& materials = setup.shared<Materials>();
    const Decimal heating =
        number_setting(setup, "heating", "2.7", 0, 100, "1/s",
                       "the share of the heat of ignition that a full flame gives the grass beside it per second");
    const std::vector<Value> entries = entries_by_material(
        setup, "fuels",
        {Parameter::number("flammability", 0, 1000, "", "how fast it takes up heat, where grass is 1"),
         Parameter::number("burns", 0, 1000, "s", "how long a 5 cm voxel burns; 0 if it does not"),
         Parameter::number("flame", 0, 1, "", "how hard it burns; at 0 it only glows").otherwise(1),
         Parameter::number("smoke", 0, 10, "", "how much it smokes").otherwise(1),
         materials.parameter("residue", "what it leaves").otherwise("air")});
    for (std::size_t id = air + 1; id < entries.size(); ++id) {
        const Value& entry = entries[id];
        if (entry.is_none() || entry["burns"].number() == 0) continue;
        const Decimal uptake = entry["flammability"].number() * heating * pace;
        fuels[id] = {
            .steps =
                static_cast<int>(std::clamp<std::int64_t>((entry["burns"].number() / pace).scaled(steps_per_second), 1,
                                                          std::numeric_limits<std::uint16_t>::max())),
            .uptake = std::min(uptake_max, uptake.scaled(std::int64_t{ignition_heat} * Fixed::unit,
                                                         std::int64_t{steps_per_second} * flame_range)),
            .flame = static_cast<int>(entry["flame"].number().scaled(flame_range)),
            .smoke = static_cast<int>(entry["smoke"].number().scaled(
                std::int64_t{thick_smoke} * smoke_ticks, std::int64_t{voxels_for_thick_smoke} * ticks_per_second)),
            .residue = materials.named(entry["residue"]).id};
    }
}

}  // namespace retick::fire
