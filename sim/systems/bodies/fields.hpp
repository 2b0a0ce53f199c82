#pragma once

#include <array>
#include <cstdint>

#include "sim/space/occupant.hpp"
#include "sim/systems/bodies/real.hpp"

// Lengths are in voxels of the world, times in substeps and angles in radians. The unit of mass is a voxel of the world
// at a relative density of 1.

namespace retick::bodies {

/// How many times bodies are moved in a tick.
inline constexpr int substeps = 2;
/// A body's own voxels, its cells, have a side of `grade` sixteenths of the world's.
inline constexpr int world_grade = 16;
/// A cell may be split in thirds this many times.
inline constexpr int depth_max = 3;
/// How many pieces a split in thirds makes.
inline constexpr int pieces_per_split = 27;

/// The matter in a cell, or in a piece of one after some splits, in the ledger's unit.
constexpr std::int64_t matter_of(std::int64_t grade, int splits = 0) {
    std::int64_t matter = grade * grade * grade;
    for (int level = splits; level < depth_max; ++level) matter *= pieces_per_split;
    return matter;
}

/// A Box that can be stored.
struct Extent {
    /// Its first cell.
    Int3 low;
    /// Its last cell.
    Int3 high;

    /// From a Box.
    static constexpr Extent of(const Box& box) { return {box.low, box.high}; }
    /// As a Box.
    constexpr Box box() const { return {low, high}; }

    /// See Columns.
    static void columns(Columns<Extent>& add) {
        add("low", &Extent::low);
        add("high", &Extent::high);
    }
};

/// What holds a body.
enum class Hold : std::uint8_t {
    /// Nothing.
    free = 0,
    /// It is drawn towards its `goal`.
    grabbed = 1,
    /// It never moves or breaks.
    fixed = 2,
    /// Its middle is inside terrain, which holds it until that changes.
    buried = 3,
};

/// A rigid body.
struct Body {
    /// Of the centre of mass, in voxels, within the world.
    Vector position;
    /// From its own axes to the world's.
    Rotation rotation;
    /// In voxels a substep, up to 48.
    Vector velocity;
    /// In radians a substep, about the world's axes, up to 1/2.
    Vector spin;
    /// Where its centre of mass is drawn to while it is grabbed, in voxels.
    Vector goal;
    /// The size of its loads when its stress was last solved.
    Real solved_load;
    /// A hash of its name, or 0: see `body_named`.
    std::uint64_t name = 0;
    /// The voxels of the world that it may overlap.
    Extent bounds;
    /// The last tick in which it was not at rest.
    std::uint32_t moved_at = 0;
    /// When the first of its cracked cells breaks, or 0.
    std::uint32_t breaks_at = 0;
    /// 0 while it is awake. Bodies that sleep with the same number wake together.
    RowId island = 0;
    /// The stroke that it fell by, or 0.
    terrain::StrokeId stroke = 0;
    /// The highest load over strength of its cells, from 0 to 1024.
    Fixed peak_stress;
    /// What holds it.
    Hold hold = Hold::free;
    /// 1 once terrain has been put within its bounds, so that it may lie in terrain through no fault of its motion.
    std::uint8_t was_covered = 0;
    /// The side of its cells, in sixteenths of a voxel, from 4 to 64.
    std::uint8_t grade = world_grade;
    /// Whether it returns to the terrain after a rest.
    std::uint8_t settles = 0;

    /// Whether nothing can move it.
    bool is_immovable() const { return hold == Hold::fixed || hold == Hold::buried; }
    /// Whether it is stepped.
    bool is_awake() const { return island == 0 && !is_immovable(); }

