#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/engine/schedule/setup.hpp"
#include "sim/space/terrain_fields.hpp"

namespace retick {

/// What only frames show of a material, besides its colour and grain. Shares are from 0 to 1.
struct MaterialLook {
    /// The last three are smaller than their voxel, and sway in it.
    enum class Form : std::uint8_t { cube, glass, blade, leaf, twig };
    /// What the sandbox style can draw on a face.
    enum class Pattern : std::uint8_t { none, lines, crosshatch, dots, stripes };

    /// The shape that its voxels are drawn with.
    Form form = Form::cube;
    /// In the sandbox style.
    Pattern pattern = Pattern::none;
    /// The share of the sky that it mirrors when dry.
    Fixed sheen;
    /// The share of the sun behind it that shows through.
    Fixed translucency;
    /// The light of its own colour that it gives off, from 0 to 4.
    Fixed glow;
};

/// One entry of `[materials]`.
struct MaterialInfo {
    /// Empty for an id that no data defines.
    std::string name;
    /// What `terrain.material` stores for it.
    MaterialId id = 0;
    /// 0xRRGGBB, in sRGB.
    std::uint32_t colour = 0;
    /// How much the brightness differs from voxel to voxel, from 0 to 1.
    Fixed grain;
    /// Whether it stops water and things that move. Air and grass do not.
    bool solid = false;
    /// For frames.
    MaterialLook look;
};

/// The `[materials]` of the data files. Get it from `Setup::shared` or `View::shared`. What only one system needs to
/// know about a material is in that system's own data, under the material's name.
class Materials {
public:
    /// Every id is below this.
    static constexpr std::size_t id_count = 256;
    /// Some materials, with a bit for each id.
    using Set = std::bitset<id_count>;

    /// For `Setup::shared`. Throws InputError for a wrong entry.
    explicit Materials(Setup& setup);

    /// The material of any id.
    const MaterialInfo& operator[](MaterialId id) const { return by_id_[id]; }
    /// Its `solid`, from a table that is small enough for hot loops.
    bool is_solid(MaterialId id) const { return solid_[id]; }
    /// The material that a value names, in any letter case. Throws InputError.
    const MaterialInfo& named(const Value& name) const;
    /// The material that a value names, and all that are `like` it, directly or through others. Throws InputError.
    Set all_like(const Value& name) const;
    /// In order of id.
    const std::vector<std::string>& names() const { return names_; }
    /// A parameter whose value names a material.
    Parameter parameter(std::string name, std::string about) const;

    /// A data table whose keys name materials, with the entry of each material laid over those of the materials that it
    /// is `like`. So one that has no entry takes theirs.
    Value with_likenesses(const Value& table) const;

private:
    std::array<MaterialInfo, id_count> by_id_;
    std::array<bool, id_count> solid_{};
    std::vector<std::string> names_;
    /// Of each material that is like another: its name, then that one's, and so on.
    std::vector<std::vector<std::string>> lineages_;
};

}  // namespace retick
