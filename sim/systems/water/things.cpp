#include "sim/systems/water/things.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "sim/space/occupant_watch.hpp"
#include "sim/systems/water/displacement.hpp"
#include "sim/systems/water/moorings.hpp"
#include "sim/systems/water/reservoirs.hpp"

namespace retick::water {
namespace {

using space::OccupantId;

/// Tells which things may have moved, or may have seen the water change. It is a cache, and a new one names them all.
class Stirred {
public:
    /// In order of id. Some may have gone.
    std::vector<OccupantId> take(Tick& tick, const space::Occupants& occupants) {
        std::vector<OccupantId> ids = std::exchange(unsettled, {});
        for (const space::OccupantKind& kind : space::occupant_kinds(tick)) {
            if (!add_moved(tick, occupants, kind, ids)) continue;
            add_moored(tick, OccupantId::kind_of(kind.table), ids);
            add_displacing(tick, OccupantId::kind_of(kind.table), ids);
        }
        for (const ChunkId tile : changed_tiles(tick)) {
            Box columns = tick.read(volume).layout().cells(tile).grown(mooring_reach + 1);
            columns.high.z = sky;
            for (const space::Occupant* thing : occupants.in(space::Aabb::of(columns))) {
                if (!is_chip(*thing)) ids.push_back(thing->id);
            }
        }
        std::ranges::stable_sort(ids);
        ids.erase(std::ranges::unique(ids).begin(), ids.end());
        return ids;
    }

    /// Those to name next time, whatever happens.
    std::vector<OccupantId> unsettled;

private:
    /// Says whether any of the kind has changed.
    bool add_moved(const View& view, const space::Occupants& occupants, const space::OccupantKind& kind,
                   std::vector<OccupantId>& ids) {
        const std::optional<std::vector<RowId>> rows = things_.changed_rows(view, kind);
        if (!rows) return false;
        const WetTiles wet_tiles(view);
        for (const RowId row : *rows) {
            const space::Occupant* thing = occupants.find(OccupantId::of(kind.table, row));
            if (thing != nullptr && !is_chip(*thing) && wet_tiles.meet(thing->bounds.cells().grown(mooring_reach)))
                ids.push_back(thing->id);
        }
        return true;
    }

    std::vector<ChunkId> changed_tiles(const View& view) {
        const ChunkId layer_tiles = view.read(volume).layout().tile_of(0, 0, 1);
        std::vector<ChunkId> tiles;
        for (const Field* field : {&view.read(volume).field(), &view.read(floor).field(), &view.read(ceiling).field(),
                                   &view.read(displaced).field(), &view.read(sag).field(), &view.read(drops).field()}) {
            for (const ChunkId chunk : field->changed_since(cursors_[field])) tiles.push_back(chunk % layer_tiles);
        }
        std::ranges::stable_sort(tiles);
        tiles.erase(std::ranges::unique(tiles).begin(), tiles.end());
        return tiles;
    }

    space::OccupantWatch things_;
    std::map<const Field*, Cursor> cursors_;  // hazard-ok: it is only looked up
};

/// Whether there is no water anywhere, and nothing that is left from any.
bool is_all_dry(const View& view) {
    return view.read(volume).field().stored_chunks().empty() && view.read(drops).ids().empty() && !has_moorings(view) &&
           !has_displacement(view);
}

}  // namespace

void declare_things(Setup& setup) {
    declare_moorings(setup);
    declare_displacement(setup);
}

void follow_things(Tick& tick, const Survey& survey) {
    if (space::occupant_kinds(tick).empty() || is_all_dry(tick)) return;
    const space::Occupants occupants(tick);
    auto& stirred = tick.cache<Stirred>();
    std::vector<OccupantId> ids = stirred.take(tick, occupants);
    const Remoored changes = update_moorings(tick, occupants, ids, Moor::near_water);
    std::vector<OccupantId> beside;
    if (!changes.boxes.empty()) {
        // A thing that starts to move is still in the water's way, so the water over it has no room to fall into.
        survey.update(tick, changes.is_any_gone ? Sink::by_falling : Sink::at_once);
        beside = stirred.take(tick, occupants);
    }
    ids.insert(ids.end(), beside.begin(), beside.end());
    stirred.unsettled = update_displacement(tick, occupants, ids, changes.boxes);
    stirred.unsettled.insert(stirred.unsettled.end(), beside.begin(), beside.end());
    tick.count("things_followed", std::ssize(ids));
}

void moor_things_in(Tick& tick, const Survey& survey, const Box& box) {
    if (space::occupant_kinds(tick).empty()) return;
    const space::Occupants occupants(tick);
    std::vector<OccupantId> ids;
    for (const space::Occupant* thing : occupants.in(space::Aabb::of(box.grown(1)))) ids.push_back(thing->id);
    const Remoored changes = update_moorings(tick, occupants, ids, Moor::anywhere);
    if (changes.boxes.empty()) return;
    survey.update(tick, Sink::at_once);
    update_displacement(tick, occupants, {}, changes.boxes);
}

}  // namespace retick::water