    /// See Columns.
    static void columns(Columns<Body>& add) {
        add("position", &Body::position);
        add("rotation", &Body::rotation);
        add("velocity", &Body::velocity);
        add("spin", &Body::spin);
        add("goal", &Body::goal);
        add("solved_load", &Body::solved_load);
        add("name", &Body::name);
        add("bounds", &Body::bounds);
        add("moved_at", &Body::moved_at);
        add("breaks_at", &Body::breaks_at);
        add("island", &Body::island);
        add("stroke", &Body::stroke);
        add("peak_stress", &Body::peak_stress);
        add("hold", &Body::hold);
        add("was_covered", &Body::was_covered);
        add("grade", &Body::grade);
        add("settles", &Body::settles);
    }
};

/// One of a body's own voxels. It keeps its place in the body's grid when the body breaks apart.
struct Cell {
    /// As in `terrain.colour`.
    std::uint32_t colour = 0;
    /// In the body's grid, in cells.
    std::array<std::int16_t, 3> place{};
    /// A MaterialId, never air.
    std::uint16_t material_id = 0;

    /// The cell that holds a voxel at a place in the grid.
    static constexpr Cell of(Int3 at, terrain::Voxel voxel) {
        const auto part = [](std::int32_t value) { return static_cast<std::int16_t>(value); };
        return {voxel.colour, {part(at.x), part(at.y), part(at.z)}, voxel.material};
    }
    /// Its place.
    constexpr Int3 at() const { return {place[0], place[1], place[2]}; }
    /// Its material.
    constexpr MaterialId material() const { return static_cast<MaterialId>(material_id); }

    /// See Columns.
    static void columns(Columns<Cell>& add) {
        add("colour", &Cell::colour);
        add("place", &Cell::place);
        add("material", &Cell::material_id);
    }
};

/// How one cell bears up.
struct Strain {
    /// Load over strength, from 0 to 1024.
    Fixed stress;
    /// The tick in which a cracked cell breaks, or 0.
    std::uint32_t breaks_at = 0;

    /// See Columns.
    static void columns(Columns<Strain>& add) {
        add("stress", &Strain::stress);
        add("breaks_at", &Strain::breaks_at);
    }
};

/// The most points at which two boxes touch.
inline constexpr int contact_points_max = 4;

/// The impulses between two boxes in the last substep, from which the next one starts. Like all impulses between a
/// pair they are divided by the pair's reduced mass, which makes them speeds.
struct Contact {
    /// Across the normal, in voxels a substep.
    Vector friction;
    /// Of the friction about the normal, in voxels a substep.
    Real twist;
    /// Along the normal at each point, in voxels a substep, from 0 to 4096.
    std::array<Real, contact_points_max> normal_impulses{};
    /// From the body's centre of mass to each point.
    std::array<Vec3, contact_points_max> arms{};
    /// The other body; 0 for the terrain and the world's walls, and 2^31 or more for another system's thing.
    RowId other = 0;
    /// The key of the body's box.
    std::uint32_t box = 0;
    /// The key of the other's.
    std::uint32_t other_box = 0;
    /// How many points there are, from 1 to 4.
    std::uint32_t count = 0;

    /// See Columns.
    static void columns(Columns<Contact>& add) {
        add("friction", &Contact::friction);
        add("twist", &Contact::twist);
        add("normal_impulses", &Contact::normal_impulses);
        add("arms", &Contact::arms);
        add("other", &Contact::other);
        add("box", &Contact::box);
        add("other_box", &Contact::other_box);
        add("count", &Contact::count);
    }
};

/// What a joint leaves free.
enum class JointKind : std::uint32_t {
    /// Nothing.
    fixed = 0,
    /// A turn about its axis.
    hinge = 1,
    /// Any turn.
    ball = 2,
    /// Travel along its axis.
    slider = 3,
    /// All but getting further apart than its length.
    rope = 4,
};

/// Links two bodies, or the first to the world.
struct Joint {
    /// From the origin of each body's grid, along its own axes.
    std::array<Vector, 2> anchors{};
    /// The first body's rotation as the second saw it when they were joined.
    Rotation rest;
    /// The direction of a hinge or a slider, along the second body's axes.
    Vector axis;
    /// What it gave the first body in the last substep, over their reduced mass.
    Vector impulse;
    /// The same for the torque about the anchor.
    Vector twist;
    /// It breaks above this, as mass times speed in a substep. 0 is no limit.
    Real impulse_max;
    /// The same for the torque.
    Real twist_max;
    /// The least and the most travel: in voxels for a slider or a rope, and for a hinge the sine of half the angle.
    std::array<Real, 2> stops{};
    /// What its motor aims at, in radians or voxels a substep.
    Real motor_speed;
    /// The most that its motor gives, in the unit of `twist_max` or `impulse_max`. 0 is no motor.
    Real motor_max;
    /// 1 for each of the `stops` that it has.
    std::array<std::uint32_t, 2> has_stops{};
    /// The cells of each body that bear its load.
    std::array<Extent, 2> patches{};
    /// The second is 0 for the world.
    std::array<RowId, 2> ends{};
    /// What it leaves free.
    JointKind kind = JointKind::fixed;
    /// The tick in which it was made.
    std::uint32_t made_at = 0;

