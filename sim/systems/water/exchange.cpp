#include "sim/systems/water/exchange.hpp"

#include <map>
#include <optional>
#include <vector>

#include "sim/systems/water/drops.hpp"
#include "sim/systems/water/events.hpp"
#include "sim/systems/water/flooded.hpp"
#include "sim/systems/water/recall.hpp"
#include "sim/systems/water/reservoirs.hpp"
#include "sim/systems/water/sag.hpp"
#include "sim/systems/water/things.hpp"

namespace retick::water {
namespace {

constexpr Account poured{"ledger.water_poured"};
constexpr Account drained{"ledger.water_drained"};

void pour(Tick& tick, const Value& arguments, const Survey& survey) {
    const Box box = arguments["box"].box();
    moor_things_in(tick, survey, box);
    const std::int32_t low = box.low.z * voxel_units;
    std::int32_t high = (box.high.z + 1) * voxel_units;
    if (arguments.has("level")) high = std::min(high, arguments["level"].fixed().raw);
    const Reservoirs reservoirs(tick);
    // Falling water takes up room too. This is how much of it, by span.
    std::map<Int3, std::int64_t> taken;
    for_each_drop(tick, box, [&](const Drop& drop) {
        const Int3 place = reservoirs.place_of(drop.column() + Int3{0, 0, drop.position.z.floor()});
        taken[place] += Pool{drop.position.z.raw, drop.position.z.raw + drop.amount}.between(low, high);
    });

    const auto volumes = tick.write(volume);
    const auto pressures = tick.write(pressure);
    std::vector<Drop> falling;
    std::int64_t total = 0;
    reservoirs.for_each(box, [&](Int3 at, const Reservoir& reservoir) {
        const Pool room{reservoir.pool().surface, reservoir.span.top()};
        const auto found = taken.find(at);
        const auto added = static_cast<std::int32_t>(
            std::max<std::int64_t>(0, room.between(low, high) - (found != taken.end() ? found->second : 0)));
        if (added == 0) return;
        total += added;
        if (low > room.bottom) {
            const Vec3 middle = Vec3::centre_of(at);
            falling.push_back({{middle.x, middle.y, {std::min(high, room.surface) - added}}, {}, added});
            return;
        }
        volumes.set(at.x, at.y, reservoir.held + added, at.z);
        // So that a lake with caves is at rest from the start.
        if (added == room.depth()) pressures.set(at.x, at.y, high - room.surface, at.z);
    });
    launch(tick, falling);
    if (total > 0) note_disturbed(tick, {&box, 1});
    tick.book(poured, total);
    if (total > 0) tick.send(undo::Mark{.owner = volume.key, .amount = total, .low = box.low, .high = box.high});
}

void drain(Tick& tick, const Value& arguments) {
    const Box box = open_to_the_sky(arguments["box"].box(), tick.world());
    const auto volumes = tick.write(volume);
    std::int64_t total = remove_drops(tick, box);
    Reservoirs(tick).for_each(box, [&](Int3 at, const Reservoir& reservoir) {
        volumes.set(at.x, at.y, reservoir.held - reservoir.held_in(box), at.z);
        total += reservoir.held_in(box);
    });
    if (total > 0) note_disturbed(tick, {&box, 1});
    tick.book(drained, -total);
}

void transfer(Tick& tick, const Transfer& request) {
    const auto volumes = tick.write(volume);
    const Pools pools(tick);
    const Reservoirs reservoirs(tick);
    // This is the sender that `take_from_ponds` gives.
    const auto caves = request.sender == "water.ponds" ? std::optional(FloodedCaves(tick)) : std::nullopt;
    Receipt receipt{request.sender, request.parcels};
    for (auto& [at, amount] : receipt.parcels) {
        const int layer = pools.layer_of(at);
        const Span span = reservoirs.span_at({at.x, at.y, layer});
        const std::int32_t held = volumes.at(at.x, at.y, layer);
        amount = std::max(-held, std::min(amount, std::max(0, span.capacity() - held)));
        volumes.set(at.x, at.y, held + amount, layer);
    }
    if (caves) caves->follow(tick);
    tick.send(std::move(receipt));
}

}  // namespace

void declare_exchanges(Setup& setup, const Survey& survey) {
    // The terrain may have changed earlier in the same tick.
    const auto surveyed = [survey](auto work) {
        return [survey, work](Tick& tick, const auto& request) {
            survey.update(tick);
            work(tick, request);
        };
    };
    setup.books(poured, "water", "Water that pour added, in 1/65536 voxel");
    setup.books(drained, "water", "Water that drain removed, in 1/65536 voxel; never positive");
    setup.command(
        {.name = "pour",
         .about = "Fills the free space of a box with water",
         .parameters = {Parameter::box("box", "what to fill"),
                        Parameter::number("level", 0, sky, "voxels",
                                          "the height above z = 0 to fill up to; by default the top of the box")
                            .usually(0, setup.world().size.z)
                            .optional()},
         .apply = surveyed([survey](Tick& tick, const Value& arguments) { pour(tick, arguments, survey); })});
    setup.command({.name = "drain",
                   .about = "Removes the water in a box",
                   .parameters = {Parameter::box("box", "what to empty")},
                   .apply = surveyed(drain)});
    setup.on<Transfer>(surveyed(transfer));
    setup.on<undo::Recalled>(surveyed(
        [](Tick& tick, const undo::Recalled& recalled) { tick.book(poured, -take_back_pours(tick, recalled)); }));
}

}  // namespace retick::water
