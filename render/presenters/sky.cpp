#include "render/presenters/sky.hpp"

#include <algorithm>
#include <set>

#include "render/presenters/sky_daylight.hpp"
#include "render/scene/motion_scale.hpp"

namespace retick::render {
namespace {

constexpr int cloud_width_metres = sky::drift_period / Clouds::period;
constexpr Fixed cloud_height = Fixed::ratio(12, 10);
constexpr Fixed rain_metres_per_second = Fixed::whole(9);
constexpr Rgb meadow = Rgb::thousandths(78, 140, 42);

void place_clouds(const View& view, Clouds& clouds) {
    const Vec3 drift = view.read(sky::drift);
    clouds.origin = {-drift.x / cloud_width_metres, -drift.y / cloud_width_metres, cloud_height};
    clouds.voxel_length = static_cast<std::int32_t>(view.world().voxel.scaled(1 << 30, cloud_width_metres));
}

/// Foliage gives most to the first breeze.
Vec3 sway_in(Vec3 wind) {
    const Fixed speed = length(wind);
    return with_length(wind, Fixed::ratio(40, 100) * speed / (speed + Fixed::whole(3)));
}

Rain rain_of(const View& view, const sky::Weather& weather) {
    const MotionScale scale(view.world());
    const Vec3 velocity = scale.velocity(weather.wind - Vec3{.z = rain_metres_per_second});
    const auto wrapped = [](std::int64_t raw) { return Fixed::from_raw(raw & (Rain::period * Fixed::unit - 1)); };
    // The wind changes, so the way that it has carried the drops comes from the clouds' drift.
    const auto drifted = [&](Fixed metres) { return wrapped(scale.raw_voxels(metres)); };
    const Vec3 drift = view.read(sky::drift);
    return {
        weather.rain_share(), velocity, {drifted(drift.x), drifted(drift.y), wrapped(velocity.z.raw * view.number())}};
}

/// Vapour shows as it nears saturation.
Mist vapour_of(const View& view) {
    constexpr Fixed first_seen = Fixed::ratio(4, 1000);
    constexpr Fixed most_density = Fixed::ratio(1, 4);
    const auto vapour = view.read(sky::vapour);
    const sky::Air air(view);
    Mist mist{.cell_size = vapour.layout().cell_size(), .billow = Fixed::ratio(1, 2), .name = "vapour"};
    for (const ChunkId chunk : vapour.field().stored_chunks()) {
        vapour.layout().cells(chunk).for_each([&](Int3 cell) {
            const Fixed excess = std::min(air.vapour_at(cell * mist.cell_size), Fixed::whole(1)) - first_seen;
            if (excess.raw <= 0) return;
            mist.puffs.push_back(
                {cell, std::min(excess * mist.cell_size / 3, most_density), Rgb::grey(Fixed::ratio(9, 10))});
        });
    }
    return mist;
}

/// Water that has condensed, on its way down.
void add_showers(const View& view, Scene& scene) {
    const auto showers = view.read(sky::showers);
    const MotionScale scale(view.world());
    Box::of_size(showers.layout().extent()).for_each([&](Int3 at) {
        const sky::Shower& shower = showers.at(at.x, at.y);
        if (shower.falling <= 0) return;
        scene.sprays.push_back({.position = {Fixed::whole(shower.x), Fixed::whole(shower.y), shower.height},
                                .spread = Fixed::whole(3),
                                .velocity = scale.velocity({.z = -shower.speed}),
                                .size = Fixed::ratio(1, 8),
                                .colour = Rgb::grey(Fixed::whole(1)),
                                .count = 6,
                                .seed = static_cast<std::uint32_t>(view.lasting_random("shower").at(at).bits())});
    });
}

}  // namespace

void SkyPresenter::present(const View& view, Scene& scene) {
    const sky::Weather weather = view.read(sky::weather);
    scene.sky = daylight(view.read(sky::heavens), weather);
    if (scene.sky.outdoors) place_clouds(view, scene.sky.outdoors->clouds);
    scene.floor.backdrop = meadow;
    scene.sway = sway_in(weather.wind);
    scene.water_look.ripple_slope = Fixed::ratio(8, 1000) + length(scene.sway) / 24;
    scene.rain = rain_of(view, weather);
    present_cover(view, scene);
    if (scene.look.shows(Effect::vapour)) scene.mists.push_back(vapour_of(view));
    if (scene.look.shows(Effect::rain)) add_showers(view, scene);
}

void SkyPresenter::present_cover(const View& view, Scene& scene) {
    if (!scene.cover) scene.cover = std::make_unique<CoverMap>(scene.store(), view.world().size);
    const auto shelter = view.read(sky::shelter);
    const auto wetness = view.read(sky::wetness);
    std::set<ChunkId> tiles;
    for (const ChunkId tile : shelter.field().changed_since(seen_[0])) tiles.insert(tile);
    for (const ChunkId tile : wetness.field().changed_since(seen_[1])) tiles.insert(tile);
    for (const ChunkId tile : tiles) {
        const Box columns = shelter.layout().cells(tile);
        std::vector<std::uint32_t> row(columns.size().x);
        for (int y = columns.low.y; y <= columns.high.y; ++y) {
            for (int x = columns.low.x; x <= columns.high.x; ++x)
                row[x - columns.low.x] = CoverMap::column(shelter.at(x, y), wetness.at(x, y));
            scene.cover->set_row(columns.low.x, y, row);
        }
    }
}

}  // namespace retick::render
