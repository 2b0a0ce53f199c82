#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "render/scene/rgb.hpp"
#include "sim/engine/math/vec3.hpp"

// What hangs or flies in the air, and stops no ray.

namespace retick::render {

/// A coarse volume of coloured density, lit by the sun, the sky and the lamps: smoke, vapour, a cloud of some compound.
/// It is smooth between the centres of its cells.
struct Mist {
    /// The mist in one cell.
    struct Puff {
        Int3 cell;      ///< In cells from the world's corner. Puffs in one cell add up.
        Fixed density;  ///< Over a way of one cell, e^-density of what is behind shows through. At most 8.
        Rgb colour;     ///< The share of light that it scatters.
    };

    int cell_size = 8;  ///< In voxels.
    Fixed billow;       ///< From 0 to 1: how much it is broken up into billows.
    /// In any order.
    std::vector<Puff> puffs;
    /// Of its grid in an exported .vdb. Mists of one name add up there.
    std::string name = "mist";
};

/// A source of light. The few that matter most to the camera light the scene, with shadows.
struct Lamp {
    /// Of its centre, in voxels.
    Vec3 position;
    Fixed radius;  ///< From 1 to 64 voxels. Nothing within it casts a shadow.
    Rgb light;     ///< At its centre, up to 16. It is half that at the radius, and falls with the square of distance.
};

/// Particles that fly from one place. They have no state: each is a function of the seed, its number and the age.
struct Spray {
    /// Where they start, in voxels.
    Vec3 position;
    Fixed spread;   ///< How far from the position they may start, in voxels.
    Vec3 velocity;  ///< In voxels a tick, like the next.
    Fixed scatter;  ///< The most that a particle's own velocity differs.
    Fixed gravity;  ///< In voxels a tick, each tick.
    Fixed size;     ///< In voxels.
    /// The share of light that a particle returns, unless it `glows`.
    Rgb colour;
    bool glows = false;    ///< Then the colour is light, which fades with age.
    bool repeats = false;  ///< Then each particle starts again as it ends; otherwise all start once, at age 0.
    /// Of particles.
    int count = 16;
    int life_ticks = 60;  ///< At most 600.
    /// Since the spray began.
    std::int64_t age_ticks = 0;
    /// Sprays with one seed look alike.
    std::uint32_t seed = 0;
};

/// Streaks around the camera, splashes where they land, and rings on water.
struct Rain {
    /// The drops repeat after this many voxels.
    static constexpr int period = 256;

    Fixed share;    ///< Of a storm's, from 0 to 1.
    Vec3 velocity;  ///< In voxels a tick.
    Vec3 fallen;    ///< How far the drops have come, in voxels. It may wrap at any multiple of `period`.
};

}  // namespace retick::render
