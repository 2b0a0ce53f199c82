#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "sim/space/occupant.hpp"

// What fire keeps of the occupants of other systems, for presenters to read.

namespace retick::fire {

/// An occupant that fire has heated or marked.
struct Thing {
    /// Which.
    space::OccupantId occupant;
    /// The origin and the three axes of its Lattice at fire's last step.
    std::array<Vec3, 4> pose{};
    /// The side of its cells, in voxels.
    Fixed side;
    /// Of its fastest part at that step, in voxels a tick.
    Fixed speed;
    /// 1 while any of its cells is hot or burns.
    std::uint32_t is_warm = 0;

    /// Where a cell was at that step, in voxels.
    Vec3 middle_of(Int3 cell) const {
        return space::Pose{pose[0], pose[1], pose[2], pose[3]}.point(Vec3::centre_of(cell) * side);
    }

    /// See Columns.
    static void columns(Columns<Thing>& add) {
        add("occupant", &Thing::occupant);
        add("pose", &Thing::pose);
        add("side", &Thing::side);
        add("speed", &Thing::speed);
        add("is_warm", &Thing::is_warm);
    }
};

/// One cell of a Thing.
struct ThingCell {
    /// In its Lattice.
    std::array<std::int16_t, 3> place{};
    /// As in `fire.heat`.
    std::uint16_t heat = 0;
    /// The steps for which it has burnt as `material`.
    std::uint16_t burnt = 0;
    /// As in `fire.flame`.
    std::uint8_t flame = 0;
    /// What fire has made of it, which its owner need not follow. It is air once nothing is left to burn.
    MaterialId material = air;

    /// A cold cell.
    static constexpr ThingCell of(Int3 at, MaterialId made_of) {
        const auto part = [](std::int32_t value) { return static_cast<std::int16_t>(value); };
        return {.place = {part(at.x), part(at.y), part(at.z)}, .material = made_of};
    }
    /// Its place.
    constexpr Int3 at() const { return {place[0], place[1], place[2]}; }
    /// Whether it is hot or burns.
    constexpr bool is_warm() const { return heat != 0 || flame != 0; }

    /// See Columns.
    static void columns(Columns<ThingCell>& add) {
        add("place", &ThingCell::place);
        add("heat", &ThingCell::heat);
        add("burnt", &ThingCell::burnt);
        add("flame", &ThingCell::flame);
        add("material", &ThingCell::material);
    }
    /// Whether all members are the same.
    friend bool operator==(const ThingCell&, const ThingCell&) = default;
};

/// The occupants that are warm, or that fire has marked.
inline constexpr Table<Thing> things{"fire.things"};
/// Under the id of each, those of its cells that are, in order of x, y and z.
inline constexpr Blob<ThingCell> thing_cells{"fire.thing_cells"};

/// The cells in which an occupant burns: those of its shape, or else the skin of its bounds, like a crate's.
class Lattice {
public:
    /// It keeps no reference to the occupant.
    explicit Lattice(const space::Occupant& occupant);

    /// What the owner says that any cell is made of.
    MaterialId at(Int3 cell) const;
    /// In voxels of the world.
    Vec3 middle_of(Int3 cell) const { return pose.point(Vec3::centre_of(cell) * side); }
    /// The cell that holds a point near the thing.
    Int3 cell_at(Vec3 point) const { return (pose.local(point) / side).cell(); }
    /// Whether the cells are those of a shape.
    bool has_shape() const { return shape_ != nullptr; }
    /// Whether it is one cell, as a piece of debris is.
    bool is_single() const { return cells.low == cells.high; }

    /// All that is not air lies within these.
    Box cells;
    /// Of a cell, in voxels.
    Fixed side;
    /// The corner of the cell (0, 0, 0), and the axes.
    space::Pose pose;

private:
    std::shared_ptr<const space::VoxelShape> shape_;
    MaterialId material_;
};

}  // namespace retick::fire
