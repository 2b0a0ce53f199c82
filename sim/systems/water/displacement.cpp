#include "sim/systems/water/displacement.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sim/engine/state/draft.hpp"
#include "sim/systems/water/footprint.hpp"
#include "sim/systems/water/moorings.hpp"
#include "sim/systems/water/row_book.hpp"
#include "sim/systems/water/splashes.hpp"
#include "sim/systems/water/stance.hpp"

namespace retick::water {
namespace {

// What a thing displaces lifts the water, which changes what it displaces. That loop would feed every wave, so it is
// closed quickly only for large changes, and otherwise more slowly than the water is damped.

/// Room that lagged behind a raft would carry water up each wave that the raft slides down, and so keep it sloshing. It
/// is laid where the thing will be in so many ticks, which damps, but no further ahead than so many voxels.
constexpr int lead_ticks = 4;
constexpr Fixed lead_max = Fixed::whole(1);
/// In voxels: how far a thing moves, or the level around it, before it is measured again.
constexpr Fixed stance_play = Fixed::ratio(1, 1024);
/// The same for one that displaces nothing.
constexpr Fixed idle_play = Fixed::ratio(1, 16);
constexpr std::int32_t level_play = voxel_units / 64;
/// Rubble that is wholly under water raises the level as much wherever it is.
constexpr Fixed sunken_play = Fixed::whole(16);
/// Errors of draught. The first is left, and what exceeds the second is mended quickly.
constexpr std::int64_t draught_ignored = voxel_units / 32;
constexpr std::int64_t draught_large = voxel_units / 2;
/// The error falls by one part in so many each tick.
constexpr std::int64_t quick_ticks = 3;
constexpr std::int64_t slow_ticks = 512;

struct Displacer {
    space::OccupantId thing;
    Stance stance;
    /// In `voxel_units`: what it displaces, and the level around it, which is at most its top.
    std::int64_t amount = 0;
    std::int32_t level = 0;
    /// 1 once `amount` is right for the stance and the level.
    std::int32_t is_settled = 0;

    static void columns(Columns<Displacer>& add) {
        add("thing", &Displacer::thing);
        add("at", &Displacer::stance);
        add("amount", &Displacer::amount);
        add("level", &Displacer::level);
        add("is_settled", &Displacer::is_settled);
    }
};

constexpr Table<Displacer> displacers{"water.displacers"};
constexpr Blob<Imprint> imprints{"water.imprints"};

space::Occupant led_on(space::Occupant thing) {
    const auto lead = [](Fixed speed) {
        return std::clamp(speed, -lead_max / lead_ticks, lead_max / lead_ticks) * lead_ticks;
    };
    const Vec3 ahead{lead(thing.velocity.x), lead(thing.velocity.y), {}};
    thing.bounds = thing.bounds.moved(ahead);
    thing.pose.origin += ahead;
    return thing;
}

/// The next value of what a thing displaces, on its way to what is under water.
std::int64_t approach(std::int64_t amount, const Footprint& footprint, bool is_under) {
    const std::int64_t wanted = footprint.submerged();
    const std::int64_t area = std::max<std::int64_t>(footprint.area(), 1);
    // Wholly under, or on the way to the draught at which it floats, it does not depend on the level.
    const std::int64_t large = area * draught_large;
    std::int64_t goal = std::clamp(amount, wanted - large, wanted + large);
    if (is_under) {
        goal = wanted;
    } else if (const std::int64_t weight = footprint.weight(); weight > 0) {
        goal = std::clamp(weight, std::min(goal, wanted), std::max(goal, wanted));
    }
    const auto step = [&](std::int64_t to, std::int64_t ticks) {
        return amount + (to > amount ? divide_up(to - amount, ticks) : -divide_up(amount - to, ticks));
    };
    const std::int64_t ignored = std::min(area * draught_ignored, wanted / 16);
    if (std::abs(goal - amount) > ignored / 2) return step(goal, quick_ticks);
    return std::abs(wanted - amount) > ignored ? step(wanted, slow_ticks) : amount;
}

/// Tells where `displaced` may differ from the sum of the imprints. It is a cache.
class StaleTiles {
public:
    void follow(const View& view, std::set<ChunkId>& tiles) {
        const ChunkId layer_tiles = view.read(volume).layout().tile_of(0, 0, 1);
        const std::array fields{&view.read(displaced).field(), &view.read(floor).field(), &view.read(ceiling).field()};
        for (std::size_t index = 0; index < fields.size(); ++index) {
            for (const ChunkId chunk : fields[index]->changed_since(cursors_[index])) tiles.insert(chunk % layer_tiles);
        }
    }

private:
    std::array<Cursor, 3> cursors_;
};

class Displacement {
public:
    explicit Displacement(Tick& tick)
        : tick_(&tick),
          book_(&tick.cache<RowBook<Displacer>>()),
          shapes_(&tick.cache<std::map<space::OccupantId, KnownShape>>()),
          table_(tick.write(displacers)),
          imprints_(tick.write(imprints)),
          reservoirs_(tick),
          splashes_(tick) {
        book_->open(tick, displacers);
    }

