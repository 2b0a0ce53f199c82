#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/engine/schedule/setup.hpp"

// A body is drawn in model voxels, with x forward, y left and z up.

namespace retick::animals {

/// What moves a part against its parent.
enum class Role : std::uint8_t { rigid, head, tail, thigh, shin, wing, spine };

/// A rigid block of voxels.
struct Part {
    std::string name;
    /// An earlier part; -1 for the root.
    int parent = -1;
    Role role = Role::rigid;
    /// 1 for the left of a pair, -1 for the right, and 0 for a part that is not paired.
    int side = 0;
    Vec3 joint;
    /// In turns: how far a wing or a spine swings, and how far behind the beat.
    Fixed swing;
    Fixed lag;
    /// The yaw, pitch and roll that it takes at rest, in turns.
    Vec3 fold;
    Box bounds;
    /// In the order of `Box::for_each`: 0 for no voxel, or 1 more than the index of a colour.
    std::vector<std::uint8_t> voxels;

    int colour_at(Int3 cell) const {
        const Int3 at = cell - bounds.low;
        return voxels[(at.x * bounds.size().y + at.y) * bounds.size().z + at.z];
    }
};

/// Reads a table of parts, and returns them with each parent before its children. `colours` are the names that shapes
/// may use, and `what` names the species in errors. Throws InputError.
std::vector<Part> read_skeleton(Setup& setup, const Value& table, const std::vector<std::string>& colours,
                                const std::string& what);

}  // namespace retick::animals
