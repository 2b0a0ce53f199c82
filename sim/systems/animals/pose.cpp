#include "sim/systems/animals/pose.hpp"

namespace retick::animals {
namespace {

constexpr Fixed quarter = Fixed::ratio(1, 4);

/// The frame of a bone that is modelled hanging straight down.
space::Pose bone_frame(Vec3 top, Vec3 bottom, const space::Pose& body) {
    const Vec3 z = normalised(top - bottom);
    const Vec3 x = cross(body.y, z);
    if (is_within(x, percent(1))) return body.at(top);
    return {top, normalised(x), cross(z, normalised(x)), z};
}

/// Of a flier or a swimmer, which pitches with its climb. A flier banks, and a stranded swimmer lies on its side.
space::Pose floating_frame(const Animal& animal, const Species& species) {
    constexpr int bank_per_turning = -14;
    constexpr Fixed bank_max = Fixed::ratio(1, 10);
    const Fixed pitch = atan2(animal.velocity.z.raw, (length(level(animal.velocity)) + species.speed / 2).raw);
    const Fixed roll = species.way == Way::fly ? std::clamp(animal.turning * bank_per_turning, -bank_max, bank_max)
                                               : animal.repose * quarter;
    const space::Pose frame = space::Pose{.origin = animal.position}.turned(animal.heading, pitch, roll);
    return frame.at(frame.point(species.parts[0].joint * species.scale));
}

space::Pose moved(const space::Pose& frame, const Part& part, const Animal& animal, const Gait* gait,
                  const space::Pose& body) {
    constexpr Fixed glance = Fixed::ratio(1, 9);
    constexpr int bend_per_turning = -4;
    const Fixed beat = part.swing * animal.effort * sin(animal.phase - part.lag);
    // A walker holds its head and tail level, however its body is pitched.
    const auto sprung = [&](const Spring& yaw, const Spring& pitch) {
        const space::Pose base =
            part.parent == 0 ? space::Pose{.origin = frame.origin}.turned(heading_of(body.x)) : frame;
        return base.turned(yaw.angle, pitch.angle);
    };
    switch (part.role) {
        case Role::wing: return frame.turned({}, {}, part.side < 0 ? -beat : beat);
        case Role::spine: return frame.turned(beat + animal.turning * bend_per_turning);
        case Role::head:
            return gait != nullptr ? sprung(gait->head_yaw, gait->head_pitch)
                                   : frame.turned(sin(animal.phase) * glance * animal.repose);
        case Role::tail: return gait != nullptr ? sprung(gait->tail_yaw, gait->tail_pitch) : frame.turned({}, beat);
        default: return frame;
    }
}

}  // namespace

Limb solve_limb(Vec3 hip, Vec3 target, Fixed upper, Fixed lower, Vec3 hinge) {
    const Vec3 way = target == hip ? -up : normalised(target - hip);
    const Fixed asked = length(target - hip);
    const Fixed span = std::clamp(asked, abs(upper - lower) + Fixed{1}, upper + lower);
    // The law of cosines gives how far along the line from hip to foot the knee lies, and Pythagoras how far off it.
    const auto squared = [](Fixed side) { return std::int64_t{side.raw} * side.raw; };
    const Fixed along =
        Fixed::from_raw(divide_rounded(squared(upper) - squared(lower) + squared(span), 2 * std::int64_t{span.raw}));
    const Fixed off = Fixed::from_raw(integer_sqrt(std::max<std::int64_t>(0, squared(upper) - squared(along))));
    return {hip + way * along + with_length(cross(way, hinge), off), span == asked ? target : hip + way * span};
}

space::Pose walker_frame(const Animal& animal, const Gait& gait, const Species& species) {
    const Fixed front = species.legs.front().hip.x;
    const Fixed wheelbase = front - species.legs.back().hip.x;
    const Fixed slope_max = wheelbase * percent(80);
    const Fixed rise = std::clamp(gait.hips[0] - gait.hips[1], -slope_max, slope_max) / wheelbase;
    const Fixed run = sqrt(one - rise * rise);
    const Vec3 ahead = direction_of(animal.heading);
    return {.origin = {animal.position.x, animal.position.y, gait.hips[0] - front * rise + gait.bob},
            .x = ahead * run + up * rise,
            .y = left_of(ahead),
            .z = up * run - ahead * rise};
}

std::vector<space::Pose> pose(const Animal& animal, const Gait* gait, const Species& species) {
    const space::Pose body = gait != nullptr ? walker_frame(animal, *gait, species) : floating_frame(animal, species);
    std::vector<space::Pose> frames(species.parts.size(), body);
    const auto bend_leg = [&](int index) {
        const Leg& leg = species.legs[index];
        const Vec3 hip = body.point(leg.hip);
        // The joint that shows is a wrist in front, which bends forward, and a hock behind, which bends back.
        const Vec3 hinge = index < 2 ? body.y : -body.y;
        const Limb limb = solve_limb(hip, gait->feet[index].position, leg.upper, leg.lower, hinge);
        frames[leg.thigh] = bone_frame(hip, limb.knee, body);
        frames[leg.shin] = bone_frame(limb.knee, limb.foot, body);
    };
    for (int index = 0; gait != nullptr && index < leg_count; ++index) bend_leg(index);
    for (std::size_t index = 1; index < frames.size(); ++index) {
        const Part& part = species.parts[index];
        if (gait != nullptr && (part.role == Role::thigh || part.role == Role::shin)) continue;
        const space::Pose& parent = frames[part.parent];
        const Vec3 fold = part.fold * animal.repose;
        const space::Pose hung =
            parent.at(parent.point((part.joint - species.parts[part.parent].joint) * species.scale));
        frames[index] = moved(hung, part, animal, gait, body).turned(fold.x, fold.y, fold.z);
    }
    return frames;
}

}  // namespace retick::animals