    /// Says whether the thing has settled. With `is_remoored`, its voxels have just become solid to the water or free.
    bool follow(space::OccupantId id, const space::Occupant* thing, bool is_remoored) {
        const RowId row = book_->row_of(id);
        const std::optional<std::int32_t> level = thing != nullptr ? level_for(*thing) : std::nullopt;
        if (!level) {
            if (row != 0) remove(id, row);
            return true;
        }
        const Displacer* found = table_.find(row);
        const Displacer old = found != nullptr ? *found : Displacer{};
        const space::Occupant led = led_on(*thing);
        Displacer next{id, Stance::of(led), 0, *level};
        const bool is_under = *level >= thing->bounds.high.z.raw;
        const bool stays_under = is_under && old.level >= old.stance.high.z.raw;
        const Fixed play = old.amount == 0 ? idle_play : stays_under && !thing->is_solid ? sunken_play : stance_play;
        if (old.is_settled != 0 && !is_remoored && (stays_under || std::abs(*level - old.level) <= level_play) &&
            next.stance.is_near(old.stance, play)) {
            return true;
        }
        const Footprint footprint(reservoirs_, tick_->world(), led, *level, (*shapes_)[id]);
        if (!footprint.is_mostly_solid() || !is_moored(*tick_, id))
            next.amount = is_remoored ? footprint.submerged() : approach(old.amount, footprint, is_under);
        next.is_settled = next.amount == old.amount ? 1 : 0;
        if (!is_remoored && !stays_under) splashes_.add(*thing, *level, next.amount - old.amount);
        store(row, next, footprint.spread(next.amount));
        return next.is_settled != 0;
    }

    void finish() {
        book_->close(*tick_, displacers);
        auto& stale = tick_->cache<StaleTiles>();
        stale.follow(*tick_, tiles_);
        if (table_.last_id() != 0 || !tick_->read(displaced).field().stored_chunks().empty()) sum_imprints();
        stale.follow(*tick_, tiles_);
        splashes_.throw_up();
    }

private:
    /// Nothing for a thing that displaces no water.
    std::optional<std::int32_t> level_for(const space::Occupant& thing) const {
        if (is_chip(thing)) return std::nullopt;
        if (thing.mass_g == 0 && (!thing.is_solid || is_moored(*tick_, thing.id))) return std::nullopt;
        const std::optional<std::int32_t> level = level_around(reservoirs_, thing.bounds);
        // A fish belongs to its pond, and must not keep it awake.
        const bool is_swimmer = !thing.is_solid && thing.material == air;
        return is_swimmer && level >= thing.bounds.high.z.raw ? std::nullopt : level;
    }

