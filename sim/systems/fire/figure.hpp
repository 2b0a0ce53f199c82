#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "sim/engine/schedule/row_index.hpp"
#include "sim/space/occupants.hpp"
#include "sim/systems/fire/rules.hpp"
#include "sim/systems/fire/surroundings.hpp"
#include "sim/systems/fire/things.hpp"

namespace retick::fire {

struct ThingsByOccupant {
    static constexpr const auto& table = things;
    static std::uint64_t key_of(space::OccupantId id) { return std::uint64_t{id.kind} << 32 | id.row; }
    static RowKey key(const Thing& thing) { return key_of(thing.occupant); }
};

struct WarmThings {
    static constexpr const auto& table = things;
    static RowKey key(const Thing& thing) { return thing.is_warm != 0 ? ThingsByOccupant::key(thing) : std::nullopt; }
};

/// What fire keeps of an occupant; none if it has left it alone. Ask outside parallel passes.
std::span<const ThingCell> cells_of(const View& view, space::OccupantId occupant);
/// Replaces them, and notes where the thing is. They are in order.
void store_cells(Tick& tick, const space::Occupant& occupant, std::span<const ThingCell> cells);

/// What the open faces of a cell meet.
struct Airing {
    bool has_air = false;
    /// The voxel of the water that puts it out.
    std::optional<Int3> water;
    /// Whether that water takes its heat too.
    bool is_cooled = false;
    /// That of its wettest face, and where that is.
    Fixed wetness;
    Int3 wettest;
};

/// A thing as fire has left it: its owner's cells, under those that fire keeps. It remembers what it has asked the
/// owner, so each task has its own.
class Figure {
public:
    Figure(const space::Occupant& occupant, std::span<const ThingCell> kept, const Surroundings& surroundings);

    const Lattice& lattice() const { return lattice_; }
    MaterialId at(Int3 cell);
    /// Whether a cell burnt when this was made.
    bool is_lit(Int3 cell) { return marks_[cell].is_lit; }
    /// False if no water or rain is near enough to put it out.
    bool may_be_doused() const { return is_near_water_ || may_be_wet_; }
    Airing airing_of(Int3 cell);

private:
    struct Mark {
        bool is_known = false;
        bool is_lit = false;
        MaterialId material = air;
    };

    /// Takes account of the rain on one open face of the cell at `middle`.
    void add_rain(Vec3 middle, Int3 beside, Airing& airing) const;

    Lattice lattice_;
    const Surroundings* surroundings_;
    space::Aabb bounds_;
    bool is_near_water_;
    bool may_be_wet_;
    space::VoxelMarks<Mark> marks_;
};

/// Changes single cells of any things, and writes each thing once. The occupants outlive it.
class ThingEditor {
public:
    explicit ThingEditor(Tick& tick) : tick_(&tick) {}

    /// A cell that fire does not keep yet begins cold, and of `material`.
    ThingCell& cell(const space::Occupant& occupant, Int3 place, MaterialId material);
    void save() const;

private:
    struct Edits {
        const space::Occupant* occupant = nullptr;
        std::map<Int3, ThingCell> cells;
    };

    Tick* tick_;
    std::map<space::OccupantId, Edits> edits_;
};

}  // namespace retick::fire
