#include "sim/systems/fire/effects.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "sim/space/boil.hpp"
#include "sim/space/requests.hpp"
#include "sim/systems/fire/plume.hpp"

namespace retick::fire {
namespace {

/// The flames that make their cell's steam thick as they go out.
constexpr int flames_for_thick_steam = 12;
constexpr std::int64_t boiled_max = 1 << 20;

void raise_steam(Tick& tick, const Rules& rules, std::span<const Effects::Amount> quenched) {
    const PlumeWriter cloud(tick, steam);
    space::Boil boil;
    for (const auto& [voxel, strength] : quenched) {
        cloud.add(voxel, std::int64_t{strength} * thick_smoke / (full_flame * flames_for_thick_steam));
        const std::int64_t amount =
            std::min(divide_rounded<std::int64_t>(rules.boiled * strength, full_flame), boiled_max);
        if (amount > 0) boil.spots.push_back({voxel, static_cast<std::int32_t>(amount)});
    }
    if (!boil.spots.empty()) tick.send(std::move(boil));
}

void detonate(Tick& tick, std::span<const Effects::Charge> charges) {
    struct Sum {
        Vec3 offsets;
        int count = 0;
        Decimal power;
    };
    std::map<Int3, Sum> cubes;
    for (const auto& [at, power] : charges) {
        const Int3 corner = (at / leaf_side).cell() * leaf_side;
        Sum& sum = cubes[corner];
        // A running mean, as a sum over many small cells would overflow.
        sum.offsets += (at - Vec3::corner_of(corner) - sum.offsets) / ++sum.count;
        sum.power = std::min(sum.power + power, Decimal(1'000'000));
    }
    const Decimal side = tick.world().voxel;
    const Decimal kilograms = side * 1000 * side * side;
    for (const auto& [corner, sum] : cubes) {
        // It reaches as far as it would give a voxel of water 1 m/s.
        const Fixed radius = sqrt(std::clamp(sum.power / kilograms, Decimal(2 * 2), Decimal(48 * 48)).fixed());
        tick.send(space::Blast{Vec3::corner_of(corner) + sum.offsets, radius, sum.power});
    }
}

}  // namespace

void Effects::join(const Effects& more) {
    smoke.insert(smoke.end(), more.smoke.begin(), more.smoke.end());
    quenched.insert(quenched.end(), more.quenched.begin(), more.quenched.end());
    charges.insert(charges.end(), more.charges.begin(), more.charges.end());
    ash.insert(ash.end(), more.ash.begin(), more.ash.end());
}

void Effects::apply(Tick& tick, const Rules& rules) const {
    if (!smoke.empty()) {
        const PlumeWriter cloud(tick, fire::smoke);
        for (const auto& [voxel, amount] : smoke) cloud.add(voxel, amount);
    }
    if (!quenched.empty()) raise_steam(tick, rules, quenched);
    if (!ash.empty()) tick.send(space::Ash{ash});
    if (!charges.empty()) detonate(tick, charges);
}

}  // namespace retick::fire
