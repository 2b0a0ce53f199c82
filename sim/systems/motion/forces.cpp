#include "sim/systems/motion/forces.hpp"

#include <algorithm>

namespace retick::motion {
namespace {

constexpr std::int64_t millinewtons = 1000;

Vec3 level(Vec3 vector) {
    return {vector.x, vector.y, {}};
}

Vec3 no_longer_than(Vec3 vector, Fixed limit) {
    return length(vector) > limit ? with_length(vector, limit) : vector;
}

/// Only the largest part; east before north before up on a tie.
Vec3 dominant_axis(Vec3 vector) {
    if (abs(vector.x) >= std::max(abs(vector.y), abs(vector.z))) return {vector.x, {}, {}};
    return abs(vector.y) >= abs(vector.z) ? Vec3{{}, vector.y, {}} : Vec3{{}, {}, vector.z};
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

Vec3 Forces::exert(Mover& mover) const {
    const Kind& kind = *mover.kind;
    const Vec3 drive = is_single_axis_ ? dominant_axis(mover.entity.drive) : mover.entity.drive;
    const std::int64_t force_mn = multiply_shift(kind.force_max_mn, length(drive).raw, Fixed::fraction_bits);
    if (force_mn == 0 || !pay(mover.entity, force_mn)) return {};
    if (level(drive) != Vec3{}) mover.entity.facing = normalised(level(drive));
    // More than this would be clamped anyway, and might not fit.
    constexpr std::int64_t gain_max = Fixed::whole(4 * speed_max).raw;
    const std::int64_t gain = multiply_divide(force_mn, Fixed::unit, kind.mass_g * ticks_per_second);
    return with_length(drive, Fixed::from_raw(std::min(gain, gain_max)));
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

Vec3 Forces::with_friction(Vec3 velocity, Vec3 floor_velocity, Fixed rest_speed) const {
    const Vec3 slip = level(velocity - floor_velocity);
    return velocity - (length(slip) < friction_ + rest_speed ? slip : no_longer_than(slip, friction_));
}

Vec3 Forces::diffusion(const View& view, RowId id) const {
    const Random random = view.random("motion.diffusion").with(id);
    const auto stray = [&](int axis) { return random.with(axis).between(-stray_, stray_); };
    return {stray(0), stray(1), stray(2)};
}

void Forces::accelerate(const View& view, const Surroundings& surroundings, Mover& mover) const {
    const Kind& kind = *mover.kind;
    Entity& entity = mover.entity;
    const Vec3 gain = exert(mover);
    const Fixed rest_speed = gain == Vec3{} ? kind.min_speed : Fixed{};
    Vec3 velocity = entity.velocity + gain;
    const Entity* support = view.read(entities).find(entity.support);
    if (entity.is_supported != 0 && kind.matter == Matter::solid) {
        velocity = with_friction(
            velocity, support != nullptr ? support->velocity : surroundings.floor_velocity(mover.bounds()), rest_speed);
    } else if (support != nullptr) {
        velocity += slide_off(mover, *support);
    } else if (const Vec3 pull = entity.is_supported != 0 ? flow(surroundings.ground(), mover) : Vec3{};
               pull != Vec3{}) {
        velocity += pull;
    } else if (length(level(velocity)) < rest_speed) {
        velocity -= level(velocity);
    }
    velocity.z += kind.matter == Matter::gas ? buoyancy_ : -gravity_;
    velocity = limited(kind, velocity);

    // The mean of the two velocities is exact under a steady force; the new one alone would stop a slide short.
    const Vec3 twice_mean = entity.velocity + velocity;
    const auto voxels = [&](Fixed twice) {
        return Fixed::from_raw(multiply_divide(twice.raw, Decimal::unit, voxel_nm_ * 2 * ticks_per_second));
    };
    mover.travel = {voxels(twice_mean.x), voxels(twice_mean.y), voxels(twice_mean.z)};
    if (kind.matter == Matter::gas) mover.travel += diffusion(view, mover.id);
    entity.velocity = velocity;
}

}  // namespace retick::motion
