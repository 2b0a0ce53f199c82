#pragma once

#include "sim/systems/animals/ways.hpp"

// What fliers and swimmers share. A pull is a share of an animal's acceleration.

namespace retick::animals {

/// Towards home, once the animal is near the edge of its range.
Vec3 homing(const Animal& animal, const Species& species);

/// A random pull, which holds for a moment.
Vec3 straying(const Turn& turn);

/// How far ahead an animal must look if it is to turn in time.
Fixed foresight(const Animal& animal, const Species& species);

/// Accelerates by a pull, and towards a speed.
void steer(Animal& animal, const Species& species, Vec3 pull, Fixed speed);

/// Turns the body after the velocity, and beats wings or tail at `pace` times the usual rate.
void animate(Animal& animal, const Species& species, Fixed effort, Fixed pace);

/// Away from what lies ahead, towards the nearest direction for which `is_open(Vec3 place)` holds.
template <class IsOpen>
Vec3 swerving(const Animal& animal, const Species& species, IsOpen&& is_open) {
    constexpr int urgency = 4;
    const Fixed reach = foresight(animal, species);
    const auto leads_on = [&](Vec3 way) {
        return is_open(animal.position + way * reach) && is_open(animal.position + way * (reach / 2));
    };
    const Vec3 ahead = direction_of(animal.heading);
    if (leads_on(ahead)) return {};
    // It keeps to the side that it is already turning to, or it would dither.
    const Vec3 side = animal.turning.raw < 0 ? -left_of(ahead) : left_of(ahead);
    for (const Vec3 way : {side, -side, up}) {
        if (leads_on((ahead + way) * percent(70))) return way * urgency;
    }
    return ((leads_on(side) || !leads_on(-side) ? side : -side) - ahead / 2) * urgency;
}

}  // namespace retick::animals
