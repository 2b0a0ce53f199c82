#include "sim/systems/bodies/exchange.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "sim/space/box_tree.hpp"
#include "sim/space/heap.hpp"
#include "sim/systems/bodies/crown.hpp"
#include "sim/systems/bodies/debris.hpp"
#include "sim/systems/bodies/outside.hpp"
#include "sim/systems/undo/undo.hpp"

namespace retick::bodies {
namespace {

constexpr std::int64_t voxel_matter = matter_of(world_grade);

void take_chunk(Tick& tick, const terrain::Detached& chunk) {
    const Store store(tick);
    const bool settles = store.rules.settling != Settling::none;
    tick.receive(exchanged, std::ssize(chunk.voxels));
    if (chunk.voxels.size() > 1 && std::ssize(chunk.voxels) <= cells_max && store.room() > 0) {
        std::vector<Cell> cells;
        for (const terrain::LooseVoxel& loose : chunk.voxels)
            cells.push_back(Cell::of(loose.at - chunk.bounds.low, loose.voxel));
        const auto shape = std::make_shared<const Shape>(cells, world_grade, store.rules);
        Body body{.position = Vector::of(chunk.bounds.low) + shape->centre, .stroke = chunk.stroke, .settles = settles};
        start_toppling(store.rules, *shape, body);
        store.put(0, body, shape);
        return;
    }
    std::vector<Piece> pieces;
    for (const terrain::LooseVoxel& loose : chunk.voxels) {
        pieces.push_back({.position = Vector::centre_of(loose.at),
                          .colour = loose.voxel.colour,
                          .stroke = chunk.stroke,
                          .material = loose.voxel.material,
                          .settles = settles});
    }
    add_debris(store, pieces);
}

void recall(Tick& tick, const undo::Recalled& recalled) {
    const Store store(tick);
    for (const RowId id : store.bodies.ids()) {
        if (store.bodies.find(id)->stroke != recalled.stroke) continue;
        tick.book(exchanged, -store.shape(id)->matter());
        store.erase(id);
    }
    for (const RowId id : store.debris.ids()) {
        if (store.debris.find(id)->stroke != recalled.stroke) continue;
        const Piece piece = *store.debris.find(id);
        const std::int64_t dust = std::min(dust_carried_by(tick, id), dust_of(tick, piece.material));
        store.add_dust(piece.material, -dust);
        tick.book(exchanged, -piece.matter() - dust);
        store.debris.erase(id);
    }
}

/// Boxes around the patches of an edit: one for those that begin in each cube of 4³, so that they are few.
std::vector<Box> parts_of(const terrain::Edited& edited) {
    std::map<Int3, Box> cubes;
    for (const auto& [box, voxel] : edited.replaced) {
        Box& cube = cubes[{box.low.x >> 2, box.low.y >> 2, box.low.z >> 2}];
        cube = cube.joined(box);
    }
    std::vector<Box> parts;
    for (const auto& [corner, box] : cubes) parts.push_back(box);
    return parts;
}

void note_edit(Tick& tick, const terrain::Edited& edited) {
    const Store store(tick);
    if (rows_by<BodiesByIsland>(tick).empty() && rows_by<DebrisByState>(tick).empty()) return;
    store.wake_near(edited.bounds, edited.cause == terrain::Cause::settle, parts_of(edited));
    const Ground ground(tick);
    for (const RowId id : store.bodies_in(edited.bounds)) {
        const Body& body = *store.bodies.find(id);
        const auto covers = [&](const terrain::Patch& patch) {
            bool is_solid = false;
            patch.box.clipped(body.bounds.box()).for_each([&](Int3 voxel) {
                is_solid = is_solid || ground.is_solid(voxel);
            });
            return is_solid;
        };
        if (body.was_covered == 0 && std::ranges::any_of(edited.replaced, covers))
            store.bodies.edit(id).was_covered = 1;
    }
}

/// A cell for which the world has no room becomes dust.
void lay_body(const Store& store, RowId id, space::Heap& heap) {
    const Body& body = *store.bodies.find(id);
    const Shape& shape = *store.shape(id);
    const Matrix axes = body.rotation.matrix();
    std::vector<terrain::LooseVoxel> voxels;
    for (std::size_t index = 0; index < shape.cells.size(); ++index) {
        const Cell& cell = shape.cells[index];
        voxels.push_back({(body.position + axes * shape.arm(index)).cell(), {cell.material(), cell.colour}});
    }
    for (const terrain::Voxel& voxel : heap.lay_together(voxels, body.stroke))
        store.add_dust(voxel.material, voxel_matter);
}

/// The voxels that bodies lie in, around some pieces. Rubble that was laid there would bury them or throw them out.
class TakenVoxels {
public:
    TakenVoxels(const Store& store, std::span<const RowId> pieces)
        : store_(store), ids_(bodies_near(store, pieces)), tree_(bounds_of_all(store, ids_)) {}

