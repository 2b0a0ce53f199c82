#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "harness/viewer/hud.hpp"
#include "sim/space/occupant.hpp"

namespace retick::viewer {

/// What the inspector shows, of a voxel or of an occupant.
struct Inspection {
    using Target = std::variant<Int3, space::OccupantId>;

    Target target;
    std::string title;
    /// The voxels to mark; nothing while an occupant is not in the world.
    std::optional<Box> outline;
    std::vector<Fact> facts;
};

/// Of a voxel: what the systems say of it, then each grid's record there that is not zero. Of an occupant: what its
/// owner publishes, then the columns of its row that are not zero.
Inspection inspection_of(const Simulation& simulation, const Inspection::Target& target);

}  // namespace retick::viewer
