#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/viewer/geometry.hpp"
#include "sim/engine/schedule/view.hpp"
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

    /// The first voxel or occupant along a ray, or else where it meets the world's floor. With any `nouns`, it passes
    /// through all other occupants.
    std::optional<Hit> pick(const Ray& ray, std::span<const std::string> nouns = {}) const;
    /// The voxel at an occupant's middle; nothing once it has gone.
    std::optional<Int3> middle_of(space::OccupantId id) const;

private:
    struct Target {
        space::Occupant occupant;
        std::string_view noun;
    };

    View view_;
    std::vector<Target> targets_;
};

}  // namespace retick::viewer
