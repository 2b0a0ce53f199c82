#include "sim/systems/bodies/exchange.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sim/systems/bodies/debris.hpp"
#include "sim/systems/bodies/ground.hpp"
#include "sim/systems/collapse/events.hpp"

namespace retick::bodies {
namespace {

constexpr std::int64_t voxel_matter = matter_of(world_grade);
constexpr std::array<Int3, 6> faces{{{0, 0, -1}, {0, 0, 1}, {-1, 0, 0}, {1, 0, 0}, {0, -1, 0}, {0, 1, 0}}};

void take_chunk(Tick& tick, const collapse::Detached& chunk) {
    const Store store(tick);
    const bool settles = store.rules.settling != Settling::none;
    tick.book(exchanged, std::ssize(chunk.voxels) * voxel_matter);
    if (chunk.voxels.size() > 1 && std::ssize(chunk.voxels) <= cells_max && store.room() > 0) {
        std::vector<Cell> cells;
        for (const collapse::LooseVoxel& loose : chunk.voxels)
            cells.push_back(Cell::of(loose.at - chunk.bounds.low, loose.voxel));
        const auto shape = std::make_shared<const Shape>(cells, world_grade, store.rules);
        store.put(
            0, {.position = Vector::of(chunk.bounds.low) + shape->centre, .stroke = chunk.stroke, .settles = settles},
            shape);
        return;
    }
    std::vector<Piece> pieces;
    for (const collapse::LooseVoxel& loose : chunk.voxels) {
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
        tick.book(exchanged, -store.debris.find(id)->matter());
        store.debris.erase(id);
    }
}

/// The voxels that become terrain in one tick.
class Deposit {
public:
    explicit Deposit(const Store& store) : store_(store), solids_(store.tick) {}

    /// Each cell takes the voxel that holds its middle, or the first free one above. Those that then hang on no terrain
    /// drop until they do.
    void add_body(const Body& body, const Shape& shape) {
        const Matrix axes = body.rotation.matrix();
        std::map<Int3, terrain::Voxel> hanging;
        for (std::size_t index = 0; index < shape.cells.size(); ++index) {
            const Cell& cell = shape.cells[index];
            Int3 at = clamped((body.position + axes * shape.arm(index)).cell());
            while (at.z < top() && (is_taken(at) || hanging.contains(at))) ++at.z;
            if (at.z < top()) {
                hanging[at] = {cell.material(), cell.colour};
            } else {
                store_.add_dust(cell.material(), voxel_matter);
            }
        }
        attach(hanging, body.stroke);
        // Each column is in order of height, so nothing that hangs is in the way of a voxel that drops.
        for (const auto& [at, voxel] : hanging) put(dropped(at), voxel, body.stroke);
    }

    /// A piece's matter joins the dust of its material, and a voxel is laid for it when that holds enough.
    void add_piece(const Piece& piece) {
        store_.add_dust(piece.material, piece.matter());
        Int3 at = clamped(piece.position.cell());
        for (std::int64_t left = piece.matter(); left > 0 && dust_of(store_.tick, piece.material) >= voxel_matter;
             left -= voxel_matter) {
            while (at.z < top() && is_taken(at)) ++at.z;
            if (at.z == top()) return;
            put(dropped(at), {piece.material, piece.colour}, piece.stroke);
            store_.add_dust(piece.material, -voxel_matter);
        }
    }

    void send() {
        store_.tick.book(exchanged, -std::ssize(taken_) * voxel_matter);
        for (auto& [stroke, patches] : by_stroke_)
            store_.tick.send(terrain::Edit{terrain::Cause::settle, std::move(patches), stroke});
    }

private:
    int top() const { return store_.rules.world.size.z; }
    Int3 clamped(Int3 at) const { return lowest(highest(at, {}), store_.rules.world.bounds().high); }
    bool is_taken(Int3 at) const { return at.z < 0 || solids_.material(at) != air || taken_.contains(at); }
    Int3 dropped(Int3 at) const {
        while (!is_taken(at - Int3{0, 0, 1})) --at.z;
        return at;
    }

    void put(Int3 at, terrain::Voxel voxel, terrain::StrokeId stroke) {
        taken_.insert(at);
        by_stroke_[stroke].push_back({{at, at}, voxel});
    }

    /// Lays the voxels that touch terrain, and all that hang on those.
    void attach(std::map<Int3, terrain::Voxel>& hanging, terrain::StrokeId stroke) {
        std::vector<Int3> front;
        for (const auto& [at, voxel] : hanging) {
            if (std::ranges::any_of(faces, [&, from = at](Int3 face) { return is_taken(from + face); }))
                front.push_back(at);
        }
        while (!front.empty()) {
            const auto found = hanging.extract(front.back());
            front.pop_back();
            if (found.empty()) continue;
            put(found.key(), found.mapped(), stroke);
            for (const Int3 face : faces) front.push_back(found.key() + face);
        }
    }

    const Store& store_;
    Solids solids_;
    std::set<Int3> taken_;
    std::map<terrain::StrokeId, std::vector<terrain::Patch>> by_stroke_;
};

}  // namespace

void listen_to_terrain(Setup& setup) {
    setup.on<collapse::Detached>(take_chunk);
    setup.on<undo::Recalled>(recall);
    setup.on<terrain::Edited>([](Tick& tick, const terrain::Edited& edited) { Store(tick).wake_near(edited.bounds); });
}

void settle(const Store& store) {
    const auto has_rested = [&](std::uint32_t since) {
        return store.now() - since >= static_cast<std::uint32_t>(store.rules.settle_ticks);
    };
    std::vector<RowId> bodies;
    store.bodies.for_each([&](RowId id, const Body& body) {
        if (body.settles != 0 && body.grade == world_grade && !body.is_awake() && has_rested(body.moved_at))
            bodies.push_back(id);
    });
    std::vector<RowId> pieces;
    store.debris.for_each([&](RowId id, const Piece& piece) {
        if (piece.settles != 0 && piece.rests_since != 0 && piece.support == 0 && has_rested(piece.rests_since))
            pieces.push_back(id);
    });
    if (bodies.empty() && pieces.empty()) return;
    std::ranges::stable_sort(bodies, {}, [&](RowId id) { return store.bodies.find(id)->bounds.low.z; });
    Deposit deposit(store);
    for (const RowId id : bodies) {
        deposit.add_body(*store.bodies.find(id), *store.shape(id));
        store.erase(id);
    }
    for (const RowId id : pieces) {
        deposit.add_piece(*store.debris.find(id));
        store.debris.erase(id);
    }
    deposit.send();
}

}  // namespace retick::bodies
