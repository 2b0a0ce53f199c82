#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/space/materials.hpp"
#include "sim/systems/animals/fields.hpp"
#include "sim/systems/animals/skeleton.hpp"

namespace retick::animals {

enum class Way : std::uint8_t { walk, fly, swim };

struct Leg {
    /// Indices of parts.
    int thigh = 0;
    int shin = 0;
    /// From the middle of the body, which is as high as the hips.
    Vec3 hip;
    Fixed upper;
    Fixed lower;

    Fixed reach() const { return upper + lower; }
};

/// Some time between two.
struct Spell {
    std::int32_t least = 0;
    std::int32_t most = 0;

    std::int32_t pick(Random random) const { return random.between(least, most); }
};

/// An entry of `[animals.species]` in voxels, ticks and turns. docs/animals.md explains each key.
struct Species {
    std::string name;
    int id = 0;
    Way way = Way::walk;

    /// The side of a model voxel.
    Fixed scale;
    std::vector<Part> parts;
    /// Each has one 0xRRGGBB for each colour that the parts use.
    std::vector<std::vector<std::uint32_t>> coats;
    /// Of the whole body; `nose` is how far it reaches forward.
    Fixed height;
    Fixed nose;
    std::int64_t mass_g = 0;

    Fixed speed;
    Fixed flee_speed;
    Fixed acceleration;
    Fixed range;
    Spell active;
    Spell rest;

    Fixed sight;
    Fixed spacing;
    Fixed separation;
    Fixed alignment;
    Fixed cohesion;

    Fixed flees_player;
    Fixed flees_fire;
    Fixed flees_digging;
    Fixed flees_flood;
    std::int32_t fright = 0;
    Urge in_rain = Urge::ignore;
    Urge at_night = Urge::ignore;

    // Of walkers.
    std::array<Leg, leg_count> legs{};
    Fixed stride;
    int step = 0;
    /// At least `step`, so that a column never offers two floors to step onto.
    int headroom = 0;
    Fixed wade;
    Fixed bob;
    Fixed turn_rate;
    /// In radians a tick.
    Fixed spring;

    // Of fliers and swimmers.
    Fixed beat;
    Fixed flutter;
    Fixed glide;
    Fixed rest_effort;
    Fixed altitude_low;
    Fixed altitude_high;
    Fixed treetops;
    std::optional<Materials::Set> visits;
};

/// All species. Get it from `Setup::shared` or `View::shared`.
class Fauna {
public:
    explicit Fauna(Setup& setup);

    /// In order of id.
    const std::vector<Species>& species() const { return species_; }
    /// Null for an id that no data defines.
    const Species* find(int id) const;
    /// The species of a checked `parameter`.
    const Species& named(const Value& name) const;
    Parameter parameter(std::string about) const;

private:
    std::vector<Species> species_;
};

}  // namespace retick::animals
