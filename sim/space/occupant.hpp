#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "sim/space/edit.hpp"
#include "sim/space/pose.hpp"
#include "sim/space/ray.hpp"

namespace retick::space {

/// Names one thing of any system, and may be stored in a field. All zeros is nothing. Once the thing has gone its id
/// finds nothing, even if another has taken its slot.
struct OccupantId {
    /// The `kind_of` the table that holds it.
    std::uint32_t kind = 0;
    /// Its row there.
    RowId row = 0;

    /// The number by which a table's rows are known. It follows from the table's name alone.
    static constexpr std::uint32_t kind_of(const FieldName& table) { return static_cast<std::uint32_t>(table.key); }
    /// The id of a row of a table.
    static constexpr OccupantId of(const FieldName& table, RowId row) { return {kind_of(table), row}; }
    /// Whether it is a row of that table.
    constexpr bool is_in(const FieldName& table) const { return kind == kind_of(table); }

    /// By kind, and then by row.
    friend constexpr auto operator<=>(const OccupantId&, const OccupantId&) = default;
    /// See Columns.
    static void columns(Columns<OccupantId>& add) {
        add("kind", &OccupantId::kind);
        add("row", &OccupantId::row);
    }
};

/// A thing's own voxels, its cells. The corner of the cell (0, 0, 0) lies at the origin of its pose.
struct VoxelShape {
    /// Every cell that is not air lies within this, and within ±4,096.
    Box cells;
    /// The side of a cell, in voxels of the world, from 1/64 to 64.
    Fixed cell_side = Fixed::whole(1);
    /// What one of `cells` holds. It is called from any thread, and always gives the same.
    std::function<terrain::Voxel(Int3 cell)> at;

    /// The box around the cells, in voxels along the thing's own axes.
    Aabb bounds() const { return {Aabb::of(cells).low * cell_side, Aabb::of(cells).high * cell_side}; }
};

struct Occupant;

/// Where a ray meets an occupant.
struct OccupantHit {
    /// Never null.
    const Occupant* occupant = nullptr;
    /// In voxels.
    Vec3 point;
    /// Of length 1, out of the face that was met; zero if the ray began inside.
    Vec3 normal;
    /// From the ray's start, in voxels.
    Fixed distance;
};

/// A thing in the world, as its owner shows it to all other systems.
struct Occupant {
    /// The box around it, in voxels. Without a shape, it fills this.
    Aabb bounds;
    /// Where it is and which way it faces.
    Pose pose;
    /// Of the middle of its bounds, in voxels a tick. Others know by this and its spin that it moves: a thing that has
    /// neither carries nothing along, and wakes no body that it comes up against.
    Vec3 velocity;
    /// In radians a tick, about the world's axes.
    Vec3 spin;
    /// In grams; 0 if nothing can move it.
    std::int64_t mass_g = 0;
    /// What it is mostly made of; air if it is of no material, as an animal is.
    MaterialId material = air;
    /// Whether it stops and bears other things.
    bool is_solid = true;
    /// Whether a player drives it.
    bool is_player = false;
    /// Optional.
    std::shared_ptr<const VoxelShape> shape;
    /// Beside that of water, up to 64, for a thing that fills only a part of its shape or bounds, as a person does.
    /// With 0 it fills them, and its density follows from its mass.
    Fixed density;
    /// The index fills this in.
    OccupantId id;

    /// Whether a point, in voxels, lies in its shape, or else in its bounds.
    bool contains(Vec3 point) const;
    /// The velocity of its part that is nearest to a point, in voxels a tick.
    Vec3 velocity_at(Vec3 point) const { return velocity + cross(spin, bounds.nearest_to(point) - bounds.middle()); }
    /// Where a ray first meets its shape, or else its bounds.
    std::optional<OccupantHit> hit_by(const Ray& ray) const;
};

}  // namespace retick::space
