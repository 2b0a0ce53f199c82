#pragma once

#include <cstdint>
#include <optional>

#include "sim/engine/schedule/view.hpp"

// What other systems and presenters may read of fire. While the system is off all of it is zero: nothing burns.

namespace retick::fire {

/// How hard a voxel of terrain burns: 0 if it does not, then from 1 (embers) to `full_flame`.
inline constexpr Grid3<std::uint8_t> flame{"fire.flame"};
/// The most that `flame` holds.
inline constexpr int full_flame = 255;

/// How hard things burn in each voxel that they fill, on the same scale. It follows them 30 times a second.
inline constexpr Grid3<std::uint8_t> thing_flame{"fire.thing_flame"};

/// The heat in a voxel that can burn, which catches at `ignition_heat`. It fades once the flames have gone.
inline constexpr Grid3<std::uint16_t> heat{"fire.heat"};
/// In the unit of `heat`.
inline constexpr int ignition_heat = 16384;

/// A coarse grid, whose cells are `smoke_cell` voxels wide. At `thick_smoke` a cell hides about half of what is
/// behind it.
inline constexpr Grid3<std::uint16_t> smoke{"fire.smoke"};
/// The side of a cell of `smoke`, in voxels.
inline constexpr int smoke_cell = 8;
/// In the unit of `smoke`.
inline constexpr int thick_smoke = 16384;

/// What rises where a fire is put out, in the cells and the unit of `smoke`.
inline constexpr Grid3<std::uint16_t> steam{"fire.steam"};

/// The ball of flame of a blast.
struct Fireball {
    /// How long it is kept.
    static constexpr std::uint32_t life_ticks = 40;

    /// Its middle, in voxels.
    Vec3 at;
    /// How far it lights fuel, in voxels.
    Fixed radius;
    /// The tick of the blast.
    std::uint32_t born_at = 0;

    /// See Columns.
    static void columns(Columns<Fireball>& add) {
        add("at", &Fireball::at);
        add("radius", &Fireball::radius);
        add("born_at", &Fireball::born_at);
    }
};
/// Those of the latest blasts.
inline constexpr Table<Fireball> fireballs{"fire.fireballs"};

/// Calls `visit(Int3 voxel, int flame)` for each burning voxel of a box of `flame` or `thing_flame`, in a fixed order.
template <class Visit>
void for_each_flame_in(const Grid3<std::uint8_t>::Reader& grid, const Box& box, Visit&& visit) {
    grid.layout().for_each_chunk(box, [&](ChunkId chunk) {
        if (!grid.field().is_stored(chunk)) return;
        const auto cells = grid.leaf(chunk);
        grid.layout().cells(chunk).clipped(box).for_each([&](Int3 voxel) {
            if (const int strength = cells[Layout::index_in_leaf(voxel)]; strength != 0) visit(voxel, strength);
        });
    });
}

/// What terrain is burning.
class Flames {
public:
    /// While `fire` is off, nothing burns.
    explicit Flames(const View& view) : flame_(view.read(flame)), smoke_(view.read(smoke)) {}

    /// Whether a voxel of terrain has any flame.
    bool is_burning(Int3 voxel) const { return flame_.at(voxel) != 0; }
    /// From 0 to 1.
    Fixed strength(Int3 voxel) const { return Fixed::from_raw(flame_.at(voxel) * Fixed::unit / full_flame); }
    /// The smoke around a voxel of the world, where 1 is thick.
    Fixed smoke_at(Int3 voxel) const {
        const Int3 cell{voxel.x / smoke_cell, voxel.y / smoke_cell, voxel.z / smoke_cell};
        return Fixed::from_raw(smoke_.at(cell) * (Fixed::unit / thick_smoke));
    }

    /// Calls `visit(Int3 voxel, int flame)` for each burning voxel, in a fixed order. It costs what burns.
    template <class Visit>
    void for_each(Visit&& visit) const {
        for (const ChunkId chunk : flame_.field().stored_chunks()) visit_leaf(chunk, visit);
    }
    /// Likewise within a box. It also costs a look at each leaf of the box.
    template <class Visit>
    void for_each_in(const Box& box, Visit&& visit) const {
        for_each_flame_in(flame_, box, visit);
    }
    /// The nearest burning voxel within `reach` voxels.
    std::optional<Int3> nearest(Int3 from, int reach) const {
        std::optional<Int3> found;
        std::int64_t least = std::int64_t{reach} * reach + 1;
        for_each_in(Box{from, from}.grown(reach), [&](Int3 voxel, int /*flame*/) {
            const Int3 way = voxel - from;
            const std::int64_t squared =
                std::int64_t{way.x} * way.x + std::int64_t{way.y} * way.y + std::int64_t{way.z} * way.z;
            if (squared >= least) return;
            least = squared;
            found = voxel;
        });
        return found;
    }

private:
    template <class Visit>
    void visit_leaf(ChunkId chunk, Visit&& visit) const {
        const Int3 origin = flame_.layout().origin(chunk);
        const auto cells = flame_.leaf(chunk);
        for (int index = 0; index < leaf_cells; ++index) {
            if (cells[index] != 0) visit(origin + Layout::offset_in_leaf(index), int{cells[index]});
        }
    }

    Grid3<std::uint8_t>::Reader flame_;
    Grid3<std::uint16_t>::Reader smoke_;
};

}  // namespace retick::fire
