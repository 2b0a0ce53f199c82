#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/space/materials.hpp"

namespace retick::terrain {

/// The entries of a data table, in order of name.
template <class Entry>
struct Named {
    std::vector<std::string> names;
    std::vector<Entry> entries;

    /// `name` is one of `names`, as after checking against `parameter`.
    const Entry& operator[](std::string_view name) const {
        return entries.at(std::ranges::find(names, name) - names.begin());
    }
    Parameter parameter(std::string key, std::string about) const {
        return Parameter::choice(std::move(key), names, std::move(about));
    }
};

/// Values for `terrain.colour`. It is never empty.
struct Palette {
    std::vector<std::uint32_t> colours;

    /// The colour a share of the way along; a share outside 0 to 1 gives an end.
    std::uint32_t at(Fixed share) const;
};

/// A layer of rock.
struct Band {
    MaterialId material = air;
    /// Of its top, as a share of the height of all the bands.
    Fixed level;
};

/// From the lowest up. It is never empty.
using Strata = std::vector<Band>;

/// One solid of a prop. Lengths are in voxels, and the prop's foot is the origin.
struct PropPart {
    enum class Shape : std::uint8_t { box, ellipsoid, column, beam };

    Shape shape = Shape::box;
    Vec3 centre;
    Vec3 half_size;
    Fixed roughness;
    MaterialId material = air;
    /// What grows in patches on its upper side, or air.
    MaterialId top = air;
    Palette palette{{0}};
};

struct Prop {
    /// Later parts cover earlier ones.
    std::vector<PropPart> parts;
    /// The share by which one may be larger or smaller.
    Fixed variety;
};

/// The `[palettes]`, `[strata]` and `[props]` of the data files. Get it from `Setup::shared`.
struct Scenery {
    explicit Scenery(Setup& setup);

    Named<Palette> palettes;
    Named<Strata> strata;
    Named<Prop> props;
};

}  // namespace retick::terrain
