#pragma once

// The rule of docs/water.md, for one face or span at a time and in 64 bits. It runs when vectors are off.
// kernel.cpp must equal it bit for bit, which also shows that nothing there overflows.

#include <bit>

#include "sim/systems/water/basin.hpp"

namespace retick::water {

/// The first guess at a reciprocal is this less half the number, both in 2^-14: the best line of that slope.
inline constexpr std::int32_t reciprocal_guess = 47743;

/// `value * factor / 2^bits`, rounded away from zero. The factor is not negative.
inline std::int64_t scaled_up(std::int64_t value, std::int64_t factor, int bits) {
    const std::int64_t size = (std::abs(value) * factor + (std::int64_t{1} << bits) - 1) >> bits;
    return value < 0 ? -size : size;
}

/// Divides by a number from 1 to 2^30, to about 1 part in 10,000. It takes two of Newton's steps, as vectors of
/// integers have no division.
class Shares {
public:
    explicit Shares(std::int64_t whole) : shift_(std::countl_zero(static_cast<std::uint32_t>(whole)) - 1) {
        const std::int64_t leading = whole << shift_ >> 15;
        reciprocal_ = reciprocal_guess - (leading >> 1);
        for (int step = 0; step < 2; ++step)
            reciprocal_ = reciprocal_ * ((1 << 15) - (leading * reciprocal_ >> 16)) >> 14;
    }

