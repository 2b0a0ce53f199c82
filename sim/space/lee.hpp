#pragma once

#include <optional>
#include <vector>

#include "sim/space/ground.hpp"
#include "sim/space/occupants.hpp"

namespace retick::space {

/// Where a wind does not reach. Terrain stops it, and so does a windbreak: a solid thing of some material that is
/// immovable, or has at least 200 kg. Make it outside a parallel pass, as Occupants.
class Lee {
public:
    /// Only the direction of `wind` matters, and a calm has no lee. It must not outlive the turn.
    Lee(const View& view, Vec3 wind);

    /// In voxels: how far away what shelters a point can be.
    static int reach(const World& world);

    /// Whether a point has a roof over it, and within 12 m upwind either a wall or still more roof.
    bool is_indoors(Vec3 point) const;
    /// Whether a point is indoors, or at most 3 m behind a wall, under a line that falls from its top by one in four.
    bool contains(Vec3 point) const;
    /// The things that have a lee, in order of id; none in a calm.
    std::vector<Occupant> windbreaks() const;

private:
    bool has_roof(Vec3 point) const;
    bool is_stopped(Vec3 point, Vec3 way) const;
    bool meets_windbreak(const Ray& ray) const;

    Ground ground_;
    Grid3<MaterialId>::Reader material_;
    bool is_calm_;
    /// From a point to the furthest top of a wall that shelters it in the open.
    Vec3 to_crest_;
    /// Likewise to the furthest wall of its room, and to the highest roof.
    Vec3 to_wall_;
    Vec3 to_roof_;
    /// All that can be solid; nothing in a calm, or if none is.
    std::optional<Occupants> solids_;
};

}  // namespace retick::space
