#include "sim/systems/water/moorings.hpp"

#include <algorithm>
#include <memory>

#include "sim/space/materials.hpp"
#include "sim/space/terrain_fields.hpp"
#include "sim/systems/water/reservoirs.hpp"
#include "sim/systems/water/row_book.hpp"
#include "sim/systems/water/stance.hpp"

namespace retick::water {
namespace {

/// A thing is at rest while no part of it is faster than this, in voxels a tick.
constexpr Fixed resting_speed = Fixed::ratio(1, 128);
/// It stays moored until it has moved so many voxels.
constexpr Fixed mooring_play = Fixed::ratio(1, 4);
/// It stands on the ground if the gap is less than this, in voxels.
constexpr Fixed footing_gap = Fixed::ratio(1, 8);

struct Mooring {
    space::OccupantId thing;
    Stance stance;
    /// The cells of an immovable thing's shape, which has no mass to show that it has changed.
    std::int64_t cells = 0;

    static void columns(Columns<Mooring>& add) {
        add("thing", &Mooring::thing);
        add("at", &Mooring::stance);
        add("cells", &Mooring::cells);
    }
};

constexpr Table<Mooring> moorings{"water.moorings"};

/// The counts of cells of the shapes last seen. It is a cache.
class CellCounts {
public:
    std::int64_t of(const space::Occupant& thing) {
        if (thing.mass_g != 0 || !thing.shape) return 0;
        auto& [shape, count] = counts_[thing.id];
        if (std::exchange(shape, thing.shape) == thing.shape) return count;
        std::int64_t solid = 0;
        thing.shape->cells.for_each([&](Int3 cell) { solid += thing.shape->at(cell).material != air ? 1 : 0; });
        return count = solid;
    }
    void forget(space::OccupantId id) { counts_.erase(id); }

private:
    std::map<space::OccupantId, std::pair<std::shared_ptr<const space::VoxelShape>, std::int64_t>> counts_;
};

/// Water gets past a person or an animal, which does not fill its bounds.
bool holds_water_back(const space::Occupant& thing) {
    return thing.is_solid && thing.density == Fixed{} && (thing.material != air || thing.mass_g == 0);
}

bool is_at_rest(const space::Occupant& thing) {
    const std::int64_t rim = multiply_shift(length(thing.spin).raw, length(thing.bounds.size()).raw, voxel_bits + 1);
    return length(thing.velocity).raw + rim <= resting_speed.raw;
}

/// Writes `moored` anew in the columns of a box, from the things that are moored there.
class Stamper {
public:
    Stamper(Tick& tick, const space::Occupants& occupants, const RowBook<Mooring>& book)
        : materials_(&tick.shared<Materials>()),
          terrain_(tick.read(terrain::material)),
          moored_(tick.write(moored)),
          occupants_(&occupants),
          book_(&book),
          world_(tick.world().bounds()) {}

    /// Returns the box of what has changed.
    Box stamp(Box box) {
        changed_ = {{0, 0, 0}, {-1, -1, -1}};
        box.high.z = world_.high.z;
        box = box.clipped(world_);
        if (box.empty()) return changed_;
        things_ = occupants_->in(space::Aabb::of(box));
        std::erase_if(things_, [&](const space::Occupant* thing) { return book_->row_of(thing->id) == 0; });
        Box{box.low, {box.high.x, box.high.y, box.low.z}}.for_each([&](Int3 foot) { stamp_column(foot); });
        if (!changed_.empty()) moored_.layout().for_each_chunk(changed_, [&](ChunkId leaf) { moored_.compact(leaf); });
        return changed_;
    }

private:
    bool is_ground(Int3 voxel) const { return voxel.z < 0 || materials_->is_solid(terrain_.at(voxel)); }

