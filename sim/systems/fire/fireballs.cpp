#include "sim/systems/fire/fireballs.hpp"

#include <algorithm>
#include <optional>

#include "sim/systems/fire/kindling.hpp"
#include "sim/systems/fire/plume.hpp"
#include "sim/systems/fire/surroundings.hpp"

namespace retick::fire {
namespace {

constexpr std::uint32_t fireball_slots = 1U << 12;
/// By this age a blast has dug its crater.
constexpr std::uint32_t crater_ticks = 2;

/// What a fireball reaches: all within its radius that no wall or solid thing hides from its middle.
class Sight {
public:
    Sight(const View& view, const Fireball& ball)
        : ball_(ball),
          surroundings_(view),
          solids_(view, [](const space::OccupantKind& kind) { return kind.can_be_solid; }) {}

    Box place() const { return space::Aabb{ball_.at, ball_.at}.grown(ball_.radius).cells(); }
    bool is_within(Int3 voxel) const { return length(Vec3::centre_of(voxel) - ball_.at) <= ball_.radius; }

    /// A voxel that is solid, or holds a part of a thing, is seen if the air on one of its faces is.
    bool sees(Int3 voxel, bool is_of_thing = false) const {
        if (!is_within(voxel)) return false;
        const bool is_solid = surroundings_.ground().is_solid(voxel);
        if (!is_solid && is_clear(voxel)) return true;
        return (is_solid || is_of_thing) && std::ranges::any_of(space::face_steps, [&](Int3 face) {
                   return surroundings_.is_air(voxel + face) && is_clear(voxel + face);
               });
    }

private:
    bool is_clear(Int3 voxel) const {
        const space::Ray ray{Vec3::centre_of(voxel), ball_.at};
        const std::optional<space::GroundHit> hit = surroundings_.ground().raycast(ray);
        const auto hides = [&](const space::Occupant& thing) {
            return space::is_barrier(thing) && !thing.contains(ball_.at);
        };
        return (!hit || hit->voxel == ball_.at.cell()) && !solids_.raycast(ray, hides);
    }

    Fireball ball_;
    Surroundings surroundings_;
    space::Occupants solids_;
};

void light(Tick& tick, const Rules& rules, const Fireball& ball) {
    const Sight sight(tick, ball);
    const auto reaches = [&](Int3 voxel, bool is_of_thing) { return sight.sees(voxel, is_of_thing); };
    kindle(tick, rules, {.place = sight.place(), .reaches = reaches, .spares_debris = true});
}

void raise_smoke(Tick& tick, const Fireball& ball) {
    const Sight sight(tick, ball);
    const PlumeWriter cloud(tick, smoke);
    const space::AirCells cells(tick, smoke_cell);
    // A small ball fills only a part of its cell.
    const Fixed fill = std::min(ball.radius / (smoke_cell / 2), Fixed::whole(2));
    cloud.add(ball.at.cell(), (fill * (thick_smoke / 2)).round() * 2);
    const Box place = sight.place().clipped(tick.world().bounds());
    if (place.empty()) return;
    const auto coarse = [](Int3 voxel) {
        return Int3{voxel.x / smoke_cell, voxel.y / smoke_cell, voxel.z / smoke_cell};
    };
    Box{coarse(place.low), coarse(place.high)}.for_each([&](Int3 cell) {
        if (!cells.is_buried(cell) && sight.sees(cells.middle_of(cell)))
            cloud.add(cells.middle_of(cell), thick_smoke * 3 / 2);
    });
}

void hear(Tick& tick, const Rules& rules, const space::Blast& blast) {
    if (blast.power <= Decimal() || blast.radius <= Fixed{}) return;
    if (Surroundings(tick).is_submerged(blast.at)) return PlumeWriter(tick, steam).add(blast.at.cell(), thick_smoke);
    // A crater's radius grows with the root of the power too, so the ball always reaches a little beyond its rim.
    const Fixed root = sqrt(std::min(blast.power, Decimal(30'000)).fixed());
    const Fixed reach =
        std::min(Decimal::of(root) * rules.fireball + 1, Decimal::of(std::min(blast.radius, Fixed::whole(48))) + 2)
            .fixed();
    const Fireball ball{blast.at, std::max(reach, Fixed::ratio(3, 2)), static_cast<std::uint32_t>(tick.number())};
    if (tick.write(fireballs).try_insert(ball) == 0) tick.warn("there are too many fireballs, so a blast made none");
    light(tick, rules, ball);
}

}  // namespace

void declare_fireballs(Setup& setup, const Rules& rules) {
    setup.owns(fireballs, "The blasts of the last moments, in voxels", {.slots = fireball_slots});
    setup.on<space::Blast>([&rules](Tick& tick, const space::Blast& blast) { hear(tick, rules, blast); });
}

void step_fireballs(Tick& tick, const Rules& rules) {
    const auto table = tick.write(fireballs);
    for (const RowId id : table.ids()) {
        const Fireball ball = *table.find(id);
        const std::uint32_t age = static_cast<std::uint32_t>(tick.number()) - ball.born_at;
        if (age >= Fireball::life_ticks) table.erase(id);
        if (age < crater_ticks || age >= crater_ticks + period) continue;
        light(tick, rules, ball);
        raise_smoke(tick, ball);
    }
}

}  // namespace retick::fire
