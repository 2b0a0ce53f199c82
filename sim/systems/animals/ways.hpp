#pragma once

#include <utility>

#include "sim/systems/animals/habitat.hpp"

// The ways of moving. Each takes one animal through one tick, and reads no other animal.

namespace retick::animals {

/// What an animal knows in its turn.
struct Turn {
    const Species& species;
    const Habitat& habitat;
    /// Its own, and new on every tick.
    Random random;
    /// Its own, and new a few times a second.
    Random whim;
    /// From its flock: see Company.
    Vec3 pull;
};

/// Returns the thing that the walker stands on, or null.
const space::Occupant* walk(Animal& animal, Gait& gait, const Turn& turn);
void fly(Animal& animal, const Turn& turn);
void swim(Animal& animal, const Turn& turn);

/// A random place within `reach` of another, at the same height.
inline Vec3 somewhere_near(Vec3 middle, Fixed reach, Random random) {
    return middle + direction_of(random.with(0).share()) * (reach * sqrt(random.with(1).share()));
}

/// The level direction, of length 1, in which a fleeing animal is safest.
inline Vec3 escape(const Animal& animal) {
    const Vec3 away = level(animal.position - animal.goal);
    return away == Vec3{} ? direction_of(animal.heading) : normalised(away);
}

/// Makes a move in steps of at most a voxel along one axis, so that nothing passes through a wall or a corner.
/// `try_step(Vec3 to)` moves the animal there if it can, and says whether it did. The velocity loses what was blocked.
template <class TryStep>
void travel(Animal& animal, TryStep&& try_step) {
    const Vec3 velocity = animal.velocity;
    const int steps = std::max({abs(velocity.x), abs(velocity.y), abs(velocity.z)}).floor() + 1;
    for (int step = 0; step < steps; ++step) {
        for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
            Vec3 to = animal.position;
            to.*axis += animal.velocity.*axis / steps;
            if (to != animal.position && !try_step(to)) animal.velocity.*axis = {};
        }
    }
}

/// Moves an animal in the same way by what carries it, and leaves its velocity alone.
template <class TryStep>
void carry(Animal& animal, Vec3 shift, TryStep&& try_step) {
    if (shift == Vec3{}) return;
    const Vec3 own = std::exchange(animal.velocity, shift);
    travel(animal, try_step);
    animal.velocity = own;
}

}  // namespace retick::animals