    void mark(std::span<const Imprint> parts) {
        const Layout& layout = tick_->read(volume).layout();
        for (const Imprint& part : parts) {
            if (layout.contains({part.at.x, part.at.y, 0})) tiles_.insert(layout.tile_of(part.at.x, part.at.y));
        }
    }

    void remove(space::OccupantId id, RowId row) {
        mark(imprints_.get(row));
        imprints_.erase(row);
        table_.erase(row);
        book_->forget(id);
        shapes_->erase(id);
    }

    void store(RowId row, const Displacer& next, std::span<const Imprint> parts) {
        if (row == 0) book_->note(next.thing, row = table_.insert(next));
        table_.set(row, next);
        if (std::ranges::equal(parts, imprints_.get(row),
                               [](const Imprint& one, const Imprint& other) { return same_bytes(one, other); }))
            return;
        mark(imprints_.get(row));
        mark(parts);
        imprints_.set(row, parts);
    }

    /// Makes the marked tiles of `displaced` anew.
    void sum_imprints() {
        if (tiles_.empty()) return;
        const auto field = tick_->write(displaced);
        const Layout& layout = field.layout();
        std::map<ChunkId, TileDraft<std::int32_t>> drafts;
        for (const ChunkId chunk : field.field().stored_chunks()) {
            if (tiles_.contains(chunk % layout.tile_of(0, 0, 1))) drafts[chunk] = {};
        }
        table_.for_each([&](RowId row, const Displacer&) {
            for (const auto& [at, amount] : imprints_.get(row)) {
                if (!layout.contains({at.x, at.y, 0}) || !tiles_.contains(layout.tile_of(at.x, at.y))) continue;
                const Int3 place = reservoirs_.place_of(at);
                if (!layout.contains(place)) continue;
                std::int32_t& sum = drafts[layout.tile_of(at.x, at.y, place.z)][Layout::index_in_tile(at.x, at.y)];
                sum = std::min(sum + amount, face_depth_max);
            }
        });
        for (const auto& [chunk, draft] : drafts) commit(field, chunk, draft);
    }

    Tick* tick_;
    RowBook<Displacer>* book_;
    std::map<space::OccupantId, KnownShape>* shapes_;
    Table<Displacer>::Writer table_;
    Blob<Imprint>::Writer imprints_;
    Reservoirs reservoirs_;
    Splashes splashes_;
    std::set<ChunkId> tiles_;
};

}  // namespace

void declare_displacement(Setup& setup) {
    setup.owns(displacers, "The things in the water, each with what it displaces in 1/65536 voxel");
    setup.owns(imprints, "The room that each of those takes up, by span, in 1/65536 voxel", {.rows_of = displacers});
}

std::vector<space::OccupantId> update_displacement(Tick& tick, const space::Occupants& occupants,
                                                   std::span<const space::OccupantId> ids,
                                                   std::span<const Box> remoored) {
    std::vector<space::OccupantId> forced;
    for (const Box& box : remoored) {
        for (const space::Occupant* thing : occupants.in(space::Aabb::of(box))) forced.push_back(thing->id);
    }
    std::ranges::stable_sort(forced);
    std::vector<space::OccupantId> all(ids.begin(), ids.end());
    all.insert(all.end(), forced.begin(), forced.end());
    if (!std::ranges::is_sorted(all)) std::ranges::stable_sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    Displacement displacement(tick);
    std::vector<space::OccupantId> unsettled;
    for (const space::OccupantId id : all) {
        if (!displacement.follow(id, occupants.find(id), std::ranges::binary_search(forced, id)))
            unsettled.push_back(id);
    }
    displacement.finish();
    return unsettled;
}

bool has_displacement(const View& view) {
    return !view.read(displaced).field().stored_chunks().empty() ||
           (view.read(displacers).last_id() != 0 && !view.read(displacers).ids().empty());
}

void add_displacing(Tick& tick, std::uint32_t kind, std::vector<space::OccupantId>& ids) {
    tick.cache<RowBook<Displacer>>().append_kind(tick, displacers, kind, ids);
}

}  // namespace retick::water
