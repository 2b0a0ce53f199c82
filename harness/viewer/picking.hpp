#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/viewer/geometry.hpp"
#include "sim/engine/schedule/view.hpp"
#include "sim/space/ground.hpp"
#include "sim/space/occupant.hpp"

namespace retick::viewer {

struct Hit {
    Int3 voxel;
    /// Out of the face that the ray entered by. It is zero on the world's bare floor, where `voxel` is empty.
    Int3 normal;
    /// The occupant that was met, if any.
    std::optional<space::OccupantId> occupant;
};

/// Finds what the pointer is on, in one tick. It has its own copy of the occupants, because it is asked while another
/// thread renders, where a presenter may bring their shared index up to date.
class Picker {
public:
    explicit Picker(const View& view);

    const View& view() const { return view_; }
    /// The first voxel or occupant along a ray, or else where it meets the world's floor. With any `nouns`, it passes
    /// through all other occupants, and it always passes through `ignored`.
    std::optional<Hit> pick(const Ray& ray, std::span<const std::string> nouns = {},
                            space::OccupantId ignored = {}) const;
    /// Null once it has gone.
    const space::Occupant* find(space::OccupantId id) const;
    /// The voxel at an occupant's middle; nothing once it has gone.
    std::optional<Int3> middle_of(space::OccupantId id) const;
    /// The solid ones that reach into a box.
    std::vector<const space::Occupant*> solids_in(const Box& box) const;
    /// Those that players drive.
    std::vector<const space::Occupant*> players() const;

    /// From now on, rays meet the terrain in this box as it is at this moment, with its ramps as cubes.
    void freeze_terrain(const Box& box);

private:
    struct Target {
        space::Occupant occupant;
        std::string_view noun;
    };
    static constexpr int block_side = 8;
    using Block = std::bitset<std::size_t{block_side} * block_side * block_side>;

    static Int3 block_of(Int3 voxel) { return {voxel.x / block_side, voxel.y / block_side, voxel.z / block_side}; }
    static std::size_t index_in_block(Int3 voxel) {
        return (voxel.z % block_side * block_side + voxel.y % block_side) * block_side + voxel.x % block_side;
    }
    std::optional<space::GroundHit> first_ground(const space::Ray& ray) const;

    View view_;
    std::vector<Target> targets_;
    /// Which voxels were filled, by the block's place.
    std::map<Int3, Block> frozen_;
};

}  // namespace retick::viewer
