#include "render/presenters/water_falls.hpp"

#include <algorithm>
#include <map>

#include "render/scene/motion_scale.hpp"
#include "sim/systems/water/fields.hpp"

namespace retick::render {
namespace {

/// Other presenters need some of the particles too.
constexpr std::int64_t streak_sprays_max = 640;
constexpr std::size_t splashes_max = 24;
constexpr int particles_per_spray = 16;
/// In m/s: falling water is clear at first, and white from this speed on.
constexpr int white_speed = 4;
/// The ways in which foam drifts from where water comes down, in sixteenths.
constexpr std::array<Int3, 8> foam_ways{
    {{15, 4, 0}, {8, 14, 0}, {-4, 15, 0}, {-14, 8, 0}, {-15, -4, 0}, {-8, -14, 0}, {4, -15, 0}, {14, -8, 0}}};

/// Drops that come down in one place.
struct Clump {
    std::int64_t amount = 0;
    /// Sums over its drops, weighted by amount.
    std::array<std::int64_t, 3> moments{};
    std::int64_t momentum = 0;

    void add(Vec3 position, Fixed speed, std::int64_t more) {
        amount += more;
        for (int axis = 0; axis < 3; ++axis) moments[axis] += more * position[axis].raw;
        momentum += more * speed.raw;
    }
    Vec3 position() const {
        return {Fixed::from_raw(moments[0] / amount), Fixed::from_raw(moments[1] / amount),
                Fixed::from_raw(moments[2] / amount)};
    }
    /// Downwards.
    Fixed speed() const { return Fixed::from_raw(momentum / amount); }
};
using Clumps = std::map<Int3, Clump>;

template <class Visit>
void for_each_falling(const View& view, const Visit& visit) {
    const auto flying = view.read(water::drops);
    for (const std::uint32_t tile : flying.ids()) {
        for (const water::Drop& drop : flying.get(tile)) {
            if (drop.amount > 0) visit(drop);
        }
    }
}

/// In voxels a tick, each tick.
Fixed gravity_of(const View& view) {
    return MotionScale(view.world()).speed(view.world().gravity.fixed()) / ticks_per_second;
}

/// From 0 to 1. Even a trickle shows, and a voxel of water shows fully.
Fixed boldness_of(std::int64_t amount) {
    return Fixed::from_raw(integer_sqrt(std::min<std::int64_t>(amount, water::voxel_units) * Fixed::unit));
}

int particles_for(std::int64_t amount) {
    return (boldness_of(2 * amount) * particles_per_spray).floor();
}

/// Joins clumps into ever larger cubes until few enough are left. Returns the side of a cube.
int coarsen(Clumps& clumps, std::size_t most) {
    int side = 1;
    for (; clumps.size() > most; side *= 2) {
        Clumps larger;
        for (const auto& [at, clump] : clumps)
            larger[{at.x / 2, at.y / 2, at.z / 2}].add(clump.position(), clump.speed(), clump.amount);
        clumps = std::move(larger);
    }
    return side;
}

/// By what stays the same in flight, so that streaks fall with their drop.
Random random_of(const View& view, const water::Drop& drop) {
    const int x = abs(drop.velocity.x) <= abs(drop.velocity.y) ? drop.column().x : 0;
    const int y = abs(drop.velocity.y) <= abs(drop.velocity.x) ? drop.column().y : 0;
    // The drops of a steady stream are all alike, but for the tick in which they left.
    const std::int64_t gravity = std::max(gravity_of(view).raw, 1);
    const std::int64_t born = view.number() + divide_rounded<std::int64_t>(drop.velocity.z.raw, gravity);
    return view.lasting_random("water.streak").at(x, y).with(born).with(drop.amount);
}

/// Each drop is a bundle of streaks, which frays and whitens as it gains speed. Of very many drops some are left out,
/// and the rest are bolder.
void add_streaks(const View& view, Scene& scene) {
    std::int64_t count = 0;
    for_each_falling(view, [&](const water::Drop& drop) { count += particles_for(drop.amount) > 0 ? 1 : 0; });
    const Fixed kept = Fixed::ratio(streak_sprays_max, std::max(count, streak_sprays_max));
    const Fixed swell = Fixed::ratio(integer_sqrt(std::clamp(count, streak_sprays_max, 16 * streak_sprays_max)),
                                     integer_sqrt(streak_sprays_max));
    const Fixed white = std::max(view.world().voxels_per_tick(white_speed), Fixed{1});
    for_each_falling(view, [&](const water::Drop& drop) {
        const Random random = random_of(view, drop);
        if (particles_for(drop.amount) == 0 || !random.chance(kept)) return;
        const Fixed frayed = std::min(abs(drop.velocity.z), white) / white;
        const Fixed airy = frayed / 2 + random.with(1).share() / 2;
        const auto shade = [&](int clear, int foamy) {
            return lerp(Fixed::ratio(clear, 100), Fixed::ratio(foamy, 100), airy);
        };
        scene.sprays.push_back(
            {.position = drop.position + Vec3{.z = {std::min(drop.amount, 2 * water::voxel_units) / 2}},
             .spread = (Fixed::ratio(3, 4) + frayed * Fixed::ratio(3, 4)) * swell,
             .velocity = drop.velocity * 3 / 2,
             .size = Fixed::ratio(1, 22) * swell,
             .colour = {shade(16, 86), shade(40, 94), shade(62, 100)},
             .count = particles_for(drop.amount),
             .seed = static_cast<std::uint32_t>(random.with(2).bits())});
    });
}

/// Where drops meet water or ground within two ticks.
Clumps landings_of(const View& view) {
    const water::Pools pools(view);
    Clumps clumps;
    for_each_falling(view, [&](const water::Drop& drop) {
        Int3 at = drop.column() + Int3{0, 0, drop.position.z.floor()};
        const Fixed surface{pools.at(at.x, at.y, pools.layer_of(at)).surface};
        at.z = surface.floor();
        if (drop.position.z + drop.velocity.z * 2 < surface)
            clumps[at].add({drop.position.x, drop.position.y, surface}, abs(drop.velocity.z), drop.amount);
    });
    return clumps;
}

/// Droplets leap up where water comes down, and foam drifts away on the surface.
void add_splashes(const View& view, Scene& scene) {
    Clumps clumps = landings_of(view);
    const int side = coarsen(clumps, splashes_max);
    const Fixed gravity = gravity_of(view);
    for (const auto& [at, clump] : clumps) {
        const Random random = view.lasting_random("water.splash").at(at);
        const Fixed rebound = clump.speed() * 3 / 10;
        const int count = particles_for(clump.amount / 2);
        scene.sprays.push_back({.position = clump.position(),
                                .spread = Fixed::whole(side),
                                .velocity = {.z = rebound},
                                .scatter = rebound * 3 / 4,
                                .gravity = gravity,
                                .size = Fixed::ratio(1, 9),
                                .colour = Rgb::grey(Fixed::whole(1)),
                                .repeats = true,
                                .count = 3 * count,
                                .life_ticks = std::clamp(2 * rebound.raw / std::max(gravity.raw, 1), 4, 60),
                                .age_ticks = view.number(),
                                .seed = static_cast<std::uint32_t>(random.bits())});
        const Fixed drift = std::min(clump.speed() / 12, Fixed::ratio(1, 4));
        for (const Int3 way : foam_ways) {
            scene.sprays.push_back({.position = clump.position() + Vec3{.z = Fixed::ratio(1, 2)},
                                    .spread = Fixed::whole(1),
                                    .velocity = Vec3::of(way) * drift / 16,
                                    .scatter = drift / 5,
                                    .gravity = Fixed::ratio(1, 2000),
                                    .size = Fixed::ratio(1, 3),
                                    .colour = Rgb::thousandths(880, 930, 950),
                                    .repeats = true,
                                    .count = count,
                                    .life_ticks = 60,
                                    .age_ticks = view.number(),
                                    .seed = static_cast<std::uint32_t>(random.at(way).bits())});
        }
    }
}

}  // namespace

std::set<Int3> jet_voxels(const View& view) {
    std::set<Int3> voxels;
    for_each_falling(view, [&](const water::Drop& drop) {
        if (drop.amount <= water::step_max || drop.velocity.x != Fixed{} || drop.velocity.y != Fixed{}) return;
        Int3 voxel = drop.column() + Int3{0, 0, drop.position.z.round()};
        for (const int end = (drop.position.z + Fixed{drop.amount}).round(); voxel.z < end; ++voxel.z) {
            if (view.world().bounds().contains(voxel)) voxels.insert(voxel);
        }
    });
    return voxels;
}

void add_falling_spray(const View& view, Scene& scene) {
    add_streaks(view, scene);
    add_splashes(view, scene);
}

}  // namespace retick::render
