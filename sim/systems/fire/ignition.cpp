#include "sim/systems/fire/ignition.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/space/requests.hpp"
#include "sim/systems/fire/surroundings.hpp"
#include "sim/systems/undo/undo.hpp"

namespace retick::fire {
namespace {

constexpr int radius_max = 64;

/// A share from 0 to 1 of the heat of ignition.
int heat_of(Fixed share) {
    return (std::clamp(share, Fixed{}, Fixed::whole(1)) * ignition_heat).round();
}

/// Gives heat to the unlit fuel of a box that `is_chosen`, touches air and is out of the water. Says whether any
/// caught.
template <class Choose>
bool kindle(Tick& tick, const Rules& rules, const Box& box, int gain, const Choose& is_chosen) {
    const auto materials = tick.read(terrain::material);
    const auto steps = tick.read(burnt);
    const auto flames = tick.write(flame);
    const auto heats = tick.write(heat);
    const Surroundings surroundings(tick);
    bool has_caught = false;
    const auto warm = [&](Int3 voxel) {
        const Fuel& fuel = rules.fuels[materials.at(voxel)];
        if (!is_chosen(voxel) || !fuel.can_burn() || flames.at(voxel) != 0 || !surroundings.touches_air(voxel) ||
            surroundings.is_in_water(voxel))
            return;
        const int reached = std::min(heats.at(voxel) + gain, ignition_heat);
        heats.set(voxel, static_cast<std::uint16_t>(reached));
        if (reached < ignition_heat) return;
        flames.set(voxel, fuel.flame_after(steps.at(voxel)));
        has_caught = true;
    };
    materials.layout().for_each_chunk(box, [&](ChunkId leaf) {
        const std::optional<MaterialId> uniform = materials.uniform(leaf);
        if (!uniform || rules.fuels[*uniform].can_burn()) materials.layout().cells(leaf).clipped(box).for_each(warm);
    });
    return has_caught;
}

void ignite(Tick& tick, const Rules& rules, const Value& arguments) {
    const bool is_ball = arguments.has("at");
    const Int3 centre = is_ball ? arguments["at"].point() : Int3{};
    const int radius = arguments.has("radius") ? arguments["radius"].int32() : 0;
    const Box box = is_ball ? Box{centre, centre}.grown(radius) : arguments["box"].box();
    const auto is_within = [&](Int3 voxel) {
        const Int3 way = voxel - centre;
        return !is_ball || way.x * way.x + way.y * way.y + way.z * way.z <= radius * radius;
    };
    if (!kindle(tick, rules, box, ignition_heat, is_within))
        return tick.decline("nothing there can catch: it takes unlit fuel that touches air and is out of the water");
    tick.send(undo::Mark{.owner = flame.key, .low = box.low, .high = box.high});
}

/// Undo puts out the place that was lit, and the flames that have spread a little way from it.
void unlight(Tick& tick, const undo::Recalled& recalled) {
    constexpr int spread_voxels = 8;
    for (const undo::Mark& mark : recalled.marks) {
        if (mark.owner == flame.key) tick.send(space::Wet{Box{mark.low, mark.high}.grown(spread_voxels)});
    }
}

/// The amount of a soaking is the share of the flames that go out, and of the heat that the unlit lose.
void douse(Tick& tick, const space::Wet& request) {
    const auto flames = tick.write(flame);
    const auto heats = tick.write(heat);
    const Random luck = tick.random("fire.soaking");
    const int kept = ignition_heat - heat_of(request.amount);
    heats.layout().for_each_chunk(request.place, [&](ChunkId leaf) {
        if (!heats.field().is_stored(leaf) && !flames.field().is_stored(leaf)) return;
        heats.layout().cells(leaf).clipped(request.place).for_each([&](Int3 voxel) {
            if (flames.at(voxel) == 0) {
                heats.set(voxel, static_cast<std::uint16_t>(heats.at(voxel) * kept / ignition_heat));
            } else if (luck.at(voxel).chance(request.amount)) {
                flames.set(voxel, 0);
                heats.set(voxel, 0);
            }
        });
        flames.compact(leaf);
        heats.compact(leaf);
    });
}

Command ignite_command(const Rules& rules) {
    return {.name = "ignite",
            .about = "Sets fire to a voxel, a ball or a box: to all in it that can burn and touches air",
            .parameters = {Parameter::point("at", "the voxel").in_form(1),
                           Parameter::integer("radius", 0, radius_max, "voxels", "also light what lies this near")
                               .usually(4, 16)
                               .optional()
                               .in_form(1),
                           Parameter::box("box", "what to light").in_form(2)},
            .apply = [&rules](Tick& tick, const Value& arguments) { ignite(tick, rules, arguments); }};
}

}  // namespace

void declare_ignition(Setup& setup, const Rules& rules) {
    setup.command(ignite_command(rules));
    setup.on<undo::Recalled>(unlight);
    setup.on<space::Heat>([&rules](Tick& tick, const space::Heat& request) {
        if (request.target == space::OccupantId{})
            kindle(tick, rules, request.place, heat_of(request.amount), [](Int3 /*voxel*/) { return true; });
    });
    setup.on<space::Wet>([](Tick& tick, const space::Wet& request) {
        if (request.target == space::OccupantId{}) douse(tick, request);
    });
}

}  // namespace retick::fire
