#include "sim/systems/fire/figure.hpp"

#include <algorithm>

namespace retick::fire {
namespace {

RowId row_of(const View& view, space::OccupantId occupant) {
    return rows_by<ThingsByOccupant>(view).first_with(ThingsByOccupant::key_of(occupant));
}

}  // namespace

std::span<const ThingCell> cells_of(const View& view, space::OccupantId occupant) {
    return view.read(thing_cells).get(row_of(view, occupant));
}

void store_cells(Tick& tick, const space::Occupant& occupant, std::span<const ThingCell> cells) {
    const auto rows = tick.write(things);
    RowId row = row_of(tick, occupant.id);
    if (cells.empty()) return rows.erase(row);
    const Lattice lattice(occupant);
    const space::Pose& pose = lattice.pose;
    const Thing thing{.occupant = occupant.id,
                      .pose = {pose.origin, pose.x, pose.y, pose.z},
                      .side = lattice.side,
                      .speed = length(occupant.velocity) + length(occupant.spin) * (length(occupant.bounds.size()) / 2),
                      .is_warm = std::ranges::any_of(cells, &ThingCell::is_warm) ? 1U : 0U};
    if (row == 0) row = rows.try_insert(thing);
    if (row == 0) return tick.warn("too many things are warm or charred, so one did not catch fire");
    rows.set(row, thing);
    const auto lists = tick.write(thing_cells);
    if (!std::ranges::equal(lists.get(row), cells)) lists.set(row, cells);
}

Figure::Figure(const space::Occupant& occupant, std::span<const ThingCell> kept, const Surroundings& surroundings)
    : lattice_(occupant),
      surroundings_(&surroundings),
      bounds_(occupant.bounds),
      is_near_water_(surroundings.media().water().may_reach(occupant.bounds.cells().grown(1))),
      may_be_wet_(surroundings.media().air().may_be_wet(occupant.bounds.cells().grown(1))) {
    for (const ThingCell& cell : kept) marks_[cell.at()] = {true, cell.flame != 0, cell.material};
}

MaterialId Figure::at(Int3 cell) {
    if (!lattice_.cells.contains(cell)) return air;
    Mark& mark = marks_[cell];
    if (!mark.is_known) mark = {.is_known = true, .material = lattice_.at(cell)};
    return mark.material;
}

Airing Figure::airing_of(Int3 cell) {
    const Vec3 middle = lattice_.middle_of(cell);
    const Fixed reach = lattice_.side / 2 + Fixed::ratio(1, 8);
    const auto is_wet = [&](Vec3 point) {
        return surroundings_->is_submerged(point) || surroundings_->is_showered(point.cell());
    };
    const auto is_dry_side = [&](Int3 face, Vec3 point) {
        return at(cell + face) == air && !surroundings_->is_blocked(point) && !is_wet(point);
    };
    Airing airing;
    for (const Int3 face : space::face_steps) {
        if (at(cell + face) != air) continue;
        const Vec3 out = lattice_.pose.direction(Vec3::corner_of(face));
        const Vec3 point = middle + out * reach;
        if (surroundings_->is_blocked(point)) continue;
        if (is_near_water_ && is_wet(point)) {
            // As in terrain, a wall that holds water back burns on its dry side.
            const bool is_upright = abs(out.z) < Fixed::ratio(1, 2) && !lattice_.is_single();
            if (is_upright && is_dry_side(face * -1, middle - out * reach)) continue;
            airing.water = point.cell();
            // The last plank of a dam grows hot behind the one that burns, and catches once that has gone.
            airing.is_cooled = airing.is_cooled || !is_upright || !is_lit(cell - face);
            continue;
        }
        airing.has_air = true;
        if (may_be_wet_) add_rain(middle, (point + out / 2).cell(), airing);
    }
    return airing;
}

void Figure::add_rain(Vec3 middle, Int3 beside, Airing& airing) const {
    const space::AirMedium& weather = surroundings_->media().air();
    const auto add = [&](Int3 place) {
        const Fixed wetness = weather.wetness_of(place);
        if (wetness <= airing.wetness) return;
        airing.wetness = wetness;
        airing.wettest = place;
    };
    add(beside);
    // What lands on a thing runs down its sides, in the lee too, and through the seams of a hollow box.
    // The column is taken a little way in, as a thing may cover only a part of those at its edges.
    const Int3 voxel =
        (middle + space::Aabb::around({}, Vec3::all(Fixed::ratio(3, 4))).nearest_to(bounds_.middle() - middle)).cell();
    const int landing = weather.shelter_height(voxel.x, voxel.y);
    if (landing <= bounds_.cells().high.z + 1 && (!lattice_.has_shape() || !weather.is_sheltered(beside)))
        add({voxel.x, voxel.y, landing});
}

ThingCell& ThingEditor::cell(const space::Occupant& occupant, Int3 place, MaterialId material) {
    Edits& edits = edits_[occupant.id];
    if (edits.occupant == nullptr) {
        edits.occupant = &occupant;
        for (const ThingCell& kept : cells_of(*tick_, occupant.id)) edits.cells.emplace(kept.at(), kept);
    }
    return edits.cells.try_emplace(place, ThingCell::of(place, material)).first->second;
}

void ThingEditor::save() const {
    for (const auto& [id, edits] : edits_) {
        std::vector<ThingCell> cells;
        for (const auto& [place, kept] : edits.cells) cells.push_back(kept);
        store_cells(*tick_, *edits.occupant, cells);
    }
}

}  // namespace retick::fire
