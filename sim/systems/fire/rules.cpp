#include "sim/systems/fire/rules.hpp"

#include <algorithm>
#include <limits>

#include "sim/engine/schedule/settings.hpp"
#include "sim/space/material_table.hpp"
#include "sim/systems/fire/glow.hpp"

namespace retick::fire {
namespace {

constexpr int steps_per_second = ticks_per_second / period;
constexpr int flame_range = full_flame - embers;
/// Keeps the sums of heat within 64 bits. Even the faintest flame lights such a voxel in one step.
constexpr std::int64_t uptake_max = std::int64_t{1} << 34;
/// The voxels at full flame that make their cell's smoke thick in a second.
constexpr int voxels_for_thick_smoke = 16;
/// A voxel that has no air yet keeps enough to catch when what covers it has burnt away.
constexpr std::int64_t heat_max = ignition_heat * 3 / 2;
/// In kg/m³: what charred terrain bears is taken to be as heavy as earth.
constexpr int load_density = 1400;

int steps_within_range(std::int64_t steps) {
    return static_cast<int>(std::clamp<std::int64_t>(steps, 1, std::numeric_limits<std::uint16_t>::max()));
}

}  // namespace

std::uint8_t Fuel::flame_after(int steps_burnt) const {
    if (steps_burnt >= steps) return embers;
    if (16 * steps_burnt < steps) return static_cast<std::uint8_t>(embers + flame * 3 / 4);
    return static_cast<std::uint8_t>(embers + (4 * steps_burnt < 3 * steps ? flame : flame / 2));
}

Fuel Fuel::at_size(Fixed side) const {
    if (!can_burn() || side == Fixed::whole(1)) return *this;
    Fuel scaled = *this;
    scaled.steps = steps_within_range(multiply_shift(steps, side.raw, Fixed::fraction_bits));
    scaled.uptake = std::min(uptake_max, multiply_divide(uptake, Fixed::unit, side.raw));
    return scaled;
}

std::uint16_t Rules::heated(int held, const Fuel& fuel, std::int32_t falling, Random grain, Fixed wetness) const {
    const Fixed share = (Fixed::whole(1) + grain.between(-variety, variety)) * (Fixed::whole(1) - wetness);
    const std::int64_t gain =
        multiply_shift(fuel.uptake, std::int64_t{falling} * share.raw, 2 * Fixed::fraction_bits + Draught::weight_bits);
    return static_cast<std::uint16_t>(std::clamp<std::int64_t>(held + gain - cooling, 0, heat_max));
}

Rules::Rules(Setup& setup) : materials_(&setup.shared<Materials>()) {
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
    // A charred skin of 2 mm at 500 °C holds the heat that boils this much, at 2.26 MJ a litre.
    boiled = (number_setting(setup, "boiling", "0.00016", 0, "0.01", "m",
                             "the depth of water that a flame boils as it goes out") /
              setup.world().voxel)
                 .scaled(Fixed::unit);
    fireball = number_setting(setup, "fireball", "0.11", 0, 10, "m",
                              "the radius of the fireball of a blast of 1 N·s; it grows with the root of the power") /
               setup.world().voxel;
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
         Parameter::number("smoulders", 0, 1000, "s", "how long it burns as part of a thing, if `burns` is 0")
             .otherwise(0),
         Parameter::number("bears", 0, 1'000'000, "kg/m^2", "what it holds up once fire has made it; 0 for any load")
             .otherwise(0),
         Parameter::number("blast", 0, 1'000'000, "N·s", "the power of a 5 cm voxel's blast when it has burnt")
             .otherwise(0),
         materials.parameter("residue", "what it leaves").otherwise("air")});
    const Decimal size = setup.world().voxel / Decimal("0.05");
    for (std::size_t id = air + 1; id < entries.size(); ++id) {
        const Value& entry = entries[id];
        if (entry.is_none()) continue;
        const bool is_fuel = entry["burns"].number() > 0;
        const Decimal seconds = entry[is_fuel ? "burns" : "smoulders"].number();
        const Decimal uptake = entry["flammability"].number() * heating * pace;
        const Decimal bears = entry["bears"].number();
        loose_fuels[id] = {
            .steps = seconds == 0 ? 0 : steps_within_range((seconds / pace).scaled(steps_per_second)),
            .uptake = std::min(uptake_max, uptake.scaled(std::int64_t{ignition_heat} * Fixed::unit,
                                                         std::int64_t{steps_per_second} * flame_range)),
            .flame = static_cast<int>(entry["flame"].number().scaled(flame_range)),
            .smoke = static_cast<int>(entry["smoke"].number().scaled(
                std::int64_t{thick_smoke} * smoke_ticks, std::int64_t{voxels_for_thick_smoke} * ticks_per_second)),
            .residue = materials.named(entry["residue"]).id,
            .bears = bears == 0
                         ? 0
                         : std::max<std::int64_t>(1, (bears / setup.world().voxel).scaled(Fixed::unit, load_density)),
            .blast = entry["blast"].number() * size * size * size};
        fuels[id] = loose_fuels[id];
        if (!is_fuel) fuels[id].steps = 0;
    }
}

}  // namespace retick::fire
