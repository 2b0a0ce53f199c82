#pragma once

#include <array>
#include <cstdint>

#include "sim/engine/schedule/view.hpp"

// What other systems and presenters may read of animals. Lengths are in voxels, times in ticks and angles in turns.

namespace retick::animals {

/// What an animal is doing. The numbers are stored, so they are permanent.
enum class Activity : std::int32_t {
    roaming = 0,
    /// On its way to a perch or to shelter.
    seeking = 1,
    resting = 2,
    fleeing = 3,
    leaving = 4,
    /// It has left, and is not drawn.
    away = 5,
    /// A swimmer whose water has gone.
    stranded = 6,
};

/// What rain or night makes an animal want. The numbers are stored, so they are permanent.
enum class Urge : std::int32_t { ignore = 0, rest = 1, shelter = 2, prowl = 3, roost = 4, leave = 5, rise = 6 };

/// A row of `creatures`. Lengths are in voxels, times in ticks and angles in turns.
struct Animal {
    /// Of a walker, the floor under its middle; of a flier, its feet; of a swimmer, its middle.
    Vec3 position;
    /// In voxels a tick.
    Vec3 velocity;
    /// Where it is going or, while it flees, what from.
    Vec3 goal;
    /// The ground at which it was released. It keeps within its range of this.
    Vec3 home;
    /// From east towards north.
    Fixed heading;
    /// How fast it has lately been turning, in turns a tick.
    Fixed turning;
    /// How far through a stride, a wingbeat or a stroke of the tail it is, from 0 to 1.
    Fixed phase;
    /// How hard it beats its wings or tail, from 0 (a glide) to 1.
    Fixed effort;
    /// From 0 on the move to 1 when it has settled.
    Fixed repose;
    /// The permanent id from its data.
    std::int32_t species = 0;
    /// What it is doing.
    Activity activity = Activity::roaming;
    /// What the weather or the hour makes it want.
    Urge urge = Urge::ignore;
    /// The ticks until it thinks again.
    std::int32_t patience = 0;
    /// Of a walker: where it goes first, on its way round an obstacle.
    Vec3 waypoint;
    /// The ticks for which it keeps to its waypoint or, if negative, for which its way has been blocked.
    std::int32_t detour = 0;
    /// 1 while it is thrown, falls or floats.
    std::int32_t is_adrift = 0;

    /// Takes up an activity, and thinks again after so many ticks.
    void begin(Activity next, std::int32_t ticks) {
        if (next != activity || next != Activity::fleeing) detour = 0;
        activity = next;
        patience = ticks;
    }

    static void columns(Columns<Animal>& add) {
        add("position", &Animal::position);
        add("velocity", &Animal::velocity);
        add("goal", &Animal::goal);
        add("home", &Animal::home);
        add("heading", &Animal::heading);
        add("turning", &Animal::turning);
        add("phase", &Animal::phase);
        add("effort", &Animal::effort);
        add("repose", &Animal::repose);
        add("species", &Animal::species);
        add("activity", &Animal::activity);
        add("urge", &Animal::urge);
        add("patience", &Animal::patience);
        add("waypoint", &Animal::waypoint);
        add("detour", &Animal::detour);
        add("is_adrift", &Animal::is_adrift);
    }
};
/// Each that is not away is an occupant of the kind "animal".
inline constexpr Table<Animal> creatures{"animals.creatures"};

/// One of a walker's feet.
struct Foot {
    /// In voxels.
    Vec3 position;
    /// Where, and at what phase of its own stride, it last left the ground.
    Vec3 lifted_from;
    /// From 0 to 1.
    Fixed lifted_at;
    /// 1 while it stands on the ground, and 0 while it swings.
    std::int32_t is_planted = 0;

    static void columns(Columns<Foot>& add) {
        add("position", &Foot::position);
        add("lifted_from", &Foot::lifted_from);
        add("lifted_at", &Foot::lifted_at);
        add("is_planted", &Foot::is_planted);
    }
};

/// A joint that swings back to where it is wanted.
struct Spring {
    /// In turns.
    Fixed angle;
    /// In turns a tick.
    Fixed rate;

    static void columns(Columns<Spring>& add) {
        add("angle", &Spring::angle);
        add("rate", &Spring::rate);
    }
};

/// Front left, front right, hind left, hind right.
inline constexpr int leg_count = 4;

/// What only a walker has.
struct Gait {
    /// In the order that `leg_count` gives.
    std::array<Foot, leg_count> feet;
    /// The heights of the front and the hind hips, and what the bob adds to both.
    std::array<Fixed, 2> hips;
    /// In voxels.
    Fixed bob;
    /// The head's turn to the side.
    Spring head_yaw;
    /// The head's nod.
    Spring head_pitch;
    /// The tail's wag.
    Spring tail_yaw;
    /// The tail's lift.
    Spring tail_pitch;

    static void columns(Columns<Gait>& add) {
        add("feet", &Gait::feet);
        add("hips", &Gait::hips);
        add("bob", &Gait::bob);
        add("head_yaw", &Gait::head_yaw);
        add("head_pitch", &Gait::head_pitch);
        add("tail_yaw", &Gait::tail_yaw);
        add("tail_pitch", &Gait::tail_pitch);
    }
};
/// One for each walker, under its id.
inline constexpr Blob<Gait> gaits{"animals.gaits"};

/// Digging that the animals have yet to notice.
struct Noise {
    /// The first voxel of the box that was dug.
    Int3 low;
    /// Its last voxel.
    Int3 high;

    static void columns(Columns<Noise>& add) {
        add("low", &Noise::low);
        add("high", &Noise::high);
    }
};
/// They are erased once they have been noticed.
inline constexpr Table<Noise> noises{"animals.noises"};

}  // namespace retick::animals
