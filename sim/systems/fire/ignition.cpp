#include "sim/systems/fire/ignition.hpp"

#include <algorithm>

#include "sim/systems/fire/kindling.hpp"
#include "sim/systems/undo/undo.hpp"

namespace retick::fire {
namespace {

constexpr int radius_max = 64;

/// A share from 0 to 1 of the heat of ignition.
int heat_of(Fixed share) {
    return (std::clamp(share, Fixed{}, Fixed::whole(1)) * ignition_heat).round();
}

void ignite(Tick& tick, const Rules& rules, const Value& arguments) {
    const bool is_ball = arguments.has("at");
    const Int3 centre = is_ball ? arguments["at"].point() : Int3{};
    const int radius = arguments.has("radius") ? arguments["radius"].int32() : 0;
    const Box box = is_ball ? Box{centre, centre}.grown(radius) : arguments["box"].box();
    const auto is_within = [&](Int3 voxel, bool /*is_of_thing*/) {
        const Int3 way = voxel - centre;
        return !is_ball || way.x * way.x + way.y * way.y + way.z * way.z <= radius * radius;
    };
    if (!kindle(tick, rules, {.place = box, .reaches = is_within}))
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

Command ignite_command(const Rules& rules) {
    return {
        .name = "ignite",
        .about = "Sets fire to a voxel, a ball or a box: to all terrain and things in it that can burn and touch air",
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
        kindle(tick, rules, {.place = request.place, .gain = heat_of(request.amount), .target = request.target});
    });
    setup.on<space::Wet>([&rules](Tick& tick, const space::Wet& request) { douse(tick, rules, request); });
}

}  // namespace retick::fire
