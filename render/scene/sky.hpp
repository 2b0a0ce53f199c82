#pragma once

#include <optional>

#include "render/scene/rgb.hpp"
#include "sim/engine/math/vec3.hpp"

namespace retick::render {

/// A deck of cloud. Its own unit of length is about a cloud's width.
struct Clouds {
    /// The deck repeats after this many of its units.
    static constexpr int period = 256;

    Fixed cover;  ///< From 0 to 1.
    Rgb light;    ///< What the sun adds to their lit sides.
    /// The light from their unlit sides.
    Rgb shade;
    Vec3 origin;                    ///< Where the world's corner is under them; z is their height.
    std::int32_t voxel_length = 0;  ///< In their unit, with 30 fraction bits.
};

/// What only a sky with days and weather has.
struct Outdoors {
    Vec3 to_dusk;  ///< Of length 1: towards the sun, even when it has set.
    Rgb dusk;      ///< The glow along the horizon there.
    Fixed moon;    ///< The brightness of its disc. Unless that is 0, `Sky::to_sun` and `sunlight` are the moon's.
    /// Their brightness; 0 by day.
    Fixed stars;
    /// How far they have wheeled, in turns: 1 in a day.
    Fixed star_turns;
    /// None while their cover is 0.
    Clouds clouds;
    Fixed softness;  ///< What cloud adds to the sun's radius.
    Fixed haze;      ///< The share of light lost over 256 voxels, like the next.
    Fixed sunbeams;  ///< The share of the sun's light that the air scatters.
    Rgb land;        ///< The light from far hills.
};

/// The light, and all that is far away. The defaults are a clear mid-morning.
struct Sky {
    /// Of any length but zero. Below the horizon it gives no light.
    Vec3 to_sun = {Fixed::ratio(58, 100), Fixed::ratio(-34, 100), Fixed::ratio(72, 100)};
    Fixed sun_radius = Fixed::ratio(2, 100);  ///< In radians. It softens shadows at qualities that sample it.
    /// What the sun casts on a surface that faces it.
    Rgb sunlight = Rgb::thousandths(1040, 920, 730);
    Rgb skylight = Rgb::thousandths(330, 420, 590);  ///< What the whole sky casts on level ground.
    /// The sky's light straight up.
    Rgb zenith = Rgb::thousandths(95, 235, 620);
    /// The sky's light at the horizon.
    Rgb horizon = Rgb::thousandths(480, 580, 720);
    /// It multiplies the sky's light, and not that of lamps and flames.
    Fixed exposure = Fixed::whole(1);
    /// Without it the sky is a plain gradient with a sun.
    std::optional<Outdoors> outdoors;
};

}  // namespace retick::render
