#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/space/publishing.hpp"

namespace retick::space {

class KindIndex;

/// The things of all systems, found by place. Making one brings the one shared index up to date, at the cost of what
/// has changed, so make it outside a parallel pass; it may then be asked from any thread. It shows the things as they
/// were at that moment, and what it returns holds until another is made.
///
/// Lists are in the order in which the owners run, and then in order of id.
class Occupants {
public:
    /// Says which things a query is about.
    using Filter = std::function<bool(const Occupant&)>;

    /// Of every kind.
    explicit Occupants(const View& view);
    /// Of one table, which spares the work for the others. There are none if it is not published.
    Occupants(const View& view, const FieldName& table);
    /// Of the kinds that `wanted` accepts.
    Occupants(const View& view, const std::function<bool(const OccupantKind&)>& wanted);

    /// Of the kinds that can be solid, without those of one table: all that the owner of that table collides with.
    static Occupants obstacles_to(const View& view, const FieldName& table);

    /// Whether any of them is solid.
    bool has_solids() const;
    /// The solid ones that have a velocity or a spin. It costs what it finds.
    std::vector<const Occupant*> moving_solids() const;
    /// Whether the owner of a thing of these kinds answers an Impulse.
    bool can_be_pushed(OccupantId id) const;
    /// Null if it has gone.
    const Occupant* find(OccupantId id) const;
    /// What its owner calls it; empty for a kind that is not among these.
    std::string_view noun_of(OccupantId id) const;
    /// Every one of them.
    std::vector<const Occupant*> all() const;
    /// Those whose bounds overlap a box.
    std::vector<const Occupant*> in(const Aabb& box) const;
    /// Those whose bounds come within `radius` voxels of a point. The radius is from 0 to 8,192.
    std::vector<const Occupant*> near(Vec3 point, Fixed radius) const;
    /// The nearest of those that `filter` accepts, and the first in order on a tie; null if there is none.
    const Occupant* nearest(Vec3 point, Fixed radius, const Filter& filter = {}) const;
    /// The first that contains a point, by its shape if it has one; null if there is none.
    const Occupant* at(Vec3 point) const;
    /// The first along a ray of those that `filter` accepts.
    std::optional<OccupantHit> raycast(const Ray& ray, const Filter& filter = {}) const;

private:
    /// Those that reach into some voxels.
    std::vector<const Occupant*> in_cells(const Box& cells) const;

    std::vector<const KindIndex*> kinds_;
};

}  // namespace retick::space
