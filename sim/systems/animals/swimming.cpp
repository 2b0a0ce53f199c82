#include "sim/systems/animals/drifting.hpp"
#include "sim/systems/animals/steering.hpp"

namespace retick::animals {
namespace {

/// In less water than this a swimmer is stranded.
constexpr std::int32_t film = Fixed::unit / 16;

/// Keeps a height within a pool, with the body under water as far as there is room.
Fixed submerged(Fixed z, space::Pool pool, const Species& species) {
    const std::int32_t margin = std::min(species.height.raw / 2 + 1, pool.depth() / 2);
    return {std::clamp(z.raw, pool.bottom + margin, pool.surface - margin)};
}

/// Whether a place is in water that is deep enough.
bool is_swimmable(const Habitat& habitat, Vec3 place, std::int32_t draught) {
    const space::Pool pool = habitat.pool(place.cell());
    return pool.depth() >= draught && place.z.raw >= pool.bottom && place.z.raw < pool.surface;
}

/// Towards the depth that it likes, and against rising and sinking.
Vec3 trimming(const Animal& animal, const Species& species, space::Pool pool) {
    Fixed share = percent(60);
    if (animal.urge == Urge::rise) share = one;
    if (animal.urge == Urge::rest || animal.activity == Activity::fleeing) share = percent(10);
    const Fixed way = lerp(Fixed{pool.bottom}, Fixed{pool.surface}, share) - animal.position.z;
    const Fixed ease = species.height * 2;
    return up * (share_of(way, ease) - share_of(-way, ease) -
                 std::clamp(animal.velocity.z * 2, -species.speed, species.speed) / species.speed);
}

void decide_swim(Animal& animal, const Turn& turn) {
    if (animal.patience > 0 && animal.activity != Activity::stranded) return;
    const bool is_tired = animal.activity == Activity::roaming && animal.urge == Urge::ignore;
    if (animal.urge == Urge::rest || is_tired) {
        animal.begin(Activity::resting, turn.species.rest.pick(turn.random));
    } else {
        animal.begin(Activity::roaming, turn.species.active.pick(turn.random));
    }
}

/// Lets a swimmer that has been swept or thrown above the water fall. False once it is down.
bool plunge(Animal& animal, const Turn& turn) {
    const Habitat& habitat = turn.habitat;
    if (animal.is_adrift == 0 || animal.position.z.raw <= habitat.pool(animal.position.cell()).surface) return false;
    animal.velocity = at_most(animal.velocity - up * habitat.fluids().gravity().fixed(), thrown_speed_max);
    const bool was_falling = animal.velocity.z.raw < 0;
    travel(animal, [&](Vec3 to) {
        if (habitat.blocks(to.cell())) return false;
        animal.position = to;
        return true;
    });
    if (was_falling && animal.velocity.z.raw == 0) animal.is_adrift = 0;
    animate(animal, turn.species, one, one * 2);
    return true;
}

/// Moves a swimmer where only a torrent takes it: into shallows, or over a ledge. False if there is neither.
bool sweep_to(Animal& animal, Vec3 to, bool& is_over_ledge, const Turn& turn) {
    if (turn.habitat.blocks(to.cell())) return false;
    const space::Pool pool = turn.habitat.pool(to.cell());
    if (pool.surface < (to.z - turn.species.height).raw) {
        animal.position = to;
        is_over_ledge = true;
        return true;
    }
    if (pool.depth() < std::max(turn.species.height.raw / 4, film)) return false;
    animal.position = {to.x, to.y, submerged(to.z, pool, turn.species)};
    return true;
}

}  // namespace

void swim(Animal& animal, const Turn& turn) {
    const Species& species = turn.species;
    if (plunge(animal, turn)) return;
    const space::Pool pool = turn.habitat.pool(animal.position.cell());
    if (pool.depth() < film) {
        animal.position.z = {pool.bottom};
        animal.velocity = {};
        animal.begin(Activity::stranded, 0);
        animate(animal, species, turn.whim.chance(percent(30)) ? one : Fixed{}, one);
        return;
    }
    animal.position.z = submerged(animal.position.z, pool, species);
    decide_swim(animal, turn);

    // In shallows it may go on to any water that is no shallower.
    const std::int32_t draught = std::clamp(species.height.raw, film, pool.depth());
    const bool is_fleeing = animal.activity == Activity::fleeing;
    // One that a thing has come down on may swim out of it, but into no other.
    const space::Occupant* around = turn.habitat.thing_in(animal.position.cell());
    const auto is_open = [&](Vec3 place) {
        if (!is_swimmable(turn.habitat, place, draught)) return false;
        const space::Occupant* thing = turn.habitat.thing_in(place.cell());
        return thing == nullptr || thing == around;
    };
    if (!reel(animal, species)) {
        const Vec3 pull = turn.pull + straying(turn) + trimming(animal, species, pool) +
                          (is_fleeing ? escape(animal) * 2 : homing(animal, species)) +
                          swerving(animal, species, is_open);
        const bool is_resting = animal.activity == Activity::resting;
        const Fixed easy = is_resting ? species.speed / 4 : species.speed;
        steer(animal, species, is_resting ? at_most(pull, percent(20)) : pull, is_fleeing ? species.flee_speed : easy);
    }
    const auto swim_to = [&](Vec3 to) {
        if (!is_open(to)) return false;
        animal.position = {to.x, to.y, submerged(to.z, turn.habitat.pool(to.cell()), species)};
        return true;
    };
    travel(animal, swim_to);
    const Vec3 current = level(turn.habitat.current_at(animal.position.cell()));
    const bool is_torrent = !is_within(current, species.flee_speed / 2);
    bool is_over_ledge = false;
    carry(animal, leeway(current, species.speed / 2), [&](Vec3 to) {
        return !is_over_ledge && (swim_to(to) || (is_torrent && sweep_to(animal, to, is_over_ledge, turn)));
    });
    if (is_over_ledge) {
        animal.velocity = at_most(current, thrown_speed_max);
        animal.is_adrift = 1;
    }
    const Fixed haste = share_of(length(animal.velocity), species.speed * 2);
    animate(animal, species, half + haste, percent(30) + haste * percent(140));
}

}  // namespace retick::animals