    Held held_at(Int3 voxel) const {
        const Int3 below = voxel - Int3{0, 0, 1};
        Held held = Held::no;
        for (const space::Occupant* thing : in_column_) {
            Vec3 point = Vec3::centre_of(voxel);
            if (!thing->contains(point) || is_ground(voxel)) continue;
            if (thing->mass_g == 0) return Held::fixed;
            point.z = Fixed::whole(voxel.z) + footing_gap;
            if (moored_.at(below) != Held::no || (is_ground(below) && thing->contains(point))) held = Held::standing;
        }
        return held;
    }

    void stamp_column(Int3 foot) {
        in_column_.clear();
        int top = foot.z;
        for (const space::Occupant* thing : things_) {
            const Box cells = thing->bounds.cells();
            if (!cells.contains(Int3{foot.x, foot.y, cells.low.z})) continue;
            in_column_.push_back(thing);
            top = std::max(top, cells.high.z);
        }
        for (Int3 voxel = foot; voxel.z <= world_.high.z; ++voxel.z) {
            if (voxel.z > top && !moored_.field().is_stored(moored_.layout().leaf_of(voxel))) {
                voxel.z |= leaf_side - 1;
                continue;
            }
            const Held held = voxel.z <= top ? held_at(voxel) : Held::no;
            if (held == moored_.at(voxel)) continue;
            moored_.set(voxel, held);
            changed_ = changed_.empty() ? Box{voxel, voxel} : changed_.joined({voxel, voxel});
        }
    }

    const Materials* materials_;
    Grid3<MaterialId>::Reader terrain_;
    Grid3<Held>::Writer moored_;
    const space::Occupants* occupants_;
    const RowBook<Mooring>* book_;
    Box world_;
    Box changed_;
    std::vector<const space::Occupant*> things_;
    std::vector<const space::Occupant*> in_column_;
};

}  // namespace

void declare_moorings(Setup& setup) {
    setup.owns(moored, "The voxels that things at rest keep water out of: 1 for one that can move, and 2 otherwise");
    setup.owns(moorings, "The things at rest in or near water, and how each lay when it came to rest");
}

Remoored update_moorings(Tick& tick, const space::Occupants& occupants, std::span<const space::OccupantId> ids,
                         Moor where) {
    auto& book = tick.cache<RowBook<Mooring>>();
    auto& counts = tick.cache<CellCounts>();
    book.open(tick, moorings);
    const auto table = tick.write(moorings);
    const WetTiles wet_tiles(tick);
    Remoored result;
    std::vector<Box> stale;
    for (const space::OccupantId id : ids) {
        const space::Occupant* thing = occupants.find(id);
        const bool can_moor = thing != nullptr && holds_water_back(*thing);
        if (const Mooring* old = table.find(book.row_of(id))) {
            const bool is_in_place = can_moor && old->stance.is_near(Stance::of(*thing), mooring_play);
            if (is_in_place && old->cells == counts.of(*thing)) continue;
            result.is_any_gone = result.is_any_gone || thing == nullptr || is_in_place;
            stale.push_back(old->stance.cells().grown(1));
            table.erase(book.row_of(id));
            book.forget(id);
            counts.forget(id);
        }
        if (!can_moor || !is_at_rest(*thing)) continue;
        if (where == Moor::near_water && !wet_tiles.meet(thing->bounds.cells().grown(mooring_reach))) continue;
        book.note(id, table.insert({id, Stance::of(*thing), counts.of(*thing)}));
        stale.push_back(thing->bounds.cells());
    }
    book.close(tick, moorings);
    Stamper stamper(tick, occupants, book);
    for (const Box& box : stale) {
        if (const Box changed = stamper.stamp(box); !changed.empty()) result.boxes.push_back(changed);
    }
    return result;
}

bool has_moorings(const View& view) {
    return view.read(moorings).last_id() != 0 && !view.read(moorings).ids().empty();
}

bool is_moored(Tick& tick, space::OccupantId id) {
    return tick.cache<RowBook<Mooring>>().row_of(id) != 0;
}

void add_moored(Tick& tick, std::uint32_t kind, std::vector<space::OccupantId>& ids) {
    tick.cache<RowBook<Mooring>>().append_kind(tick, moorings, kind, ids);
}

}  // namespace retick::water
