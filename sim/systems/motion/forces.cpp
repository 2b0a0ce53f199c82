#include "sim/systems/motion/forces.hpp"

#include <algorithm>

namespace retick::motion {
namespace {

constexpr std::int64_t millinewtons = 1000;

/// In m/s. A slower floor carries nothing along, so that a raft and its rider can both come to rest.
constexpr Fixed carrying_speed = Fixed::ratio(1, 50);
/// In m/s: a slower bob is over.
constexpr Fixed bobbing_speed = Fixed::ratio(1, 500);
/// The share of its greatest force with which an entity swims up or down.
constexpr Fixed stroke_share = Fixed::ratio(1, 5);
/// In voxels: how much further than expected a floor may sink before what rides on it is left behind.
constexpr Fixed riding_slack = Fixed::ratio(1, 4);

Vec3 no_longer_than(Vec3 vector, Fixed limit) {
    return length(vector) > limit ? with_length(vector, limit) : vector;
}

/// Only the largest part; east before north before up on a tie.
Vec3 dominant_axis(Vec3 vector) {
    if (abs(vector.x) >= std::max(abs(vector.y), abs(vector.z))) return {vector.x, {}, {}};
    return abs(vector.y) >= abs(vector.z) ? Vec3{{}, vector.y, {}} : Vec3{{}, {}, vector.z};
}

/// The velocity that a force gives a kind in a tick, in m/s.
Fixed gain_from(const Kind& kind, std::int64_t force_mn) {
    // More than this would be clamped anyway, and might not fit.
    constexpr std::int64_t gain_max = Fixed::whole(4 * speed_max).raw;
    return Fixed::from_raw(std::min(multiply_divide(force_mn, Fixed::unit, kind.mass_g * ticks_per_second), gain_max));
}

/// The velocity of what an entity stands on or else floats in.
Vec3 carrier_of(const Surroundings& surroundings, const Mover& mover, const Entity* support, const Wash& wash) {
    if (mover.entity.is_supported == 0) return wash.current * std::min(wash.lift, Fixed::whole(1));
    if (support != nullptr) return support->velocity;
    const space::Occupant* footing = surroundings.find(mover.entity.footing);
    const Vec3 velocity = footing != nullptr ? surroundings.velocity_of(*footing, mover.entity.position) : Vec3{};
    return length(velocity) < carrying_speed ? Vec3{} : velocity;
}

/// Gives a thing the opposite of the momentum that an entity gained by its feet. A lighter one would shoot away from
/// under them, and is taken to be held by the entity's weight.
void push_off(Tick& tick, const Surroundings& surroundings, const Mover& mover, Vec3 gained, const Wash& wash) {
    const space::Occupant* footing = surroundings.find(mover.entity.footing);
    if (footing == nullptr || gained == Vec3{} || footing->mass_g <= mover.kind->mass_g) return;
    tick.send(
        space::Impulse{footing->id, mover.entity.position, momentum_of(level(wash.gain) - gained, mover.kind->mass_g)});
}

}  // namespace

Forces::Forces(Setup& setup) : voxel_nm_(setup.world().voxel.scaled(Decimal::unit)) {
    const auto number = [&](const Parameter& parameter, const char* fallback) {
        return setup.setting(parameter.otherwise(fallback)).number();
    };
    const auto each_tick = [](Decimal acceleration) { return (acceleration / ticks_per_second).fixed(); };
    const World& world = setup.world();
    gravity_ = each_tick(world.gravity);
    friction_ = each_tick(world.gravity *
                          number(Parameter::number("friction", 0, 10, "", "between a solid and its support"), "1"));
    buoyancy_ = each_tick(number(Parameter::number("buoyancy", 0, 50, "m/s²", "how hard a gas is lifted"), "0.5"));
    fall_speed_ =
        number(Parameter::number("fall_speed", 0, speed_max, "m/s", "the fastest fall or rise"), "55").fixed();
    energy_per_newton_ =
        number(Parameter::number("metabolism", 0, 1, "J", "what a newton costs for a tick"), "0.000002")
            .scaled(energy_units);
    is_single_axis_ =
        !setup.setting(Parameter::flag("diagonal", "false keeps only the largest part of a force").otherwise(true))
             .flag();

    // Even steps within ±s have a variance of s²/3, which must be 2 D dt.
    const Decimal diffusivity = number(Parameter::number("diffusion", 0, 1, "m²/s", "how fast gases stray"), "0.002");
    constexpr std::int64_t micrometres = 1'000'000;
    const auto square_um =
        static_cast<std::uint64_t>(diffusivity.scaled(6 * micrometres * micrometres, ticks_per_second));
    stray_ = world.voxels(Decimal::ratio(integer_sqrt(square_um), micrometres));
}

bool Forces::pay(Entity& entity, std::int64_t force_mn) const {
    const Int128 cost = divide_rounded<Int128>(Int128{force_mn} * energy_per_newton_, millinewtons);
    if (cost > entity.energy) return false;
    entity.energy -= static_cast<std::int64_t>(cost);
    return true;
}

Vec3 Forces::limited(const Kind& kind, Vec3 velocity) const {
    if (kind.matter == Matter::gas) return no_longer_than(velocity, kind.max_speed);
    return no_longer_than(level(velocity), kind.max_speed) +
           Vec3{{}, {}, std::clamp(velocity.z, -fall_speed_, fall_speed_)};
}

Vec3 Forces::limited_throw(const Kind& kind, Vec3 velocity) const {
    if (kind.matter == Matter::gas) return limited(kind, velocity);
    return no_longer_than(level(velocity), Fixed::whole(speed_max)) +
           Vec3::along(2, std::clamp(velocity.z, -fall_speed_, fall_speed_));
}

Fixed Forces::jump_height(const Kind& kind) const {
    if (gravity_.raw == 0) return kind.size.z;
    const std::int64_t metres =
        multiply_divide(kind.jump_speed.raw, kind.jump_speed.raw, std::int64_t{gravity_.raw} * 2 * ticks_per_second);
    return Fixed::from_raw(std::min<std::int64_t>(multiply_divide(metres, Decimal::unit, voxel_nm_), kind.size.z.raw));
}

Vec3 Forces::exert(Mover& mover) const {
    const Kind& kind = *mover.kind;
    const Vec3 drive = is_single_axis_ ? dominant_axis(mover.entity.drive) : mover.entity.drive;
    const std::int64_t force_mn = multiply_shift(kind.force_max_mn, length(drive).raw, Fixed::fraction_bits);
    if (force_mn == 0 || !pay(mover.entity, force_mn)) return {};
    if (level(drive) != Vec3{}) mover.entity.facing = normalised(level(drive));
    return with_length(drive, gain_from(kind, force_mn));
}

Fixed Forces::swim(Mover& mover) const {
    const Kind& kind = *mover.kind;
    Entity& entity = mover.entity;
    const Fixed effort = abs(entity.stroke) * entity.immersion * stroke_share;
    const int sign = entity.stroke.raw < 0 ? -1 : 1;
    if (effort.raw == 0 || entity.velocity.z * sign >= kind.swim_speed) return {};
    const std::int64_t force_mn = multiply_shift(kind.force_max_mn, effort.raw, Fixed::fraction_bits);
    return pay(entity, force_mn) ? gain_from(kind, force_mn) * sign : Fixed{};
}

Vec3 Forces::slide_off(const Mover& mover, const Entity& support) const {
    const Vec3 outwards = level(mover.entity.position - support.position);
    return with_length(outwards == Vec3{} ? mover.entity.facing : outwards, gravity_);
}

Vec3 Forces::flow(const Ground& ground, const Mover& mover) const {
    const Aabb bounds = mover.bounds();
    const Fixed feet = bounds.low.z;
    // How steeply the ground falls away one body's width to a side, from 0 to 1.
    const auto slope = [&](Vec3 shift) {
        const Fixed width = length(shift);
        const Aabb beside = bounds.moved(shift);
        if (!ground.is_within_walls(beside)) return Fixed{};
        const Fixed floor = ground.highest_top(beside.between(feet - width, bounds.high.z)).value_or(feet - width);
        return std::clamp(feet - floor, Fixed{}, width) / width;
    };
    const Vec3 east{mover.kind->size.x, {}, {}};
    const Vec3 north{{}, mover.kind->size.y, {}};
    const Vec3 downhill{slope(east) - slope(-east), slope(north) - slope(-north), {}};
    // On a slope of tan θ with no friction, the level part of the acceleration is g tan θ / (1 + tan² θ).
    return downhill * (gravity_ / (Fixed::whole(1) + dot(downhill, downhill)));
}

Vec3 Forces::diffusion(const View& view, RowId id) const {
    const Random random = view.random("motion.diffusion").with(id);
    const auto stray = [&](int axis) { return random.with(axis).between(-stray_, stray_); };
    return {stray(0), stray(1), stray(2)};
}

Vec3 Forces::on_the_level(const View& view, const Ground& ground, const Mover& mover, Vec3 velocity, Vec3 carrier,
                          Fixed rest_speed) const {
    const Entity& entity = mover.entity;
    if (entity.is_supported != 0 && mover.is_solid()) {
        const Fixed friction = friction_ * std::max(Fixed::whole(1) - mover.lift, Fixed{});
        const Vec3 slip = level(velocity - carrier);
        return velocity - (length(slip) < friction + rest_speed ? slip : no_longer_than(slip, friction));
    }
    if (const Entity* support = view.read(entities).find(entity.support)) return velocity + slide_off(mover, *support);
    if (const Vec3 pull = entity.is_supported != 0 ? flow(ground, mover) : Vec3{}; pull != Vec3{})
        return velocity + pull;
    return length(level(velocity)) < rest_speed ? velocity - level(velocity) : velocity;
}

Vec3 Forces::level_velocity(const View& view, const Ground& ground, Mover& mover, const Wash& wash,
                            Vec3 carrier) const {
    const Kind& kind = *mover.kind;
    const Vec3 gain = exert(mover);
    const Vec3 unaided = mover.entity.velocity + level(wash.gain);
    const bool is_washed = length(level(wash.gain)) * ticks_per_second > kind.min_speed;
    const Fixed rest_speed = gain == Vec3{} && !is_washed ? kind.min_speed : Fixed{};
    const Vec3 velocity = on_the_level(view, ground, mover, unaided + gain, carrier, rest_speed);
    const Vec3 own = level(velocity - carrier);
    const Fixed limit = kind.force_max_mn > 0 ? lerp(kind.max_speed, kind.swim_speed, wash.immersion) : kind.max_speed;
    if (length(own) <= limit) return velocity;
    // What was thrown or swept faster than that keeps the speed that it would have with no force of its own.
    const Fixed coasting = length(level(on_the_level(view, ground, mover, unaided, carrier, {}) - carrier));
    const Fixed kept = std::min(coasting, length(level(unaided - carrier)));
    return velocity - own + no_longer_than(own, std::max(limit, kept));
}

Fixed Forces::upright_velocity(Mover& mover, const Wash& wash, Fixed velocity) const {
    const Entity& entity = mover.entity;
    // What floats lifts its load as well as itself.
    const std::int64_t mass_g = mover.kind->mass_g;
    const Fixed borne = Fixed::from_raw(multiply_divide(wash.gain.z.raw, mass_g, mass_g + entity.load_g));
    const Fixed gain = borne + swim(mover) - gravity_;
    const bool lies_still = is_afloat(entity) && abs(velocity) < bobbing_speed && abs(gain) < gravity_ / 512;
    return lies_still ? Fixed{} : velocity + gain;
}

Vec3 Forces::travel_between(Vec3 before, Vec3 after) const {
    // The mean of the two velocities is exact under a steady force; the new one alone would stop a slide short.
    const auto voxels = [&](Fixed twice) {
        return Fixed::from_raw(multiply_divide(twice.raw, Decimal::unit, voxel_nm_ * 2 * ticks_per_second));
    };
    return {voxels(before.x + after.x), voxels(before.y + after.y), voxels(before.z + after.z)};
}

void Forces::accelerate_gas(const View& view, const Surroundings& surroundings, Mover& mover) const {
    const Vec3 gain = exert(mover);
    Vec3 velocity = mover.entity.velocity + gain;
    if (gain == Vec3{} && length(level(velocity)) < mover.kind->min_speed) velocity -= level(velocity);
    velocity = limited(*mover.kind, velocity + Vec3::along(2, buoyancy_));
    mover.travel = travel_between(mover.entity.velocity, velocity) + diffusion(view, mover.id) +
                   surroundings.wind_at(mover.bounds().middle());
    mover.entity.velocity = velocity;
}

void Forces::accelerate(Tick& tick, const Surroundings& surroundings, Mover& mover) const {
    if (mover.kind->matter == Matter::gas) {
        accelerate_gas(tick, surroundings, mover);
        return;
    }
    Entity& entity = mover.entity;
    const Wash wash = surroundings.wash_on(mover);
    entity.immersion = wash.immersion;
    mover.lift = wash.lift;
    const Entity* support = tick.read(entities).find(entity.support);
    const Vec3 carrier = carrier_of(surroundings, mover, support, wash);
    Vec3 velocity = level_velocity(tick, surroundings.ground(), mover, wash, carrier);
    velocity.z = upright_velocity(mover, wash, velocity.z);
    velocity = limited_throw(*mover.kind, velocity);
    mover.travel = travel_between(entity.velocity, velocity);

    const bool is_on_moving_floor =
        entity.footing != space::OccupantId{} || (support != nullptr && is_moving_floor(*support));
    mover.rides = entity.is_supported != 0 && is_on_moving_floor && velocity.z <= carrier.z + carrying_speed &&
                  velocity.z < entity.velocity.z;
    if (mover.rides) {
        velocity.z = carrier.z;
        mover.travel.z = std::min(travel_between(carrier, carrier).z, Fixed{}) - riding_slack;
        if (mover.is_solid()) push_off(tick, surroundings, mover, level(velocity - entity.velocity), wash);
    }
    entity.velocity = velocity;
}

}  // namespace retick::motion