    bool contains(Int3 voxel) {
        tree_.find({voxel, voxel}, found_);
        return std::ranges::any_of(found_, [&](std::uint32_t index) { return lies_in(ids_[index], voxel); });
    }

    /// Bodies sink into debris, so a piece may lie in one. It is squeezed out by the shortest of four level ways.
    Int3 way_out(Int3 voxel) {
        if (!contains(voxel)) return voxel;
        for (int distance = 1; distance <= reach; ++distance) {
            for (const Int3 way : {Int3{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}}) {
                const Int3 next = voxel + way * distance;
                if (store_.rules.world.bounds().contains(next) && !contains(next)) return next;
            }
        }
        return voxel;
    }

private:
    /// In voxels: how far rubble is taken to roll.
    static constexpr int reach = 128;

    static std::vector<RowId> bodies_near(const Store& store, std::span<const RowId> pieces) {
        Box around;
        for (const RowId id : pieces) around = around.joined(voxels_around(store.debris.find(id)->position, {}));
        return pieces.empty() ? std::vector<RowId>() : store.bodies_in(around.grown(reach));
    }

    static std::vector<Box> bounds_of_all(const Store& store, std::span<const RowId> ids) {
        std::vector<Box> bounds;
        for (const RowId id : ids) bounds.push_back(store.bodies.find(id)->bounds.box());
        return bounds;
    }

    /// By points a little inside the voxel's corners.
    bool lies_in(RowId id, Int3 voxel) const {
        const Body& body = *store_.bodies.find(id);
        const Shape& shape = *store_.shape(id);
        const Matrix to_local = transposed(body.rotation.matrix());
        for (int corner = 0; corner < 8; ++corner) {
            const Vector within_voxel = Vector::of(Int3{corner & 1, corner >> 1 & 1, corner >> 2}) * (one * 7 / 8);
            const Vector point = Vector::of(voxel) + Vector::all(one / 16) + within_voxel;
            const std::int32_t cell = shape.find(shape.place_of(to_local * (point - body.position)));
            if (cell != Shape::none && store_.rules[shape.cells[cell].material()].solid) return true;
        }
        return false;
    }

    const Store& store_;
    std::vector<RowId> ids_;
    space::BoxTree tree_;
    std::vector<std::uint32_t> found_;
};

/// A piece's matter joins the dust of its material, and a voxel is laid for it when that holds enough.
void lay_piece(const Store& store, RowId id, TakenVoxels& taken, space::Heap& heap) {
    const Piece& piece = *store.debris.find(id);
    // The tangent of a heap's angle of repose is about the friction between its grains.
    const Fixed slope = std::clamp(store.rules[piece.material].friction, one / 4, one).fixed();
    store.add_dust(piece.material, piece.matter());
    std::optional<Int3> at = taken.way_out(lowest(highest(piece.position.cell(), {}), store.rules.world.bounds().high));
    for (std::int64_t left = piece.matter() + dust_carried_by(store.tick, id);
         left > 0 && dust_of(store.tick, piece.material) >= voxel_matter; left -= voxel_matter) {
        at = heap.free_above(*at);
        if (!at) return;
        const Random random = store.tick.random("bodies.rubble").with(id).with(left);
        heap.lay(heap.tumble(*at, space::Heap::unlimited, random, slope), {piece.material, piece.colour}, piece.stroke);
        store.add_dust(piece.material, -voxel_matter);
    }
}

}  // namespace

void listen_to_terrain(Setup& setup) {
    setup.takes<terrain::Detached>({.rank = 50, .take = take_chunk});
    setup.on<undo::Recalled>(recall);
    setup.on<terrain::Edited>(note_edit);
}

void settle(const Store& store) {
    const auto has_rested = [&](std::uint32_t since) {
        return store.now() - since >= static_cast<std::uint32_t>(store.rules.settle_ticks);
    };
    std::vector<RowId> bodies = rows_by<SettlingBodies>(store.tick).all();
    std::erase_if(bodies,
                  [&](RowId id) { return !has_rested(store.bodies.find(id)->moved_at) || lies_afloat(store, id); });
    std::vector<RowId> pieces = rows_by<DebrisByState>(store.tick).with(DebrisByState::settling);
    std::erase_if(pieces, [&](RowId id) { return !has_rested(store.debris.find(id)->rests_since); });
    if (bodies.empty() && pieces.empty()) return;
    std::ranges::stable_sort(bodies, {}, [&](RowId id) { return store.bodies.find(id)->bounds.low.z; });
    space::Heap heap(store.tick, space::VoxelFilter::filled);
    for (const RowId id : bodies) {
        lay_body(store, id, heap);
        store.erase(id);
    }
    TakenVoxels taken(store, pieces);
    heap.keep_out_of([&](Int3 voxel) { return taken.contains(voxel); });
    for (const RowId id : pieces) {
        lay_piece(store, id, taken, heap);
        store.debris.erase(id);
    }
    std::move(heap).hand_over(store.tick, exchanged);
}

}  // namespace retick::bodies
