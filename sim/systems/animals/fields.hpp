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

struct Animal {
    /// Of a walker, the floor under its middle; of a flier, its feet; of a swimmer, its middle.
    Vec3 position;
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
    Activity activity = Activity::roaming;
    Urge urge = Urge::ignore;
    /// The ticks until it thinks again.
    std::int32_t patience = 0;

    void begin(Activity next, std::int32_t ticks) {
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
    }
};
inline constexpr Table<Animal> creatures{"animals.creatures"};

struct Foot {
    Vec3 position;
    /// Where, and at what phase of its own stride, it last left the ground.
    Vec3 lifted_from;
    Fixed lifted_at;
    std::int32_t is_planted = 0;

    static void columns(Columns<Foot>& add) {
        add("position", &Foot::position);
        add("lifted_from", &Foot::lifted_from);
        add("lifted_at", &Foot::lifted_at);
        add("is_planted", &Foot::is_planted);
    }
};

struct Spring {
    Fixed angle;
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
    std::array<Foot, leg_count> feet;
    /// The heights of the front and the hind hips, and what the bob adds to both.
    std::array<Fixed, 2> hips;
    Fixed bob;
    Spring head_yaw;
    Spring head_pitch;
    Spring tail_yaw;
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
    Int3 low;
    Int3 high;

    static void columns(Columns<Noise>& add) {
        add("low", &Noise::low);
        add("high", &Noise::high);
    }
};
inline constexpr Table<Noise> noises{"animals.noises"};

}  // namespace retick::animals
