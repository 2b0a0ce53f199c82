#include "sim/systems/water/springs.hpp"

#include <utility>
#include <vector>

#include "sim/space/flood_fill.hpp"
#include "sim/systems/water/drops.hpp"
#include "sim/systems/water/reservoirs.hpp"

namespace retick::water {
namespace {

struct Spring {
    Int3 at;
    /// In `voxel_units` a tick.
    std::int32_t whole = 0;
    /// In `voxel_units` a second, on top of that.
    std::int32_t odd = 0;

    static void columns(Columns<Spring>& add) {
        add("at", &Spring::at);
        add("per_tick", &Spring::whole);
        add("more_per_second", &Spring::odd);
    }
};

/// All are in the array of id 0, in the order in which they were opened.
constexpr Blob<Spring> springs{"water.springs"};
constexpr Account sprung{"ledger.water_sprung"};

/// In voxels a tick.
constexpr int spring_rate_max = 1024;
/// A spring in a flooded cave presses in the water of so many ticks, and then gives only as much as flows away.
constexpr std::int64_t pressed_ticks = 32;

void set_spring(Tick& tick, const Value& arguments) {
    const Decimal side = tick.world().voxel;
    const Decimal rate = arguments["rate"].number();
    const std::int64_t per_second = std::max<std::int64_t>((rate / side / side / side).scaled(voxel_units), 1);
    const Spring spring{arguments["at"].point(), static_cast<std::int32_t>(per_second / ticks_per_second),
                        static_cast<std::int32_t>(per_second % ticks_per_second)};
    const std::span<const Spring> open = tick.read(springs).get(0);
    std::vector<Spring> all(open.begin(), open.end());
    const bool was_open = std::erase_if(all, [&](const Spring& other) { return other.at == spring.at; }) > 0;
    if (rate > 0) {
        all.push_back(spring);
    } else if (!was_open) {
        return tick.decline("there is no spring at " + Value(spring.at).to_string() + " to close");
    }
    tick.write(springs).set(0, all);
}

/// What all the spans that are joined to one can still take, in `voxel_units`. The count stops once it is `enough`.
std::int64_t room_around(const Reservoirs& reservoirs, Int3 start, std::int64_t enough) {
    std::int64_t room = 0;
    std::vector<Int3> reached{start};
    space::VoxelMarks<bool> is_reached;
    is_reached[start] = true;
    space::flood_fill(reached, [&](Int3 place) {
        const Reservoir here = reservoirs.at(place);
        room += here.span.capacity() - here.held;
        for (const Int3 step : {Int3{1, 0, 0}, Int3{-1, 0, 0}, Int3{0, 1, 0}, Int3{0, -1, 0}}) {
            reservoirs.for_each({place + step, place + step}, [&](Int3 next, Reservoir there) {
                const bool is_open = there.span.floor < here.span.ceiling && here.span.floor < there.span.ceiling;
                if (is_open && !std::exchange(is_reached[next], true)) reached.push_back(next);
            });
        }
        return room < enough;
    });
    return room;
}

}  // namespace

void declare_springs(Setup& setup) {
    setup.owns(springs, "Each spring's voxel, and its rate in 1/65536 voxel");
    setup.books(sprung, "water", "Water that springs gave, in 1/65536 voxel");
    const Decimal side = setup.world().voxel;
    const auto rate_of = [&](int voxels_per_tick) {
        return Decimal(voxels_per_tick * ticks_per_second) * side * side * side;
    };
    setup.command({.name = "spring",
                   .about = "Opens a source of water, changes its rate, or closes it",
                   .parameters = {Parameter::point("at", "the voxel from which the water comes"),
                                  Parameter::number("rate", 0, rate_of(spring_rate_max), "m³/s",
                                                    "how much it gives; 0 closes the spring there")
                                      .usually(0, rate_of(1))},
                   .apply = set_spring});
}

void run_springs(Tick& tick) {
    const std::span<const Spring> open = tick.read(springs).get(0);
    if (open.empty()) return;
    const Reservoirs reservoirs(tick);
    const std::int64_t phase = tick.number() % ticks_per_second;
    std::vector<Drop> falling;
    std::int64_t total = 0;
    for (const Spring& spring : open) {
        const Int3 place = reservoirs.place_of(spring.at);
        const Reservoir reservoir = reservoirs.at(place);
        const std::int64_t due =
            spring.whole + spring.odd * (phase + 1) / ticks_per_second - spring.odd * phase / ticks_per_second;
        const std::int64_t limit = std::min<std::int64_t>(reservoir.span.capacity() + pressed_ticks * due, volume_max);
        std::int64_t given = std::min(due, limit - reservoir.held);
        // Nothing flows away from a sealed cave, so it takes only what it has room for.
        if (given > 0 && reservoir.held + given > reservoir.span.capacity())
            given = std::min(given, room_around(reservoirs, place, (pressed_ticks + 1) * due));
        const auto amount = static_cast<std::int32_t>(given);
        if (amount <= 0 || reservoir.span.ceiling == 0) continue;
        total += amount;
        Vec3 mouth = Vec3::centre_of(spring.at);
        mouth.z = Fixed::whole(spring.at.z);
        if (mouth.z.raw > reservoir.pool().surface) {
            falling.push_back({mouth, {}, amount});
        } else {
            tick.write(volume).set(place.x, place.y, reservoir.held + amount, place.z);
        }
    }
    launch(tick, falling);
    tick.book(sprung, total);
}

}  // namespace retick::water
