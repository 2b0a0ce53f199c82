#include "sim/systems/animals/drifting.hpp"
#include "sim/systems/animals/steering.hpp"

namespace retick::animals {
namespace {

constexpr int perch_attempts = 6;
constexpr int retry_ticks = ticks_per_second / 3;
constexpr int perch_seeking_ticks = 15 * ticks_per_second;
constexpr int leaving_ticks = 4 * ticks_per_second;
/// A flier slows so that it would reach its perch in this time.
constexpr int braking_ticks = 16;
/// Flapping and gliding take turns within this time.
constexpr int bout_ticks = 90;
/// In voxels. Nothing flies higher, whatever drives it.
constexpr int ceiling = 8192;
constexpr Int3 below{0, 0, -1};

/// A voxel that is less than half full of water counts as air, so a film of rain stops nothing.
bool is_flyable(const Habitat& habitat, Vec3 place) {
    const Int3 cell = place.cell();
    return !habitat.blocks(cell) && !habitat.is_under_water(Vec3::centre_of(cell)) && cell.z < ceiling;
}

bool is_perch(const Habitat& habitat, Int3 cell) {
    const bool has_support =
        cell.z == 0 || habitat.ground().material(cell + below) != air || habitat.blocks(cell + below);
    return has_support && is_flyable(habitat, Vec3::centre_of(cell));
}

/// On the crown of a tree: the nearer of two, so that a flock spreads over the trees around it.
std::optional<Int3> treetop(const Animal& animal, const Habitat& habitat, Random random) {
    const std::vector<plants::Tree>& trees = habitat.trees();
    if (trees.empty()) return std::nullopt;
    const plants::Tree& first = trees[random.with(0).below(trees.size())];
    const plants::Tree& second = trees[random.with(1).below(trees.size())];
    const auto distance = [&](const plants::Tree& tree) {
        return plants::level_distance_squared(tree.top, animal.position.cell());
    };
    const plants::Tree& tree = distance(first) <= distance(second) ? first : second;
    const Vec3 above = somewhere_near(Vec3::centre_of(tree.top - below), Fixed::whole(tree.spread) / 2, random.with(2));
    const Int3 perch = habitat.ground().floor_below(above.cell(), space::VoxelFilter::filled);
    return perch.z * 2 > tree.top.z + tree.foot.z ? perch : tree.top - below;
}

Int3 ground_near(const Animal& animal, const Turn& turn, Random random) {
    const Vec3 middle = (animal.position + animal.home) / 2;
    const Vec3 place = turn.habitat.within_walls(somewhere_near(middle, turn.species.range / 2, random));
    return turn.habitat.floor_below(
        {place.x.floor(), place.y.floor(), (animal.position.z + turn.species.altitude_high).floor()},
        space::VoxelFilter::filled);
}

/// The top of a stalk of what the species visits.
std::optional<Int3> bloom(const Animal& animal, const Turn& turn, Random random) {
    const Materials::Set& wanted = *turn.species.visits;
    std::optional<Int3> found =
        turn.habitat.find_near(ground_near(animal, turn, random) + below, wanted, random.with(2));
    while (found && turn.habitat.ground().has_column(*found) && found->z < ceiling &&
           wanted[turn.habitat.ground().material(*found)])
        ++found->z;
    return found;
}

std::optional<Int3> choose_perch(const Animal& animal, const Turn& turn) {
    const Species& species = turn.species;
    const bool wants_tree = animal.urge == Urge::roost || turn.random.with(-1).chance(species.treetops);
    for (int attempt = 0; attempt < perch_attempts; ++attempt) {
        const Random random = turn.random.with(attempt);
        std::optional<Int3> perch;
        if (wants_tree) perch = treetop(animal, turn.habitat, random);
        if (!perch && species.visits) perch = bloom(animal, turn, random);
        // One that must come down takes the ground in the end.
        const bool takes_any = !species.visits || (animal.urge != Urge::ignore && attempt == perch_attempts - 1);
        if (!perch && takes_any) perch = ground_near(animal, turn, random);
        if (perch && is_perch(turn.habitat, *perch)) return perch;
    }
    return std::nullopt;
}

void take_off(Animal& animal, const Turn& turn) {
    animal.begin(Activity::roaming, animal.urge == Urge::ignore ? turn.species.active.pick(turn.random) : retry_ticks);
}

void decide_flight(Animal& animal, const Turn& turn) {
    if (animal.activity == Activity::resting && !is_perch(turn.habitat, animal.position.cell())) take_off(animal, turn);
    if (animal.activity == Activity::seeking && turn.habitat.is_under_water(Vec3::centre_of(animal.goal.cell())))
        take_off(animal, turn);
    if (animal.patience > 0) return;
    if (animal.urge == Urge::leave) {
        const bool is_gone = animal.activity == Activity::leaving || animal.activity == Activity::away;
        animal.begin(is_gone ? Activity::away : Activity::leaving, leaving_ticks);
    } else if (animal.activity != Activity::roaming) {
        if (animal.activity != Activity::resting || animal.urge == Urge::ignore) take_off(animal, turn);
    } else if (const std::optional<Int3> perch = choose_perch(animal, turn)) {
        animal.goal = floor_of(*perch);
        animal.begin(Activity::seeking, perch_seeking_ticks);
    } else {
        animal.patience = retry_ticks;
    }
}

/// Towards the band of heights that it likes, and against climbing and diving within it. A flood that has risen over
/// its home lifts the band.
Vec3 levelling(const Animal& animal, const Turn& turn) {
    const Species& species = turn.species;
    const space::Pool pool = turn.habitat.pool(animal.position.cell());
    const Fixed height = animal.position.z - std::max(animal.home.z, pool.depth() > 0 ? Fixed{pool.surface} : Fixed{});
    const Fixed ease = species.altitude_low / 2 + one;
    const Fixed wanted = share_of(species.altitude_low - height, ease) - share_of(height - species.altitude_high, ease);
    return up * (wanted - std::clamp(animal.velocity.z, -species.speed, species.speed) / species.speed);
}

Vec3 dodging(const Animal& animal, const Turn& turn) {
    return swerving(animal, turn.species, [&](Vec3 place) {
        return is_flyable(turn.habitat, place) &&
               (animal.activity == Activity::seeking || turn.habitat.ground().material(place.cell()) == air);
    });
}

/// Comes down on the perch from above, ever slower.
void approach_perch(Animal& animal, const Turn& turn) {
    const Species& species = turn.species;
    const Vec3 way = animal.goal - animal.position;
    const Fixed distance = length(way);
    const Fixed speed = std::min(species.speed, distance / braking_ticks + species.speed / 8);
    if (distance <= speed * 2) {
        animal.position = animal.goal;
        animal.velocity = {};
        animal.begin(Activity::resting, species.rest.pick(turn.random));
        return;
    }
    const Vec3 aim = way + up * std::min(length(level(way)) / 2, species.altitude_low);
    const Vec3 change = at_most(with_length(aim, speed) - animal.velocity, species.acceleration);
    Vec3 pull = change / species.acceleration;
    if (distance > foresight(animal, species) * 2) pull += dodging(animal, turn) + straying(turn) / 2;
    animal.velocity = at_most(animal.velocity + at_most(pull, one) * species.acceleration, species.flee_speed);
}

void cruise(Animal& animal, const Turn& turn) {
    const Species& species = turn.species;
    Vec3 pull = straying(turn) + dodging(animal, turn);
    if (animal.activity == Activity::fleeing) {
        pull += escape(animal) * 2 + up / 2 + levelling(animal, turn) + turn.pull / 2;
    } else if (animal.activity == Activity::leaving) {
        pull += up + normalised(level(animal.position - animal.home));
    } else {
        pull += turn.pull + homing(animal, species) + levelling(animal, turn);
    }
    steer(animal, species, pull, animal.activity == Activity::roaming ? species.speed : species.flee_speed);
}

/// So near the ground it meets half of the wind, and is carried off only by what it cannot outfly.
Vec3 gale_on(const Animal& animal, const Turn& turn) {
    const space::Fluids& fluids = turn.habitat.fluids();
    const Vec3 gale = leeway(fluids.wind().fixed() / 2, turn.species.flee_speed);
    return gale != Vec3{} && fluids.wind_at(animal.position) != precise::Vector{} ? gale : Vec3{};
}

/// Gets a flier out of the terrain, a thing or water. Only one that is buried goes up through what is solid.
void struggle(Animal& animal, const Turn& turn) {
    const Habitat& habitat = turn.habitat;
    const Int3 cell = animal.position.cell();
    const bool is_buried = habitat.ground().blocks(cell);
    const space::Occupant* thing = is_buried ? nullptr : habitat.thing_in(cell);
    if (thing != nullptr) {
        if (!climb_on(animal, *thing, 1, 1, turn)) squeeze_out(animal, *thing, 1, turn);
    } else if (is_buried || !habitat.blocks((animal.position + up * half).cell())) {
        animal.position.z += half;
    } else {
        // Flooded under a roof, it flounders along that.
        carry(animal, level(animal.velocity) / 4, [&](Vec3 to) {
            const bool is_open = !habitat.blocks(to.cell());
            if (is_open) animal.position = to;
            return is_open;
        });
    }
}

/// It flaps harder the steeper it climbs, and glides on the way down and for a share of level flight.
Fixed wing_effort(const Animal& animal, const Species& species) {
    const Fixed climb = share_of(animal.velocity.z * 3, species.speed);
    const bool is_slow = is_within(animal.velocity, species.speed * percent(70));
    if (animal.activity == Activity::fleeing || is_slow || species.glide.raw == 0) return one;
    const bool is_diving = animal.velocity.z * -4 > species.speed;
    const bool is_coasting = climb < half && Fixed::ratio(animal.patience % bout_ticks, bout_ticks) < species.glide;
    return is_diving || is_coasting ? Fixed{} : lerp(percent(65), one, climb);
}

}  // namespace

void fly(Animal& animal, const Turn& turn) {
    constexpr Fixed resting_pace = Fixed::ratio(1, 12);
    const Species& species = turn.species;
    decide_flight(animal, turn);
    if (animal.activity == Activity::resting || animal.activity == Activity::away) {
        animal.velocity = {};
        animate(animal, species, species.rest_effort, resting_pace);
        return;
    }
    if (!reel(animal, species)) (animal.activity == Activity::seeking ? approach_perch : cruise)(animal, turn);
    if (is_flyable(turn.habitat, animal.position)) {
        const auto fly_to = [&](Vec3 to) {
            const bool is_open = to.cell() == animal.position.cell() || is_flyable(turn.habitat, to);
            if (is_open) animal.position = to;
            return is_open;
        };
        travel(animal, fly_to);
        if (animal.activity != Activity::resting) carry(animal, gale_on(animal, turn), fly_to);
    } else if (animal.activity != Activity::resting && animal.position.z.floor() < ceiling) {
        struggle(animal, turn);
    }
    const Fixed effort = wing_effort(animal, species);
    animate(animal, species, effort, lerp(percent(60), one, effort));
}

}  // namespace retick::animals