    /// See Columns.
    static void columns(Columns<Joint>& add) {
        add("anchors", &Joint::anchors);
        add("rest", &Joint::rest);
        add("axis", &Joint::axis);
        add("impulse", &Joint::impulse);
        add("twist", &Joint::twist);
        add("impulse_max", &Joint::impulse_max);
        add("twist_max", &Joint::twist_max);
        add("stops", &Joint::stops);
        add("motor_speed", &Joint::motor_speed);
        add("motor_max", &Joint::motor_max);
        add("has_stops", &Joint::has_stops);
        add("patches", &Joint::patches);
        add("ends", &Joint::ends);
        add("kind", &Joint::kind);
        add("made_at", &Joint::made_at);
    }
};

/// A push or a crush that has ticks left to act.
struct Force {
    /// Mass times speed, in each substep.
    Vector impulse;
    /// The cells that it is shared between.
    Extent patch;
    /// The body that it acts on.
    RowId body = 0;
    /// How many ticks it has left, at least 1; or `given`.
    std::int32_t ticks = 0;

    /// For an impulse that has changed the body's motion already, and has yet to stress it.
    static constexpr std::int32_t given = -1;

    /// See Columns.
    static void columns(Columns<Force>& add) {
        add("impulse", &Force::impulse);
        add("patch", &Force::patch);
        add("body", &Force::body);
        add("ticks", &Force::ticks);
    }
};

/// An explosion that has yet to go off.
struct Blast {
    /// Its middle, in voxels.
    Vector position;
    /// Mass times speed, for a voxel at a distance of one.
    Real power;
    /// In voxels, from 0 to 48.
    Real radius;
    /// The tick in which it goes off.
    std::int64_t due_at = 0;

    /// See Columns.
    static void columns(Columns<Blast>& add) {
        add("position", &Blast::position);
        add("power", &Blast::power);
        add("radius", &Blast::radius);
        add("due_at", &Blast::due_at);
    }
};

/// Another system's thing on which a body fell asleep. The body wakes if that thing goes, or is no longer there.
struct Support {
    /// Its id.
    space::OccupantId occupant;
    /// The low corner of its bounds at the time, in voxels.
    Vec3 low;
    /// The high one.
    Vec3 high;
    /// The body that sleeps.
    RowId body = 0;

    /// See Columns.
    static void columns(Columns<Support>& add) {
        add("occupant", &Support::occupant);
        add("low", &Support::low);
        add("high", &Support::high);
        add("body", &Support::body);
    }
};

/// A small cube of debris: a broken cell, or a part of one.
struct Piece {
    /// Of its middle, in voxels.
    Vector position;
    /// Only for the eye: it collides as a cube along the world's axes.
    Rotation rotation;
    /// In voxels a substep.
    Vector velocity;
    /// In radians a substep.
    Vector spin;
    /// As in `terrain.colour`.
    std::uint32_t colour = 0;
    /// The tick since which it has lain still, or 0.
    std::uint32_t rests_since = 0;
    /// The body that it lies on; 0 for the terrain, and 2^31 or more for water or another system's thing.
    RowId support = 0;
    /// The stroke that it fell by, or 0.
    terrain::StrokeId stroke = 0;
    /// How often its cell was split in thirds to make it, from 0 to 3.
    std::uint32_t splits = 0;
    /// Never air.
    MaterialId material = air;
    /// That of the body that it broke from.
    std::uint8_t grade = world_grade;
    /// 1 if it returns to the terrain after a rest.
    std::uint16_t settles = 0;

