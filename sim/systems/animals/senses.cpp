#include "sim/systems/animals/senses.hpp"

#include <algorithm>
#include <cstdint>

#include "sim/space/media.hpp"
#include "sim/space/occupants.hpp"
#include "sim/systems/animals/geometry.hpp"

namespace retick::animals {
namespace {

/// Where water is that a walker stands too deep in, or that stands above its feet and runs towards it. A stream in its
/// bed is neither.
std::optional<Vec3> flood_near(const Animal& animal, const Species& species, const Habitat& habitat) {
    constexpr int bearings = 8;
    constexpr int rings = 3;
    if (species.flees_flood.raw == 0) return std::nullopt;
    const Int3 feet = animal.position.cell();
    for (int ring = 1; ring <= rings; ++ring) {
        for (int bearing = 0; bearing < bearings; ++bearing) {
            const Vec3 way = direction_of(Fixed::ratio(bearing, bearings));
            const Vec3 place = habitat.within_walls(animal.position + way * (species.flees_flood * ring / rings));
            const space::Pool pool = habitat.pool(place.cell());
            if (pool.between(animal.position.z.raw, INT32_MAX) <= species.wade.raw / 2) continue;
            const Vec3 current =
                habitat.current_at({place.x.floor(), place.y.floor(), (pool.surface - 1) / Fixed::unit});
            if (-dot(current, way) > species.flee_speed / 8) return place;
        }
    }
    if (habitat.depth_at(feet) <= species.wade + one / 8) return std::nullopt;
    return animal.position - direction_of(animal.heading);
}

}  // namespace

Senses::Senses(const View& view) {
    const space::Media media(view);
    is_raining_ = media.air().rain().raw > 0;
    is_night_ = media.air().is_night();
    is_glancing_ = view.number() % glance_ticks == 0;
    if (!is_glancing_) return;
    const space::Occupants drivable(view, [](const space::OccupantKind& kind) { return kind.has_players; });
    for (const space::Occupant* thing : drivable.all()) {
        if (thing->is_player) players_.push_back(thing->pose.origin);
    }
    for (const Int3 voxel : media.fire().fires()) flames_.push_back(Vec3::centre_of(voxel));
    view.read(noises).for_each([&](RowId /*id*/, const Noise& noise) { noises_.push_back(noise); });
}

std::optional<Vec3> Senses::danger(Vec3 place, const Species& species) const {
    std::optional<Vec3> nearest;
    std::int64_t least = 0;
    const auto consider = [&](Vec3 source, Vec3 edge, Fixed reach) {
        const Vec3 way = edge - place;
        if (!is_within(way, reach) || (nearest && wide_dot(way, way) >= least)) return;
        nearest = source;
        least = wide_dot(way, way);
    };
    for (const Vec3& player : players_) consider(player, player, species.flees_player);
    for (const Vec3& flame : flames_) consider(flame, flame, species.flees_fire);
    for (const Noise& noise : noises_) {
        const Int3 edge = highest(noise.low, lowest(noise.high, place.cell()));
        consider(Vec3::centre_of(noise.low + noise.high) / 2, Vec3::centre_of(edge), species.flees_digging);
    }
    return nearest;
}

void Senses::alert(Animal& animal, const Species& species, const Habitat& habitat) const {
    const bool minds_rain = is_raining_ && species.in_rain != Urge::ignore;
    // A roost is as good a place as any to sit out the rain.
    const bool roosts = is_night_ && species.at_night == Urge::roost;
    const Urge by_hour = is_night_ ? species.at_night : Urge::ignore;
    const Urge urge = minds_rain && !roosts ? species.in_rain : by_hour;
    if (urge != animal.urge) {
        animal.urge = urge;
        if (animal.activity != Activity::fleeing) animal.begin(Activity::roaming, 0);
    }
    if (animal.activity == Activity::away) return;
    std::optional<Vec3> source = danger(animal.position, species);
    if (!source && is_glancing_ && species.way == Way::walk) source = flood_near(animal, species, habitat);
    if (source) {
        animal.goal = *source;
        animal.begin(Activity::fleeing, species.fright + glance_ticks);
    } else if (species.way == Way::walk && animal.activity == Activity::roaming && danger(animal.goal, species)) {
        // It waits, and does not stroll back to what it has fled.
        animal.begin(Activity::resting, species.rest.least);
    }
}

}  // namespace retick::animals
