#include "sim/systems/animals/drifting.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "sim/systems/animals/route.hpp"

namespace retick::animals {
namespace {

/// Beside that of water: a walker floats with its head and back out.
constexpr Fixed walker_density = percent(60);
/// The share of its speed that a flier or a swimmer keeps for a tick after a throw.
constexpr Fixed reeling_share = percent(92);
/// How often a walker in the water looks for the shore.
constexpr int shore_ticks = ticks_per_second;
/// In voxels: how far it looks for a way out of a thing that has come on top of it.
constexpr int squeeze_max = 24;

space::FluidForces forces_on(const Animal& animal, const Turn& turn) {
    const space::Fluids& fluids = turn.habitat.fluids();
    if (fluids.is_calm()) return {};
    return fluids.on(bounds_of(animal, turn.species), animal.velocity, turn.species.mass_g, walker_density);
}

/// The most speed that the ground takes from a walker in a tick.
Fixed grip_of(const space::FluidForces& forces, const Turn& turn) {
    return (turn.habitat.fluids().gravity() * (precise::one - forces.lift)).fixed();
}

/// Swims for the nearest shore.
void paddle(Animal& animal, const space::FluidForces& forces, const Turn& turn) {
    const Species& species = turn.species;
    if (animal.detour <= 1 || is_within(level(animal.waypoint - animal.position), one)) {
        const Route route = find_route(animal, Quest::dry_land, turn);
        // With no shore in sight it makes for home.
        animal.waypoint = route.is_complete ? route.waypoint : somewhere_near(animal.home, species.range, turn.random);
        animal.detour = route.is_complete ? shore_ticks : shore_ticks * 4;
    }
    const Vec3 wanted = with_length(level(animal.waypoint - animal.position), species.flee_speed / 3);
    const Fixed turned = shortest(heading_of(wanted) - animal.heading);
    animal.heading = fraction(animal.heading + std::clamp(turned, -species.turn_rate, species.turn_rate));
    animal.velocity += at_most(wanted + forces.current.fixed() - level(animal.velocity), species.acceleration);
}

/// Whether a walker in the water is up against a bank that it can climb.
bool faces_bank(const Animal& animal, Vec3 way, const Turn& turn) {
    const Int3 here = animal.position.cell();
    return std::ranges::any_of(std::array{0, 1}, [&](int axis) {
        const Int3 next = (animal.position + Vec3::along(axis, way[axis].raw < 0 ? -one : one)).cell();
        if (way[axis].raw == 0 || animal.velocity[axis].raw != 0) return false;
        const std::optional<Int3> top = turn.habitat.paddle(turn.species, here, next.x, next.y);
        return top && top->z > here.z;
    });
}

/// How many voxels along a way, up to `reach`, a column of some height would be clear. It leaves the things that it is
/// in, but gives nothing if the terrain or another thing comes first.
std::optional<int> way_out(Int3 cell, int height, Int3 way, int reach, const Habitat& habitat) {
    const std::vector<const space::Occupant*> around = habitat.things_in(cell, cell.z + height);
    for (int distance = 1; distance <= reach; ++distance) {
        const Int3 next = cell + way * distance;
        if (habitat.is_clear(next, next.z + height)) return distance;
        if (!habitat.is_clear_but_for(around, next, next.z + height)) break;
    }
    return std::nullopt;
}

}  // namespace

space::Aabb bounds_of(const Animal& animal, const Species& species) {
    const Vec3 feet = species.way == Way::swim ? animal.position - up * (species.height / 2) : animal.position;
    const Fixed flank = species.height / 2;
    return space::Pose{feet}
        .turned(animal.heading)
        .bounds_of({{-species.nose, -flank, {}}, {species.nose, flank, species.height}});
}

void throw_animal(Tick& tick, RowId id, const space::Impulse& impulse) {
    const Species& species = *tick.shared<Fauna>().find(tick.read(creatures).find(id)->species);
    const Vec3 gain = impulse.velocity_gain(tick.world(), species.mass_g);
    if (gain == Vec3{}) return;
    Animal& animal = tick.write(creatures).edit(id);
    animal.velocity = at_most(animal.velocity + gain, thrown_speed_max);
    animal.is_adrift = 1;
    animal.goal = animal.position - with_length(level(gain), species.nose);
    animal.begin(Activity::fleeing, species.fright);
}

bool is_swept_away(const Animal& animal, const Turn& turn) {
    Animal still = animal;
    still.velocity = {};
    const space::FluidForces forces = forces_on(still, turn);
    return forces.acceleration != precise::Vector{} &&
           length(level(forces.acceleration.fixed())) > grip_of(forces, turn);
}

void tumble(Animal& animal, const Turn& turn) {
    const Habitat& habitat = turn.habitat;
    const space::FluidForces forces = forces_on(animal, turn);
    animal.velocity += (forces.acceleration - precise::Vector::along(2, habitat.fluids().gravity())).fixed();
    const bool is_wet = habitat.pool(animal.position.cell()).depth() > turn.species.wade.raw &&
                        habitat.depth_at(animal.position.cell() - Int3{0, 0, turn.species.step}).raw > 0;
    if (is_wet) paddle(animal, forces, turn);
    const Vec3 way = animal.velocity = at_most(animal.velocity, thrown_speed_max);
    bool has_landed = false;
    travel(animal, [&](Vec3 to) {
        const Int3 cell = to.cell();
        if (cell == animal.position.cell() || habitat.is_clear(cell, cell.z + turn.species.headroom)) {
            animal.position = to;
            return true;
        }
        has_landed = has_landed || to.z < animal.position.z;
        if (to.z < animal.position.z) animal.position.z = Fixed::whole(animal.position.z.floor());
        return false;
    });
    if (is_wet && faces_bank(animal, way, turn)) {
        animal.velocity.z = std::max(animal.velocity.z, turn.species.flee_speed / 2);
    } else if (has_landed) {
        animal.velocity -= at_most(level(animal.velocity), std::max(grip_of(forces, turn), Fixed{}));
        if (is_within(animal.velocity, turn.species.flee_speed / 2) && !is_swept_away(animal, turn))
            animal.is_adrift = 0;
    }
}

bool climb_on(Animal& animal, const space::Occupant& thing, int step, int height, const Turn& turn) {
    const Int3 cell = animal.position.cell();
    // A lift may have risen by more than a step since the last tick.
    const int reach = step + std::clamp(thing.velocity_at(animal.position).z.round(), 0, squeeze_max);
    const std::optional<int> rise = way_out(cell, height, {0, 0, 1}, reach, turn.habitat);
    if (rise) animal.position.z = Fixed::whole(cell.z + *rise);
    return rise.has_value();
}

bool squeeze_out(Animal& animal, const space::Occupant& thing, int height, const Turn& turn) {
    constexpr std::array<Int3, 4> ways{{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}}};
    const Vec3 course = normalised(level(thing.velocity));
    std::optional<Vec3> shift;
    Fixed least;
    for (const Int3 way : ways) {
        const std::optional<int> distance = way_out(animal.position.cell(), height, way, squeeze_max, turn.habitat);
        if (!distance) continue;
        // It would rather step aside than be shoved along.
        const Fixed cost = Fixed::whole(*distance) + abs(dot(course, Vec3::of(way))) * turn.species.nose / 2;
        if (shift && cost >= least) continue;
        least = cost;
        shift = Vec3::of(way * std::min(*distance, length(thing.velocity).floor() + 1));
    }
    animal.position += shift.value_or(Vec3{});
    return shift.has_value();
}

bool reel(Animal& animal, const Species& species) {
    if (animal.is_adrift == 0) return false;
    animal.velocity = animal.velocity * reeling_share;
    if (is_within(animal.velocity, species.flee_speed + one / 1024)) animal.is_adrift = 0;
    return true;
}

Vec3 leeway(Vec3 flow, Fixed speed) {
    return is_within(flow, speed) ? Vec3{} : at_most(flow - with_length(flow, speed), thrown_speed_max);
}

}  // namespace retick::animals
