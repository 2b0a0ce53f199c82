#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/space/materials.hpp"

namespace retick::plants {

/// The dark, middle and light leaves of one crown, as 0xRRGGBB.
using Palette = std::array<std::uint32_t, 3>;

/// How a tree's branches come about.
enum class Habit : std::uint8_t { colonising, tiered };

/// An entry of `[plants.species]`, whose keys docs/plants.md explains. Lengths are shares of the tree's height.
struct Species {
    std::string name;
    int id = 0;
    Habit habit = Habit::colonising;
    Decimal height_m;

    Fixed trunk_radius;
    Fixed leader;
    Fixed crookedness;
    Fixed crown_base;
    Fixed crown_radius;
    Fixed droop;
    int attractors = 0;
    int tiers = 0;

    Fixed cluster_radius;
    Fixed cluster_height;
    Fixed leaf_density;
    std::vector<Palette> palettes;

    MaterialId wood = air;
    MaterialId twig = air;
    MaterialId foliage = air;
    Fixed bark_marks;
};

/// The `[plants]` of the data files. Get it from `Setup::shared` or `View::shared`.
class Flora {
public:
    explicit Flora(Setup& setup);

    /// In order of id. There is at least one.
    const std::vector<Species>& species() const { return species_; }
    /// Null for an id that no data defines.
    const Species* find(int id) const;
    /// The species that a checked `parameter` names.
    const Species& named(const Value& name) const;
    Parameter parameter(std::string about) const;
    /// How fast water soaks into a material, beside soil. Trees are sown only where it is above 0.
    Fixed porosity(MaterialId id) const { return porosity_[id]; }

private:
    std::vector<Species> species_;
    std::array<Fixed, Materials::id_count> porosity_{};
};

inline bool is_porous(const View& view, Int3 voxel) {
    return view.shared<Flora>().porosity(view.read(terrain::material).at(voxel)).raw > 0;
}

}  // namespace retick::plants
