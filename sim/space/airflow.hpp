#pragma once

#include <functional>
#include <optional>

#include "sim/space/ground.hpp"
#include "sim/space/occupants.hpp"

namespace retick::space {

/// Whether a thing keeps out air, rain and flames as terrain does: it is solid, and of some material.
inline bool is_barrier(const Occupant& occupant) {
    return occupant.is_solid && occupant.material != air;
}

/// The cells of a coarse grid of air, `side` voxels wide. Each stands for the air at its middle, so that a wall or a
/// roof of any thickness parts two of them. It may be asked from any thread.
class AirCells {
public:
    /// It must not outlive the simulation.
    AirCells(const View& view, int side) : ground_(view), side_(side) {}

    /// Of a cell, in voxels.
    int side() const { return side_; }
    /// The voxel that stands for a cell. That of a cell which the world's edge cuts lies within the world.
    Int3 middle_of(Int3 cell) const;
    /// Whether that voxel is solid terrain.
    bool is_buried(Int3 cell) const { return ground_.is_solid(middle_of(cell)); }
    /// The cell whose air is at a voxel: the one that holds it, or the next where terrain parts it from that one's
    /// middle. Nothing if that lies outside the world.
    std::optional<Int3> cell_of(Int3 voxel) const;
    /// Says whether something besides terrain lies between two voxels.
    using Barrier = std::function<bool(Int3 from, Int3 to)>;
    /// Whether terrain, and `is_barred` if it is given, leave a way from a cell to the one that is a face's `step`
    /// away.
    bool is_clear(Int3 cell, Int3 step, const Barrier& is_barred = {}) const;

    /// An upright shaft that may be too narrow to hold the middle of any cell.
    struct Flue {
        /// Its lowest voxel, at the height of the middle of the cell that it drains.
        Int3 foot;
        /// Its highest, at that of the outlet's middle.
        Int3 head;
        /// The cell into which it opens. It may lie outside the world.
        Int3 outlet;
    };
    /// One that leads through the terrain over a cell, if there is any.
    std::optional<Flue> flue_above(Int3 cell) const;

private:
    /// Goes up from a voxel of a cell until it can reach the middle of another.
    std::optional<Flue> climb(Int3 cell, Int3 foot) const;

    Ground ground_;
    int side_;
};

/// Where smoke and vapour can go among terrain and things. Make it outside a parallel pass, as Occupants.
class Airflow : public AirCells {
public:
    /// It must not outlive the turn.
    Airflow(const View& view, int side);

    /// Whether air passes from a cell to the one that is a face's `step` away. It may always leave a thing that it is
    /// in.
    bool is_open(Int3 cell, Int3 step) const;
    /// The cell to which a flow along `step` takes the air of another: on, or else up over what is in the way or
    /// through a flue, or else nowhere. It may lie outside the world.
    Int3 downstream(Int3 cell, Int3 step) const;

private:
    /// Whether a thing lies between two voxels.
    bool is_barred(Int3 from, Int3 to) const;

    Occupants things_;
    bool has_solids_;
};

}  // namespace retick::space
