#pragma once

#include <optional>
#include <vector>

#include "sim/systems/animals/habitat.hpp"

namespace retick::animals {

/// Animals look for danger once in this many ticks.
inline constexpr int glance_ticks = 6;

/// What animals react to in one tick.
class Senses {
public:
    explicit Senses(const View& view);

    /// Sets an animal's urge, and makes it flee if it sees danger.
    void alert(Animal& animal, const Species& species, const Habitat& habitat) const;

private:
    /// The nearest thing that is too near.
    std::optional<Vec3> danger(Vec3 place, const Species& species) const;

    bool is_glancing_ = false;
    bool is_raining_ = false;
    bool is_night_ = false;
    std::vector<Vec3> players_;
    /// One for each leaf of the terrain in which anything burns.
    std::vector<Vec3> flames_;
    std::vector<Noise> noises_;
};

}  // namespace retick::animals
