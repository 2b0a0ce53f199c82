#include "sim/systems/animals/steering.hpp"

namespace retick::animals {
namespace {

constexpr Fixed turn_max = Fixed::ratio(1, 40);
constexpr Fixed effort_rate = Fixed::ratio(1, 10);
constexpr Fixed settling_rate = Fixed::ratio(1, 10);

}  // namespace

Vec3 homing(const Animal& animal, const Species& species) {
    const Vec3 way = level(animal.home - animal.position);
    const Fixed ease = species.range * percent(60);
    if (is_within(way, ease)) return {};
    return with_length(way, share_of(length(way) - ease, species.range - ease));
}

Vec3 straying(const Turn& turn) {
    const auto part = [&](int axis) { return turn.whim.with(axis).between(-one, one); };
    return Vec3{part(0), part(1), part(2)} * turn.species.flutter;
}

Fixed foresight(const Animal& animal, const Species& species) {
    constexpr std::int64_t radius_max = std::int64_t{64} * Fixed::unit;
    const std::int64_t radius = wide_dot(animal.velocity, animal.velocity) / species.acceleration.raw;
    return Fixed::from_raw(std::min(radius, radius_max)) + species.nose * 2;
}

void steer(Animal& animal, const Species& species, Vec3 pull, Fixed speed) {
    const Vec3 steered = animal.velocity + at_most(pull, one) * species.acceleration;
    const Fixed next = std::min(approach(length(steered), speed, species.acceleration / 2), species.flee_speed);
    animal.velocity = with_length(steered == Vec3{} ? direction_of(animal.heading) : steered, next);
}

void animate(Animal& animal, const Species& species, Fixed effort, Fixed pace) {
    const bool is_moving = !is_within(level(animal.velocity), species.speed / 16 + Fixed{1});
    const Fixed wanted = is_moving ? shortest(heading_of(animal.velocity) - animal.heading) : Fixed{};
    const Fixed turned = std::clamp(wanted, -turn_max, turn_max);
    animal.heading = fraction(animal.heading + turned);
    animal.turning = lerp(animal.turning, turned, percent(12));
    animal.effort = approach(animal.effort, saturated(effort), effort_rate);
    animal.phase = fraction(animal.phase + species.beat * pace);
    const bool lies_still = animal.activity == (species.way == Way::fly ? Activity::resting : Activity::stranded);
    animal.repose = approach(animal.repose, lies_still ? one : Fixed{}, settling_rate);
}

}  // namespace retick::animals
