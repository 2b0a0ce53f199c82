#include "sim/systems/animals/gait.hpp"

namespace retick::animals {
namespace {

constexpr int seeking_ticks = 20 * ticks_per_second;
constexpr int shelter_attempts = 32;
/// In voxels.
constexpr int whisker_max = 32;

/// Moves a walker's position to a place in the same column or the next, if it can step there.
bool step_to(Vec3& position, Vec3 to, const Turn& turn) {
    const Int3 from = position.cell();
    if (to.cell() != from) {
        const std::optional<Int3> next = turn.habitat.step(turn.species, from, to.x.floor(), to.y.floor());
        if (!next) return false;
        // One that a flood has caught may wade on through it.
        const std::int32_t depth = turn.habitat.pool(*next).depth();
        if (depth > turn.species.wade.raw && depth > turn.habitat.pool(from).depth() + Fixed::unit / 64) return false;
        to.z = Fixed::whole(next->z);
    }
    position = to;
    return true;
}

/// Whether it could walk as far as its nose reaches.
bool leads_on(Vec3 position, Fixed heading, const Turn& turn) {
    const Vec3 way = direction_of(heading);
    for (int step = std::min(turn.species.nose.floor(), whisker_max); step >= 0; --step) {
        if (!step_to(position, position + Vec3{way.x, {}, {}}, turn)) return false;
        if (!step_to(position, position + Vec3{{}, way.y, {}}, turn)) return false;
    }
    return true;
}

/// The open heading nearest to the wanted one. The side that it already faces comes first, so it follows a wall.
Fixed open_heading(const Animal& animal, Fixed wanted, const Turn& turn) {
    constexpr int headings = 12;
    const Fixed facing = shortest(animal.heading - wanted);
    const int side = facing.raw < 0 ? -1 : 1;
    for (const int hand : {side, -side}) {
        for (int index = hand == side ? 0 : 1; index <= headings / 2; ++index) {
            const Fixed heading = wanted + Fixed::ratio(hand * index, headings);
            if (leads_on(animal.position, heading, turn)) return heading;
        }
    }
    return wanted;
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
        if (!habitat.is_sheltered(floor) || !habitat.ground().is_clear(floor, floor.z + turn.species.headroom))
            continue;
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

/// Turns and sets the velocity, and returns the angle turned. It slows for a sharp turn.
Fixed steer_on_foot(Animal& animal, const Turn& turn) {
    const Species& species = turn.species;
    Fixed speed;
    Fixed turned;
    if (animal.activity != Activity::resting) {
        const bool is_fleeing = animal.activity == Activity::fleeing;
        const Vec3 way = is_fleeing ? escape(animal) : normalised(level(animal.goal - animal.position));
        const Fixed error = shortest(open_heading(animal, heading_of(way + level(turn.pull)), turn) - animal.heading);
        const Fixed rate = is_fleeing ? species.turn_rate * 2 : species.turn_rate;
        turned = std::clamp(error / 6, -rate, rate);
        speed = wanted_speed(animal, species) * saturated(cos(error));
    }
    animal.heading = fraction(animal.heading + turned);
    animal.turning = lerp(animal.turning, turned, percent(12));
    animal.velocity = direction_of(animal.heading) * approach(length(animal.velocity), speed, species.acceleration);
    return turned;
}

/// Climbs out of what has buried it, or falls where the ground has gone. True if it stands.
bool find_footing(Animal& animal, const Habitat& habitat) {
    animal.position.z = Fixed::whole(animal.position.z.round());
    const Int3 cell = animal.position.cell();
    if (!habitat.ground().has_column(cell)) animal.position = habitat.within_walls(animal.position);
    const bool is_buried = habitat.ground().blocks(cell);
    if (!is_buried && habitat.ground().blocks(cell - Int3{0, 0, 1})) return true;
    animal.position.z += is_buried ? one : -one;
    return false;
}

}  // namespace

void walk(Animal& animal, Gait& gait, const Turn& turn) {
    constexpr Fixed sitting_rate = Fixed::ratio(1, 30);
    decide_walk(animal, turn);
    Fixed turned;
    if (find_footing(animal, turn.habitat)) {
        turned = steer_on_foot(animal, turn);
        travel(animal, [&](Vec3 to) { return step_to(animal.position, to, turn); });
    } else {
        animal.velocity = {};
    }
    const bool sits = animal.activity == Activity::resting;
    animal.repose = sits ? approach(animal.repose, one, sitting_rate) : approach(animal.repose, {}, sitting_rate * 4);
    stride(animal, gait, turned, turn);
}

}  // namespace retick::animals
