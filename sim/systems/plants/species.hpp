#pragma once

#include <array>
#include <cstdint>
#include <optional>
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
    /// Its key in the data.
    std::string name;
    /// Permanent, from 1 to 255.
    int id = 0;
    /// The rule that it branches by.
    Habit habit = Habit::colonising;
    /// Of an average tree, from 0.01 to 200.
    Decimal height_m;

    /// From 0 to 0.1.
    Fixed trunk_radius;
    /// How far up the trunk runs unbroken, from 0 to 1.
    Fixed leader;
    /// How far the trunk wanders, from 0 to 0.2.
    Fixed crookedness;
    /// How far up the crown begins, from 0 to 0.9.
    Fixed crown_base;
    /// From 0.05 to 0.6.
    Fixed crown_radius;
    /// How much branches hang, from -1 to 1. Below 0 they reach up.
    Fixed droop;
    /// The points that branches grow towards, from 1 to 4,000.
    int attractors = 0;
    /// The rings of branches of a tiered tree, from 1 to 40.
    int tiers = 0;

    /// Of a cluster of leaves, from 0 to 0.08.
    Fixed cluster_radius;
    /// A cluster's height over its width, from 0.2 to 2.
    Fixed cluster_height;
    /// The share of a cluster's heart that is leaves, from 0 to 1.
    Fixed leaf_density;
    /// Each tree takes one.
    std::vector<Palette> palettes;
    /// Whether it sheds its leaves for the winter.
    bool is_deciduous = false;
    /// What a deciduous tree wears until autumn, if not its own palette.
    std::optional<Palette> summer_palette;
    /// How long a seedling takes to reach its height, in fair weather.
    Decimal years;
    /// How many a grown tree drops in a year.
    int seeds = 0;

    /// Of its trunk and thick branches.
    MaterialId wood = air;
    /// Of its thin branches.
    MaterialId twig = air;
    /// Of its leaves.
    MaterialId foliage = air;
    /// The share of the bark that has dark marks, from 0 to 1.
    Fixed bark_marks;

    /// One of `palettes`, for any number.
    const Palette& palette(std::int32_t index) const {
        return palettes[static_cast<std::size_t>(index) % palettes.size()];
    }
};

/// The `[plants]` of the data files. Get it from `Setup::shared` or `View::shared`.
class Flora {
public:
    /// For `Setup::shared`. Throws InputError for a wrong entry.
    explicit Flora(Setup& setup);

    /// In order of id. There is at least one.
    const std::vector<Species>& species() const { return species_; }
    /// Null for an id that no data defines.
    const Species* find(int id) const;
    /// The species that a checked `parameter` names.
    const Species& named(const Value& name) const;
    /// A parameter whose value names a species.
    Parameter parameter(std::string about) const;
    /// How fast water soaks into a material, beside soil. Trees are sown only where it is above 0.
    Fixed porosity(MaterialId id) const { return porosity_[id]; }
    /// Whether a material is grass or flowers, or like them.
    bool is_herb(MaterialId id) const { return herbs_[id]; }

private:
    std::vector<Species> species_;
    std::array<Fixed, Materials::id_count> porosity_{};
    Materials::Set herbs_;
};

/// Whether water soaks into a voxel's material. `plants` must be on.
inline bool is_porous(const View& view, Int3 voxel) {
    return view.shared<Flora>().porosity(view.read(terrain::material).at(voxel)).raw > 0;
}

}  // namespace retick::plants
