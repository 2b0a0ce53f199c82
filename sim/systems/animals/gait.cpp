#include "sim/systems/animals/gait.hpp"

#include "sim/systems/animals/pose.hpp"

namespace retick::animals {
namespace {

/// The share of a walking stride for which a foot is down. A run has longer strides and the same time down.
constexpr Fixed walking_duty = percent(60);
/// Diagonal legs move together.
constexpr std::array<Fixed, leg_count> leg_phases{Fixed{}, half, half, Fixed{}};
/// In strides a tick.
constexpr Fixed shuffle_rate = Fixed::ratio(1, 40);
constexpr Fixed rate_max = Fixed::ratio(1, 8);

// The heights of hips and of a swinging foot, as shares of the leg's length.
constexpr Fixed standing_height = percent(95);
constexpr Fixed moving_height = percent(87);
constexpr Fixed sitting_height = percent(35);
constexpr Fixed swing_height = percent(22);

/// Where a foot is to land.
struct Foothold {
    Vec3 place;
    bool is_firm = false;
};

Foothold foothold_at(Vec3 place, const Animal& animal, const Turn& turn) {
    const Int3 cell = animal.position.cell();
    const std::optional<Int3> floor = turn.habitat.step(turn.species, cell, place.x.floor(), place.y.floor());
    place.z = floor ? turn.habitat.ground().top_height(place, floor->z - 1) : animal.position.z;
    return {place, floor.has_value()};
}

bool is_on_ground(Vec3 foot, const Habitat& habitat) {
    const Int3 under = (foot - Vec3{{}, {}, Fixed{1}}).cell();
    return habitat.blocks(under) && !habitat.blocks(under + Int3{0, 0, 1});
}

/// Pulls a spring towards an angle, after the body has jolted it by another.
void relax(Spring& spring, Fixed towards, Fixed jolt, Fixed frequency) {
    constexpr Fixed angle_max = Fixed::ratio(1, 7);
    constexpr Fixed damping = percent(90);
    spring.angle -= jolt;
    spring.rate += ((towards - spring.angle) * frequency - spring.rate * damping) * frequency;
    spring.angle = std::clamp(spring.angle + spring.rate, -angle_max, angle_max);
}

/// The head and tail are left behind by a turn or a rise, and catch up.
void trail(const Animal& animal, Gait& gait, Fixed turned, Fixed risen, const Turn& turn) {
    constexpr Fixed glance_max = Fixed::ratio(1, 9);
    constexpr Fixed wag = Fixed::ratio(1, 40);
    constexpr Fixed droop = Fixed::ratio(1, 22);
    const Species& species = turn.species;
    // In turns, for a lever as long as the body reaches forward.
    const Fixed jolt = std::clamp(risen, -species.nose, species.nose) / species.nose / 4;
    const bool looks_round = turn.whim.chance(half);
    const Fixed glance = looks_round ? turn.whim.with(0).between(-glance_max, glance_max) * animal.repose : Fixed{};
    relax(gait.head_yaw, glance, turned, species.spring);
    relax(gait.head_pitch, {}, jolt, species.spring);
    relax(gait.tail_yaw, sin(animal.phase) * wag * animal.effort + glance / 2, turned, species.spring / 2);
    const bool streams = animal.activity == Activity::fleeing;
    relax(gait.tail_pitch, streams ? Fixed{} : droop * (one - animal.repose), -jolt, species.spring / 2);
}

/// Each end of the body follows the lower of its two feet, so that both can reach.
void carry_body(const Animal& animal, Gait& gait, const std::array<Foothold, leg_count>& holds,
                const Species& species) {
    for (int end = 0; end < 2; ++end) {
        const auto ground = [&](int leg) {
            return gait.feet[leg].is_planted != 0 ? gait.feet[leg].position.z : holds[leg].place.z;
        };
        Fixed height = lerp(standing_height, moving_height, animal.effort);
        if (end == 1) height = lerp(height, sitting_height, animal.repose);
        const Leg& leg = species.legs[2 * end];
        const Fixed wanted = std::min(ground(2 * end), ground(2 * end + 1)) + leg.reach() * height - leg.hip.z;
        gait.hips[end] = lerp(gait.hips[end], wanted, percent(22));
    }
    gait.bob = cos(animal.phase * 2 - walking_duty) * species.bob * animal.effort;
}

/// Carries a foot along an arc from where it was lifted to its foothold.
void swing(Foot& foot, const Leg& leg, const Foothold& hold, Fixed phase) {
    const Fixed progress = share_of(phase - foot.lifted_at, one - foot.lifted_at);
    const Fixed eased = progress * progress * (Fixed::whole(3) - progress * 2);
    foot.position = foot.lifted_from + (hold.place - foot.lifted_from) * eased +
                    up * (leg.reach() * swing_height * sin(progress / 2));
}

void lift(Foot& foot, Fixed phase) {
    foot = {.position = foot.position, .lifted_from = foot.position, .lifted_at = phase, .is_planted = 0};
}

}  // namespace

Gait standing(const Animal& animal, const Species& species) {
    const space::Pose ground = space::Pose{.origin = animal.position}.turned(animal.heading);
    Gait gait{};
    for (int index = 0; index < leg_count; ++index) {
        const Leg& leg = species.legs[index];
        gait.feet[index].position = ground.point(level(leg.hip));
        gait.feet[index].is_planted = 1;
        gait.hips[index / 2] = animal.position.z + leg.reach() * standing_height - leg.hip.z;
    }
    return gait;
}

void stride(Animal& animal, Gait& gait, Fixed turned, const Turn& turn) {
    const Species& species = turn.species;
    const Fixed speed = length(animal.velocity);
    animal.effort = approach(animal.effort, share_of(speed * 2, species.speed), percent(15));
    const Fixed stretch = one + share_of(speed - species.speed, species.flee_speed - species.speed);
    const Fixed duty = walking_duty / stretch;
    const Fixed lead = species.stride * walking_duty / 2 * share_of(speed, species.speed);

    const space::Pose ground = space::Pose{.origin = animal.position}.turned(animal.heading);
    std::array<Foothold, leg_count> holds;
    bool is_restless = false;
    for (int index = 0; index < leg_count; ++index) {
        const Leg& leg = species.legs[index];
        const Foot& foot = gait.feet[index];
        holds[index] = foothold_at(ground.point({leg.hip.x + lead, leg.hip.y, {}}), animal, turn);
        const bool is_astray = !is_within(level(foot.position - holds[index].place), leg.reach() / 4);
        is_restless |= holds[index].is_firm && (foot.is_planted == 0 || is_astray);
    }
    // One that has stopped, or turns on the spot, steps on until it stands square.
    const Fixed rate =
        std::clamp(share_of(speed, species.stride * stretch), is_restless ? shuffle_rate : Fixed{}, rate_max);
    animal.phase = fraction(animal.phase + rate);

    const auto body_height = [&] { return (gait.hips[0] + gait.hips[1]) / 2 + gait.bob; };
    const Fixed height_before = body_height();
    carry_body(animal, gait, holds, species);
    trail(animal, gait, turned, body_height() - height_before, turn);

    const space::Pose body = walker_frame(animal, gait, species);
    for (int index = 0; index < leg_count; ++index) {
        const Leg& leg = species.legs[index];
        Foot& foot = gait.feet[index];
        const Fixed phase = fraction(animal.phase + leg_phases[index]);
        const auto can_stand_on = [&](Vec3 place) {
            const Vec3 way = place - body.point(leg.hip);
            return is_within(way, leg.reach()) && !is_within(way, abs(leg.upper - leg.lower)) &&
                   is_on_ground(place, turn.habitat);
        };
        if (foot.is_planted != 0) {
            if ((phase >= duty && rate.raw > 0) || !can_stand_on(foot.position)) lift(foot, phase);
        } else if (phase < rate || (phase < duty && foot.lifted_at.raw == 0)) {
            // Its swing is over. It feels for the ground until it finds it.
            foot.position = holds[index].place;
            lift(foot, {});
            foot.is_planted = can_stand_on(foot.position) ? 1 : 0;
        } else {
            if (foot.lifted_at.raw == 0) lift(foot, phase);
            swing(foot, leg, holds[index], phase);
        }
    }
}

}  // namespace retick::animals