    /// The part is from 0 to the whole.
    std::int64_t of(std::int64_t part) const { return (part << shift_ >> 15) * reciprocal_ >> 15; }

private:
    int shift_;
    std::int64_t reciprocal_ = 0;
};

/// How deep a span's water stands in a face's opening.
inline std::int32_t depth_at(const Arrays& arrays, const Pace& pace, const Face& face, int span) {
    // A thing may have raised the span's bed above the sill.
    const std::int32_t depth = std::min(arrays.bottom[span] + arrays.held[span], face.lintel) - face.sill;
    return std::clamp(std::min(depth, arrays.held[span]), 0, pace.depth_limit);
}

/// What a face would pass in a substep, if its source had no other outflow.
inline std::int32_t wanted_flux(const Arrays& arrays, const Pace& pace, const Face& face) {
    const std::int32_t velocity = arrays.velocity[face.id];
    const std::int32_t depth = depth_at(arrays, pace, face, velocity > 0 ? face.near : face.far);
    if (depth < pace.film) return 0;
    const std::int64_t open = std::min(depth, face.throat);
    const std::int64_t flux = scaled_up(scaled_up(velocity, open, velocity_bits), pace.duration, duration_bits);
    return static_cast<std::int32_t>(std::clamp(flux, -open, open));
}

inline void note_speed(Speeds& speeds, const Arrays& arrays, const Face& face, std::int32_t deep) {
    const std::int32_t speed = std::abs(arrays.velocity[face.id]);
    speeds.any = std::max(speeds.any, speed);
    if (std::min(arrays.held[face.near], arrays.held[face.far]) > deep) speeds.deep = std::max(speeds.deep, speed);
}

/// What a column's open span is about to lose.
inline std::int32_t outflow_of(const Arrays& arrays, int column) {
    std::int32_t sum = arrays.extra[column];
    for (const int axis : {0, 1}) {
        const std::int32_t* flux = arrays.flux + axis * arrays.plane + column;
        sum += std::max(0, flux[0]) - std::min(0, flux[-arrays.step(axis)]);
    }
    return sum;
}

/// What smoothing adds to the head of a span that has just gained so much.
inline std::int32_t surge_of(const Pace& pace, std::int32_t gain) {
    return std::clamp(gain, -surge_max, surge_max) * pace.smoothing / (1 << smoothing_bits);
}

/// Whether a span's water stands well above a face's opening.
inline bool drowns(const Arrays& arrays, const Face& face, int span) {
    return arrays.bottom[span] + arrays.held[span] - voxel_units > face.lintel;
}

/// A face's velocity after the water that flowed in has mixed with its own, and damping has slowed it.
inline std::int64_t carried_velocity(const Arrays& arrays, const Pace& pace, const Face& face, std::int64_t mass) {
    const std::int64_t velocity = arrays.velocity[face.id];
    const auto flux = [&](int id) -> std::int64_t { return arrays.flux[id]; };
    const auto inflow = [](std::int64_t low, std::int64_t high) {
        return std::max<std::int64_t>(low, 0) + std::min<std::int64_t>(high, 0);
    };
    // The face's water is half of each span's, so these and the mass are all doubled.
    const std::int64_t own = flux(face.id) + face.flown;
    const std::int64_t along = inflow(flux(face.in_line[0]) + own, flux(face.in_line[1]) + own);
    // What a drowned jet drags along, from the whole depth beyond its opening, does not slow it in the opening.
    const bool near_counts = velocity >= 0 || !drowns(arrays, face, face.near);
    const bool far_counts = velocity <= 0 || !drowns(arrays, face, face.far);
    const auto crossing = [&](int side) {
        return (near_counts ? flux(face.across[side][0]) : 0) + (far_counts ? flux(face.across[side][1]) : 0);
    };
    const std::int64_t aside = inflow(crossing(0), crossing(1));
    const Shares shares(std::max<std::int64_t>({mass, std::abs(along) + std::abs(aside), 1}));
    // Water that comes round a corner, past a closed face, keeps its speed. Else a slanting wall would brake the flow.
    const auto entering = [&](int side, int end) -> std::int64_t {
        return std::max(0, (1 - 2 * side) * arrays.velocity[face.across[side][end]]);
    };
    const auto mixed = [&](std::int64_t amount, bool is_along) {
        const int upwind = amount > 0 ? 0 : 1;
        std::int64_t from = arrays.velocity[(is_along ? face.in_line : face.beside)[upwind]];
        if (from == 0) {
            const std::int64_t turning = is_along ? std::max(entering(0, upwind), entering(1, upwind))
                                                  : std::max(entering(upwind, 0), entering(upwind, 1));
            from = std::clamp(velocity, -turning, turning);
        }
        return (from - velocity) * shares.of(std::abs(amount)) / (1 << share_bits);
    };
    return velocity + mixed(along, true) + mixed(aside, false) -
           scaled_up(std::clamp<std::int64_t>(velocity, -pace.damped_speed, pace.damped_speed), pace.damping,
                     damping_bits);
}

/// The most speed that water of some depth can have from one span to another.
inline std::int64_t speed_limit_of(const Arrays& arrays, const Pace& pace, const Face& face, bool is_forwards,
                                   std::int32_t depth) {
    const std::int32_t step = (arrays.bottom[face.near] - arrays.bottom[face.far]) * (is_forwards ? 1 : -1);
    if (step < voxel_units || step > step_max || face.lintel != wall) return pace.speed_limit;
    const std::int64_t more = std::int64_t{std::min(depth, sheet_depth_max)} * pace.sheet_speed >> sheet_depth_bits;
    return std::min<std::int64_t>(pace.sheet_speed + more, pace.speed_limit);
}

/// A face's next velocity, under a difference of head.
[[gnu::flatten]] inline std::int32_t next_velocity(const Arrays& arrays, const Pace& pace, const Face& face,
                                                   std::int32_t push) {
    const std::int32_t near = depth_at(arrays, pace, face, face.near);
    const std::int32_t far = depth_at(arrays, pace, face, face.far);
    if (std::max(near, far) < pace.film) return 0;
    // A throat's jet fills it on both sides.
    std::int64_t mass = std::min<std::int64_t>(near + far, 2 * std::int64_t{face.throat});
    // A face that a front has just reached has no momentum of its own to weigh against the front's.
    if (arrays.velocity[face.id] == 0 && std::min(near, far) < pace.film) mass = 0;
    // The fluxes that it is weighed against are those of one substep.
    mass = mass * pace.per_stride >> share_bits;
    const std::int64_t carried =
        carried_velocity(arrays, pace, face, std::min<std::int64_t>(mass * face.inertia / inertia_unit, wall));

    const std::int64_t gravity = face.inertia == inertia_unit
                                     ? pace.gravity
                                     : divide_up<std::int64_t>(std::int64_t{pace.gravity} * inertia_unit, face.inertia);
    push = std::clamp(push, -pace.push_limit, pace.push_limit);
    const std::int64_t forwards = carried + scaled_up(push - friction_head, gravity, gravity_bits);
    const std::int64_t backwards = carried + scaled_up(push + friction_head, gravity, gravity_bits);
    if (forwards > 0 && near >= pace.film)
        return static_cast<std::int32_t>(std::min(forwards, speed_limit_of(arrays, pace, face, true, near)));
    if (backwards < 0 && far >= pace.film)
        return static_cast<std::int32_t>(std::max(backwards, -speed_limit_of(arrays, pace, face, false, far)));
    return 0;
}

/// Whether a span's water, if any, lies so far below a face that what comes through flies.
inline bool lies_below(const Arrays& arrays, const Face& face, int span) {
    return arrays.bottom[span] + arrays.held[span] + step_max < face.sill;
}

/// The next velocity of a listed face. Water that flies off does not feel how far it will fall.
inline std::int32_t next_listed_velocity(const Arrays& arrays, const Pace& pace, const Face& face) {
    const auto head = [&](int span) { return lies_below(arrays, face, span) ? face.sill : arrays.head[span]; };
    return next_velocity(arrays, pace, face, head(face.near) - head(face.far));
}

}  // namespace retick::water
