#include <array>

#include "sim/systems/animals/drifting.hpp"
#include "sim/systems/animals/gait.hpp"
#include "sim/systems/animals/route.hpp"

namespace retick::animals {
namespace {

constexpr int seeking_ticks = 20 * ticks_per_second;
constexpr int shelter_attempts = 32;
/// In voxels.
constexpr int whisker_max = 32;
/// It looks for a route once its way has been blocked for this long.
constexpr int baffled_ticks = ticks_per_second / 2;
/// It looks again if it has not reached its waypoint by then.
constexpr int detour_ticks = 4 * ticks_per_second;

/// How far ahead it wants its way to be open, in voxels: as far as its nose reaches, or to its waypoint.
int whisker_of(const Animal& animal, const Species& species) {
    const int whisker = std::min(species.nose.floor(), whisker_max) + 1;
    return animal.detour > 0 ? std::min(whisker, length(level(animal.waypoint - animal.position)).floor()) : whisker;
}

/// The open heading nearest to the wanted one. The side that it already faces comes first, so it follows a wall.
std::optional<Fixed> open_heading(const Animal& animal, Fixed wanted, const Turn& turn) {
    constexpr int headings = 12;
    const Fixed facing = shortest(animal.heading - wanted);
    const int side = facing.raw < 0 ? -1 : 1;
    for (const int hand : {side, -side}) {
        for (int index = hand == side ? 0 : 1; index <= headings / 2; ++index) {
            const Fixed heading = wanted + Fixed::ratio(hand * index, headings);
            if (leads_on(animal.position, direction_of(heading), whisker_of(animal, turn.species), turn))
                return heading;
        }
    }
    return std::nullopt;
}

/// The nearest of some sheltered places, under the nearest tree if there is one, or else under any roof in its range.
std::optional<Vec3> find_shelter(const Animal& animal, const Turn& turn) {
    const Habitat& habitat = turn.habitat;
    const Int3 here = animal.position.cell();
    const auto distance = [&](Int3 cell) { return plants::level_distance_squared(cell, here); };
    const plants::Tree* nearest = nullptr;
    for (const plants::Tree& tree : habitat.trees()) {
        if (tree.gives_cover() && (nearest == nullptr || distance(tree.foot) < distance(nearest->foot)))
            nearest = &tree;
    }
    const Vec3 middle = nearest != nullptr ? floor_of(nearest->foot) : animal.position;
    const Fixed reach = nearest != nullptr ? Fixed::whole(nearest->spread) / 2 : turn.species.range;
    std::optional<Vec3> best;
    for (int attempt = 0; attempt < shelter_attempts; ++attempt) {
        const Vec3 place = habitat.within_walls(somewhere_near(middle, reach, turn.random.with(attempt)));
        const Int3 floor = habitat.ground().floor_below(place.cell() + Int3{0, 0, turn.species.step});
        if (!habitat.is_sheltered(floor) || !habitat.is_clear(floor, floor.z + turn.species.headroom)) continue;
        if (!best || distance(floor) < distance(best->cell())) best = floor_of(floor);
    }
    return best;
}

void decide_walk(Animal& animal, const Turn& turn) {
    const Species& species = turn.species;
    const bool is_dry = turn.habitat.is_sheltered(animal.position.cell());
    const Fixed nearness = animal.activity == Activity::seeking && !is_dry ? half : species.nose;
    const bool has_goal = animal.activity == Activity::roaming || animal.activity == Activity::seeking;
    const bool has_arrived = has_goal && is_within(level(animal.goal - animal.position), nearness);
    if (animal.patience > 0 && !has_arrived) return;

    const bool takes_a_break =
        animal.urge == Urge::ignore && has_arrived && animal.patience > 0 && turn.random.chance(half);
    if (animal.urge == Urge::rest || (animal.urge == Urge::shelter && is_dry) || takes_a_break) {
        animal.begin(Activity::resting, species.rest.pick(turn.random.with(-1)));
    } else if (const auto shelter = animal.urge == Urge::shelter ? find_shelter(animal, turn) : std::nullopt) {
        animal.goal = *shelter;
        animal.begin(Activity::seeking, seeking_ticks);
    } else {
        animal.goal = turn.habitat.within_walls(somewhere_near(animal.home, species.range, turn.random.with(-2)));
        animal.begin(Activity::roaming, species.active.pick(turn.random.with(-1)));
    }
}

Fixed wanted_speed(const Animal& animal, const Species& species) {
    if (animal.activity == Activity::fleeing) return species.flee_speed;
    const bool trots = animal.activity == Activity::seeking || animal.urge == Urge::prowl;
    return trots ? lerp(species.speed, species.flee_speed, percent(30)) : species.speed;
}

bool is_flooded(const Animal& animal, const Turn& turn) {
    return turn.habitat.depth_at(animal.position.cell()) > turn.species.wade + one / 8;
}

/// Sets the next waypoint. A goal that cannot be reached gives way to the nearest place that can.
void plan(Animal& animal, const Turn& turn) {
    const Quest quest = is_flooded(animal, turn)               ? Quest::dry_land
                        : animal.activity == Activity::fleeing ? Quest::safety
                                                               : Quest::goal;
    const Route route = find_route(animal, quest, turn);
    if (quest == Quest::goal && !route.is_complete) animal.goal = route.end;
    const bool is_plain = quest == Quest::goal && route.waypoint == route.end && animal.detour > 0;
    animal.waypoint = route.waypoint;
    animal.detour = is_plain || route.waypoint == animal.position ? 0 : detour_ticks;
}

/// The level direction, of length 1, in which it wants to go.
Vec3 wanted_way(Animal& animal, const Turn& turn) {
    const bool is_there =
        is_within(level(animal.waypoint - animal.position), std::max(length(animal.velocity) * 2, half));
    if (animal.detour == 1 || (animal.detour > 0 && is_there) || animal.detour <= -baffled_ticks) plan(animal, turn);
    if (animal.detour > 0) return normalised(level(animal.waypoint - animal.position));
    return animal.activity == Activity::fleeing ? escape(animal) : normalised(level(animal.goal - animal.position));
}

/// Turns and sets the velocity, and returns the angle turned. It slows for a sharp turn.
Fixed steer_on_foot(Animal& animal, const Turn& turn) {
    const Species& species = turn.species;
    Fixed speed;
    Fixed turned;
    if (animal.activity != Activity::resting) {
        const bool is_fleeing = animal.activity == Activity::fleeing;
        const Fixed wanted = heading_of(wanted_way(animal, turn) + (animal.detour > 0 ? Vec3{} : level(turn.pull)));
        const std::optional<Fixed> open = open_heading(animal, wanted, turn);
        if (animal.detour <= 0 && (open != wanted || is_flooded(animal, turn))) --animal.detour;
        const Fixed error = shortest(open.value_or(wanted) - animal.heading);
        const Fixed rate = is_fleeing ? species.turn_rate * 2 : species.turn_rate;
        turned = std::clamp(error / 6, -rate, rate);
        speed = wanted_speed(animal, species) * saturated(cos(error));
    }
    animal.heading = fraction(animal.heading + turned);
    animal.turning = lerp(animal.turning, turned, percent(12));
    animal.velocity = direction_of(animal.heading) * approach(length(animal.velocity), speed, species.acceleration);
    return turned;
}

/// Keeps a walker's feet on a thing that bobs.
void keep_footing(Animal& animal, const Turn& turn) {
    constexpr Int3 above{0, 0, 1};
    const Habitat& habitat = turn.habitat;
    const Int3 cell = animal.position.cell();
    if (habitat.thing_in(cell) != nullptr) {
        if (habitat.is_clear(cell + above, cell.z + 1 + turn.species.headroom)) animal.position.z += one;
    } else if (!habitat.blocks(cell - above) && habitat.thing_in(cell - above * 2) != nullptr) {
        animal.position.z -= one;
    }
}

/// Gets a walker out of the terrain or a thing that has come on top of it. One with no way out of a thing is held
/// where it is. False if it is free to walk.
bool break_free(Animal& animal, const Turn& turn) {
    const Habitat& habitat = turn.habitat;
    const Species& species = turn.species;
    if (!habitat.ground().has_column(animal.position.cell())) animal.position = habitat.within_walls(animal.position);
    const Int3 cell = animal.position.cell();
    if (habitat.ground().blocks(cell)) {
        animal.position.z = Fixed::whole(cell.z + 1);
        return true;
    }
    const space::Occupant* on_back = habitat.thing_in(cell + Int3{0, 0, std::min(species.step, species.headroom - 1)});
    if (on_back != nullptr && squeeze_out(animal, *on_back, species.headroom, turn)) return true;
    const space::Occupant* on_feet = habitat.thing_in(cell);
    if (on_feet == nullptr) return false;
    if (!climb_on(animal, *on_feet, species.step, species.headroom, turn) && on_back == nullptr)
        squeeze_out(animal, *on_feet, species.headroom, turn);
    return true;
}

/// Takes a walker along with the thing that it stands on.
void ride(Animal& animal, Gait& gait, const space::Occupant& footing, const Turn& turn) {
    const Vec3 before = animal.position;
    carry(animal, level(footing.velocity_at(before)), [&](Vec3 to) {
        const bool is_open =
            to.cell() == animal.position.cell() ||
            turn.habitat.is_clear_but_for(std::array{&footing}, to.cell(), to.z.floor() + turn.species.headroom);
        if (is_open) animal.position = to;
        return is_open;
    });
    for (Foot& foot : gait.feet) {
        foot.position += animal.position - before;
        foot.lifted_from += animal.position - before;
    }
}

}  // namespace

const space::Occupant* walk(Animal& animal, Gait& gait, const Turn& turn) {
    constexpr Fixed sitting_rate = Fixed::ratio(1, 30);
    if (animal.detour > 1) --animal.detour;
    decide_walk(animal, turn);
    if (animal.is_adrift == 0) keep_footing(animal, turn);
    const bool is_stuck = break_free(animal, turn);
    const Int3 under = animal.position.cell() - Int3{0, 0, 1};
    if (!is_stuck && (!turn.habitat.blocks(under) || is_swept_away(animal, turn))) animal.is_adrift = 1;
    const space::Occupant* footing = animal.is_adrift == 0 ? turn.habitat.thing_in(under) : nullptr;
    Fixed turned;
    if (is_stuck) {
        animal.velocity = {};
    } else if (animal.is_adrift != 0) {
        tumble(animal, turn);
        // Its body goes with it, and does not trail on its legs.
        gait.hips = standing(animal, turn.species).hips;
    } else {
        if (footing != nullptr) ride(animal, gait, *footing, turn);
        turned = steer_on_foot(animal, turn);
        travel(animal, [&](Vec3 to) { return step_to(animal.position, to, turn); });
    }
    const bool sits = animal.activity == Activity::resting && animal.is_adrift == 0;
    animal.repose = sits ? approach(animal.repose, one, sitting_rate) : approach(animal.repose, {}, sitting_rate * 4);
    stride(animal, gait, turned, turn);
    return footing;
}

}  // namespace retick::animals
