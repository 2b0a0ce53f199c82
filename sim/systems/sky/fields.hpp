#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/engine/schedule/view.hpp"
#include "sim/space/media.hpp"

// What other systems and presenters may read of the sky. While the system is off all of it is zero, which reads as
// still, dry air under no cloud, with no night. A sun of zero then means "not simulated": see `sunlight`.

namespace retick::sky {

/// Each is one month.
using Season = space::Season;

/// The calendar and the two lights. It changes on every tick.
struct Heavens {
    /// From 0 to just under 24.
    Fixed hour;
    /// Whole days since the first of spring in year 0.
    std::int32_t day = 0;
    /// Of length 1, towards the sun. It points below the horizon at night.
    Vec3 sun_direction;
    /// From 0 at night to 1 at noon, above the cloud.
    Fixed sun;
    /// Of length 1. The moon stands opposite the sun.
    Vec3 moon_direction;
    /// On the scale of `sun`, so 0.004 at most by default.
    Fixed moon;

    /// In the calendar of `day`.
    static constexpr int days_per_month = 28;
    /// One for each season.
    static constexpr int months_per_year = 4;

    /// That of `day`.
    Season season() const { return static_cast<Season>(std::max(day, 0) / days_per_month % months_per_year); }
    /// Whether the sun is below the horizon.
    bool is_night() const { return sun_direction.z.raw < 0; }

    static void columns(Columns<Heavens>& add) {
        add("hour", &Heavens::hour);
        add("day", &Heavens::day);
        add("sun_direction", &Heavens::sun_direction);
        add("sun", &Heavens::sun);
        add("moon_direction", &Heavens::moon_direction);
        add("moon", &Heavens::moon);
    }
};
/// Of this tick.
inline constexpr Global<Heavens> heavens{"sky.heavens"};

/// The weather of this tick, which is the same all over the world.
struct Weather {
    /// In m/s, the way that the air moves. It is level.
    Vec3 wind;
    /// The share of the sky that is covered, from 0 to 1.
    Fixed cloud;
    /// The share of the sun's and moon's light that the cloud keeps from the ground, from 0 to 1.
    Fixed gloom;
    /// In centimetres a minute: 5 in a storm.
    Fixed rain;

    /// Whether any rain falls.
    bool is_raining() const { return rain.raw > 0; }
    /// From 0 to 1, which a storm reaches.
    Fixed rain_share() const { return std::clamp(rain / storm_rain, Fixed{}, Fixed::whole(1)); }

    /// In centimetres a minute.
    static constexpr int storm_rain = 5;

    static void columns(Columns<Weather>& add) {
        add("wind", &Weather::wind);
        add("cloud", &Weather::cloud);
        add("gloom", &Weather::gloom);
        add("rain", &Weather::rain);
    }
};
/// Of this tick.
inline constexpr Global<Weather> weather{"sky.weather"};

/// How far the wind has carried the clouds east and north, in metres. Both wrap from `drift_period` to 0.
inline constexpr Global<Vec3> drift{"sky.drift"};
/// In metres.
inline constexpr int drift_period = 16384;

/// The sun's light on open ground, under the cloud, from 0 to 1. A world without a sky stands in full sun.
inline Fixed sunlight(const View& view) {
    if (!view.is_on("sky")) return Fixed::whole(1);
    return view.read(heavens).sun * (Fixed::whole(1) - view.read(weather).gloom);
}

/// The sun's power on open, level ground under the cloud, as a share of that of a sun straight overhead (Lambert's
/// law). A world without a sky has 1.
inline Fixed insolation(const View& view) {
    if (!view.is_on("sky")) return Fixed::whole(1);
    return std::max(view.read(heavens).sun_direction.z, Fixed{}) * (Fixed::whole(1) - view.read(weather).gloom);
}

/// The height of the top of each column's highest voxel that stops rain: solids, leaves and things do, but no grass.
inline constexpr Grid2<std::int16_t> shelter{"sky.shelter"};
/// How wet that voxel is, with all that stands on it: from 0 to `soaked`.
inline constexpr Grid2<std::uint8_t> wetness{"sky.wetness"};
/// The most that `wetness` holds.
inline constexpr int soaked = 255;

/// Where rain and sun reach.
class Cover {
public:
    /// While `sky` is off, all is open and dry.
    explicit Cover(const View& view) : shelter_(view.read(shelter)), wetness_(view.read(wetness)) {}

    /// The height at which rain lands.
    int height(int x, int y) const { return shelter_.at(x, y); }
    /// Whether something above a voxel keeps the rain from it.
    bool is_sheltered(Int3 voxel) const { return voxel.z + 1 < height(voxel.x, voxel.y); }
    /// From 0 to 1. A sheltered voxel is dry.
    Fixed wetness_of(Int3 voxel) const {
        return is_sheltered(voxel) ? Fixed{} : Fixed::from_raw(wetness_.at(voxel.x, voxel.y) * Fixed::unit / soaked);
    }

private:
    Grid2<std::int16_t>::Reader shelter_;
    Grid2<std::uint8_t>::Reader wetness_;
};

// The air is a coarse grid, whose cells are `layout().cell_size()` voxels wide.

/// The water in each cell, in `water::voxel_units`.
inline constexpr Grid3<std::int32_t> vapour{"sky.vapour"};
/// The heat of the surface under each column of cells, with `heat_bits` fraction bits. It is 0 after a long night
/// and 240 under a sun straight overhead, and water evaporates from 120.
inline constexpr Grid2<std::int64_t> heat{"sky.heat"};
/// The fraction bits of `heat`.
inline constexpr int heat_bits = 40;

/// Water that has condensed in one column of cells. Amounts are in `water::voxel_units`, and heights in voxels.
struct Shower {
    /// What is on its way down, over the column of voxels (`x`, `y`); 0 when nothing is.
    std::int32_t falling = 0;
    /// East, in voxels.
    std::int32_t x = 0;
    /// North, in voxels.
    std::int32_t y = 0;
    /// Of what is falling.
    Fixed height;
    /// Downwards, in m/s.
    Fixed speed;
    /// What waits to fall next, and from where.
    std::int32_t gathered = 0;
    /// In voxels.
    Fixed gathered_height;

    static void columns(Columns<Shower>& add) {
        add("falling", &Shower::falling);
        add("x", &Shower::x);
        add("y", &Shower::y);
        add("height", &Shower::height);
        add("speed", &Shower::speed);
        add("gathered", &Shower::gathered);
        add("gathered_height", &Shower::gathered_height);
    }
};
/// One for each column of the air's cells.
inline constexpr Grid2<Shower> showers{"sky.showers"};

/// The coarse grids, read at a voxel of the world.
class Air {
public:
    /// While `sky` is off, it reads zeros.
    explicit Air(const View& view) : vapour_(view.read(vapour)), heat_(view.read(heat)) {}

    /// The share of a voxel that its vapour would fill as a liquid. Air is saturated from about 0.021.
    Fixed vapour_at(Int3 voxel) const {
        const int side = vapour_.layout().cell_size();
        return Fixed::from_raw(vapour_.at({voxel.x / side, voxel.y / side, voxel.z / side}) / (side * side * side));
    }
    /// Under a column of voxels, on the scale of `heat` without its fraction bits: about 240 in full sun.
    Fixed heat_at(int x, int y) const {
        const int side = heat_.layout().cell_size();
        return Fixed::from_raw(heat_.at(x / side, y / side) >> (heat_bits - Fixed::fraction_bits));
    }

private:
    Grid3<std::int32_t>::Reader vapour_;
    Grid2<std::int64_t>::Reader heat_;
};

}  // namespace retick::sky
