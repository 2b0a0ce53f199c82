#include "sim/space/occupants.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>

#include "sim/space/kind_index.hpp"

namespace retick::space {
namespace {

/// One for each published kind, made when it is first asked for.
struct OccupantIndex {
    std::vector<std::unique_ptr<KindIndex>> kinds;
};

/// A ray is searched in pieces of about this many voxels, as the box around all of a slanting one is mostly empty.
constexpr int ray_piece_voxels = 32;

std::int64_t squared_gap(const Occupant& occupant, Vec3 point) {
    const Vec3 gap = occupant.bounds.nearest_to(point) - point;
    return wide_dot(gap, gap);
}

Box cells_touching(const Aabb& box) {
    return box.grown(smallest_step).cells();
}

}  // namespace

Occupants::Occupants(const View& view) : Occupants(view, [](const OccupantKind& /*kind*/) { return true; }) {}

Occupants::Occupants(const View& view, const FieldName& table)
    : Occupants(view, [&](const OccupantKind& kind) { return kind.table.key == table.key; }) {}

Occupants::Occupants(const View& view, const std::function<bool(const OccupantKind&)>& wanted) {
    const std::span<const OccupantKind> kinds = occupant_kinds(view);
    auto& indices = view.derived<OccupantIndex>().kinds;
    indices.resize(kinds.size());
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
        if (!wanted(kinds[kind])) continue;
        if (!indices[kind]) indices[kind] = std::make_unique<KindIndex>(view.state(), kinds[kind]);
        indices[kind]->update(view);
        kinds_.push_back(indices[kind].get());
    }
}

Occupants Occupants::obstacles_to(const View& view, const FieldName& table) {
    return {view, [&](const OccupantKind& kind) { return kind.can_be_solid && kind.table.key != table.key; }};
}

bool Occupants::has_solids() const {
    return std::ranges::any_of(kinds_, &KindIndex::has_solids);
}

std::vector<const Occupant*> Occupants::moving_solids() const {
    std::vector<const Occupant*> found;
    for (const KindIndex* index : kinds_) index->append_moving_solids(found);
    return found;
}

bool Occupants::can_be_pushed(OccupantId id) const {
    return std::ranges::any_of(
        kinds_, [&](const KindIndex* index) { return id.is_in(index->kind().table) && index->kind().takes_pushes; });
}

const Occupant* Occupants::find(OccupantId id) const {
    for (const KindIndex* index : kinds_) {
        if (id.is_in(index->kind().table)) return index->find(id.row);
    }
    return nullptr;
}

std::string_view Occupants::noun_of(OccupantId id) const {
    for (const KindIndex* index : kinds_) {
        if (id.is_in(index->kind().table)) return index->kind().noun;
    }
    return {};
}

std::vector<const Occupant*> Occupants::all() const {
    std::vector<const Occupant*> found;
    for (const KindIndex* index : kinds_) index->append_all(found);
    return found;
}

std::vector<const Occupant*> Occupants::in_cells(const Box& cells) const {
    std::vector<const Occupant*> found;
    for (const KindIndex* index : kinds_) index->append_in(cells, found);
    return found;
}

std::vector<const Occupant*> Occupants::in(const Aabb& box) const {
    std::vector<const Occupant*> found = in_cells({box.low.cell(), box.high.cell()});
    std::erase_if(found, [&](const Occupant* occupant) { return !occupant->bounds.overlaps(box); });
    return found;
}

std::vector<const Occupant*> Occupants::near(Vec3 point, Fixed radius) const {
    std::vector<const Occupant*> found = in_cells(cells_touching(Aabb{point, point}.grown(radius)));
    const std::int64_t most = std::int64_t{radius.raw} * radius.raw;
    std::erase_if(found, [&](const Occupant* occupant) { return squared_gap(*occupant, point) > most; });
    return found;
}

const Occupant* Occupants::nearest(Vec3 point, Fixed radius, const Filter& filter) const {
    const Occupant* best = nullptr;
    for (const Occupant* occupant : near(point, radius)) {
        if (filter && !filter(*occupant)) continue;
        if (best == nullptr || squared_gap(*occupant, point) < squared_gap(*best, point)) best = occupant;
    }
    return best;
}

const Occupant* Occupants::at(Vec3 point) const {
    for (const Occupant* occupant : in_cells({point.cell(), point.cell()})) {
        if (occupant->contains(point)) return occupant;
    }
    return nullptr;
}

std::optional<OccupantHit> Occupants::raycast(const Ray& ray, const Filter& filter) const {
    const Vec3 way = ray.to - ray.from;
    const int pieces = std::max({abs(way.x), abs(way.y), abs(way.z)}).floor() / ray_piece_voxels + 1;
    std::optional<OccupantHit> first;
    Vec3 start = ray.from;
    for (int piece = 1; piece <= pieces; ++piece) {
        const Vec3 end = ray.from + way * Fixed::ratio(piece, pieces);
        for (const Occupant* occupant : in_cells(cells_touching(Aabb{start, start}.joined({end, end})))) {
            const std::optional<OccupantHit> hit = !filter || filter(*occupant) ? occupant->hit_by(ray) : std::nullopt;
            if (hit && (!first || hit->distance < first->distance)) first = hit;
        }
        if (first && first->distance <= length(end - ray.from)) break;
        start = end;
    }
    return first;
}

}  // namespace retick::space