    /// Its `splits`, in range.
    int depth() const { return static_cast<int>(std::min<std::uint32_t>(splits, depth_max)); }
    /// In the ledger's unit.
    std::int64_t matter() const { return matter_of(grade, depth()); }
    /// In voxels.
    Real side() const { return Real::ratio(grade, world_grade * std::array{1, 3, 9, 27}[depth()]); }

    /// See Columns.
    static void columns(Columns<Piece>& add) {
        add("position", &Piece::position);
        add("rotation", &Piece::rotation);
        add("velocity", &Piece::velocity);
        add("spin", &Piece::spin);
        add("colour", &Piece::colour);
        add("rests_since", &Piece::rests_since);
        add("support", &Piece::support);
        add("stroke", &Piece::stroke);
        add("splits", &Piece::splits);
        add("material", &Piece::material);
        add("grade", &Piece::grade);
        add("settles", &Piece::settles);
    }
};

/// The matter of one material that is no longer drawn or moved.
struct Dust {
    /// In the ledger's unit: see `matter_of`.
    std::int64_t matter = 0;

    /// See Columns.
    static void columns(Columns<Dust>& add) { add("matter", &Dust::matter); }
};

/// What has happened so far, for probes.
struct Tally {
    /// The cells of bodies that have broken.
    std::int64_t cells_broken = 0;
    /// The joints that have broken.
    std::int64_t joints_broken = 0;
    /// The blasts that have gone off.
    std::int64_t blasts = 0;

    /// See Columns.
    static void columns(Columns<Tally>& add) {
        add("cells_broken", &Tally::cells_broken);
        add("joints_broken", &Tally::joints_broken);
        add("blasts", &Tally::blasts);
    }
};

/// The rigid bodies.
inline constexpr Table<Body> body_table{"bodies.body"};
/// Under each body's id, its cells, in order of x, y and z.
inline constexpr Blob<Cell> cell_lists{"bodies.cells"};
/// Under each body's id, one for each of its cells, or none.
inline constexpr Blob<Strain> strain_lists{"bodies.strains"};
/// Under each body's id, the contacts that it keeps.
inline constexpr Blob<Contact> contact_lists{"bodies.contacts"};
/// The joints.
inline constexpr Table<Joint> joint_table{"bodies.joint"};
/// The pushes and crushes that still act.
inline constexpr Table<Force> force_table{"bodies.force"};
/// The explosions of commands and explosives that have yet to go off.
inline constexpr Table<Blast> blast_table{"bodies.blast"};
/// The explosions that other systems asked for since the last step. All other systems have heard of them already.
inline constexpr Table<Blast> requested_blast_table{"bodies.requested_blast"};
/// What sleeping bodies lie on, other than terrain and each other.
inline constexpr Table<Support> support_table{"bodies.support"};
/// The pieces of debris.
inline constexpr Table<Piece> debris_table{"bodies.debris"};
/// One record under each material's id.
inline constexpr Blob<Dust> dust_heaps{"bodies.dust"};
/// What has happened so far.
inline constexpr Global<Tally> tally{"bodies.tally"};

/// Matter that commands made into bodies, less what they deleted.
inline constexpr Account placed{"ledger.bodies_placed"};
/// Matter that came from the terrain, less what returned to it.
inline constexpr Account exchanged{"ledger.bodies_terrain"};
/// Explosive that went off; never positive.
inline constexpr Account detonated{"ledger.bodies_detonated"};

}  // namespace retick::bodies
