#include "render/presenters/water_falls.hpp"

#include <map>

#include "render/scene/motion_scale.hpp"
#include "sim/systems/water/fields.hpp"

namespace retick::render {
namespace {

/// Other presenters need some of the particles too.
constexpr std::size_t streak_sprays_max = 600;
constexpr std::size_t splash_sprays_max = 100;
constexpr int particles_per_spray = 16;

/// Drops that are drawn as one.
struct Clump {
    std::int64_t amount = 0;
    /// Sums over its drops, weighted by amount.
    std::array<std::int64_t, 3> moments{};
    std::array<std::int64_t, 3> momenta{};

    void add(Vec3 position, Vec3 velocity, std::int64_t more) {
        amount += more;
        const auto weigh = [&](std::array<std::int64_t, 3>& sums, Vec3 part) {
            sums = {sums[0] + more * part.x.raw, sums[1] + more * part.y.raw, sums[2] + more * part.z.raw};
        };
        weigh(moments, position);
        weigh(momenta, velocity);
    }
    Vec3 mean_of(const std::array<std::int64_t, 3>& sums) const {
        return {Fixed::from_raw(sums[0] / amount), Fixed::from_raw(sums[1] / amount),
                Fixed::from_raw(sums[2] / amount)};
    }
    Vec3 position() const { return mean_of(moments); }
    Vec3 velocity() const { return mean_of(momenta); }
    /// Even a trickle shows, and a voxel of water has all of a spray's particles.
    int particles() const {
        return static_cast<int>(integer_sqrt(std::min<std::int64_t>(amount, water::voxel_units))) *
               particles_per_spray / 256;
    }
};
using Clumps = std::map<Int3, Clump>;

template <class Visit>
void for_each_falling(const View& view, const Visit& visit) {
    const auto flying = view.read(water::drops);
    for (const std::uint32_t tile : flying.ids()) {
        for (const water::Drop& drop : flying.get(tile)) visit(drop);
    }
}

/// By voxel. A drop is smeared over its height and the way that it came in a tick, so that a stream has no gaps.
Clumps falling_by_voxel(const View& view) {
    Clumps voxels;
    for_each_falling(view, [&](const water::Drop& drop) {
        const Vec3 trail = Vec3{.z = {drop.amount}} - (drop.amount < 2 * water::voxel_units ? drop.velocity : Vec3{});
        const int parts = std::max(1, (std::max({abs(trail.x), abs(trail.y), abs(trail.z)}) - Fixed{1}).floor() + 1);
        for (int part = 0; part < parts && drop.amount >= parts; ++part) {
            const Vec3 at = drop.position + trail / (2 * parts) * (2 * part + 1);
            voxels[{at.x.floor(), at.y.floor(), at.z.floor()}].add(at, drop.velocity, drop.amount / parts);
        }
    });
    return voxels;
}

/// Joins clumps into ever larger cubes until few enough are left. Returns the side of a cube.
int coarsen(Clumps& clumps, std::size_t most) {
    int side = 1;
    for (; clumps.size() > most; side *= 2) {
        Clumps larger;
        for (const auto& [at, clump] : clumps)
            larger[{at.x / 2, at.y / 2, at.z / 2}].add(clump.position(), clump.velocity(), clump.amount);
        clumps = std::move(larger);
    }
    return side;
}

void add_streaks(const View& view, Scene& scene) {
    Clumps clumps = falling_by_voxel(view);
    const int side = coarsen(clumps, streak_sprays_max);
    for (const auto& [at, clump] : clumps) {
        scene.sprays.push_back({.position = clump.position(),
                                .spread = Fixed::ratio(2 * side + 2, 3),
                                .velocity = clump.velocity(),
                                .size = Fixed::ratio(2 + side, 24),
                                .colour = Rgb::thousandths(720, 860, 960),
                                .count = clump.particles(),
                                .seed = static_cast<std::uint32_t>(view.random("water.streak").at(at).bits())});
    }
}

void add_splashes(const View& view, Scene& scene) {
    const water::Pools pools(view);
    Clumps clumps;
    for_each_falling(view, [&](const water::Drop& drop) {
        Int3 at = drop.column() + Int3{0, 0, drop.position.z.floor()};
        const Fixed surface{pools.at(at.x, at.y, pools.layer_of(at)).surface};
        at.z = surface.floor();
        if (drop.amount > 0 && drop.position.z + drop.velocity.z * 2 < surface)
            clumps[at].add({drop.position.x, drop.position.y, surface}, drop.velocity, drop.amount);
    });
    const int side = coarsen(clumps, splash_sprays_max);
    const Fixed gravity = MotionScale(view.world()).speed(view.world().gravity.fixed()) / ticks_per_second;
    for (const auto& [at, clump] : clumps) {
        const Fixed rebound = abs(clump.velocity().z) / 4;
        const Spray splash{.position = clump.position(),
                           .spread = Fixed::whole(side),
                           .velocity = {.z = rebound},
                           .scatter = rebound * 2 / 3,
                           .gravity = gravity,
                           .size = Fixed::ratio(1, 8),
                           .colour = Rgb::grey(Fixed::whole(1)),
                           .repeats = true,
                           .count = clump.particles(),
                           .life_ticks = std::clamp(2 * rebound.raw / std::max(gravity.raw, 1), 4, 60),
                           .age_ticks = view.number(),
                           .seed = static_cast<std::uint32_t>(view.lasting_random("water.splash").at(at).bits())};
        Spray foam = splash;
        foam.spread = Fixed::ratio(side, 2);
        foam.velocity = {};
        foam.scatter = Fixed::ratio(1, 12);
        foam.gravity = Fixed::ratio(1, 400);
        foam.size = Fixed::ratio(1, 4);
        foam.life_ticks = 40;
        scene.sprays.insert(scene.sprays.end(), {splash, foam});
    }
}

}  // namespace

std::set<Int3> jet_voxels(const View& view) {
    std::set<Int3> voxels;
    for (const auto& [at, clump] : falling_by_voxel(view)) {
        if (2 * clump.amount >= water::voxel_units && view.world().bounds().contains(at))
            voxels.insert(voxels.end(), at);
    }
    return voxels;
}

void add_falling_spray(const View& view, Scene& scene) {
    add_streaks(view, scene);
    add_splashes(view, scene);
}

}  // namespace retick::render
