#include "sim/systems/animals/senses.hpp"

#include <algorithm>

#include "sim/space/media.hpp"
#include "sim/space/occupants.hpp"
#include "sim/systems/animals/geometry.hpp"

namespace retick::animals {

Senses::Senses(const View& view) {
    const space::Media media(view);
    is_raining_ = media.air().rain().raw > 0;
    is_night_ = media.air().is_night();
    if (view.number() % glance_ticks != 0) return;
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

void Senses::alert(Animal& animal, const Species& species) const {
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
    if (const std::optional<Vec3> source = danger(animal.position, species)) {
        animal.goal = *source;
        animal.begin(Activity::fleeing, species.fright + glance_ticks);
    }
}

}  // namespace retick::animals
