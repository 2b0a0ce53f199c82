#include "sim/systems/bodies/store.hpp"

#include <algorithm>
#include <utility>

#include "sim/engine/data/text.hpp"
#include "sim/space/occupants.hpp"

namespace retick::bodies {

std::shared_ptr<const Shape>& Shapes::at(ChunkId slot) {
    if (slot >= by_slot_.size()) by_slot_.resize(std::size_t{slot} + 1);
    return by_slot_[slot];
}

std::shared_ptr<const Shape> Shapes::shared(std::shared_ptr<const Shape> shape) {
    constexpr std::size_t shared_cells_max = 512;
    if (shape->cells.size() > shared_cells_max) return shape;
    const Cell& last = shape->cells.back();
    auto& recent = recent_[Random(last.colour, "shape").at(last.at()).with(last.material_id).below(recent_.size())];
    const bool is_equal =
        recent && recent->grade == shape->grade &&
        std::ranges::equal(recent->cells, shape->cells, [](const Cell& a, const Cell& b) { return same_bytes(a, b); });
    if (!is_equal) recent = std::move(shape);
    return recent;
}

void Shapes::refresh(const View& view) {
    for (const ChunkId slot : view.read(cell_lists).field().changed_since(seen_)) at(slot) = nullptr;
}

const std::shared_ptr<const Shape>& Shapes::of(const View& view, RowId id, const Body& body) {
    std::shared_ptr<const Shape>& shape = at(view.read(body_table).slot_of(id));
    if (!shape || shape->grade != body.grade) {
        shape = shared(std::make_shared<const Shape>(view.read(cell_lists).get(id), body.grade, view.shared<Rules>()));
    }
    return shape;
}

void Shapes::keep(const View& view, RowId id, std::shared_ptr<const Shape> shape) {
    refresh(view);
    at(view.read(body_table).slot_of(id)) = shared(std::move(shape));
}

const std::shared_ptr<const Shape>& shape_of_body(const View& view, RowId id) {
    auto& shapes = view.derived<Shapes>();
    shapes.refresh(view);
    return shapes.of(view, id, *view.read(body_table).find(id));
}

Store::Store(Tick& turn)
    : tick(turn),
      rules(turn.shared<Rules>()),
      bodies(turn.write(body_table)),
      strains(turn.write(strain_lists)),
      contacts(turn.write(contact_lists)),
      joints(turn.write(joint_table)),
      forces(turn.write(force_table)),
      blasts(turn.write(blast_table)),
      debris(turn.write(debris_table)),
      shapes_(turn.derived<Shapes>()) {
    shapes_.refresh(turn);
}

std::vector<RowId> Store::bodies_in(const Box& voxels) const {
    std::vector<RowId> ids;
    // A body's stored bounds are whole voxels, and so reach further than those of its occupant.
    for (const space::Occupant* occupant : space::Occupants(tick, body_table).in(space::Aabb::of(voxels.grown(2)))) {
        if (overlap(voxels, bodies.find(occupant->id.row)->bounds.box())) ids.push_back(occupant->id.row);
    }
    return ids;
}

std::int64_t Store::room() const {
    return rules.bodies_max - std::ssize(rows_by<BodiesByIsland>(tick));
}

RowId Store::put(RowId id, Body body, std::shared_ptr<const Shape> shape) const {
    body.position = lowest(highest(body.position, {}), Vector::of(rules.world.size));
    body.bounds = Extent::of(bounds_of(*shape, body.position, body.rotation.matrix()));
    body.velocity = rules.allowed_velocity(body.velocity);
    body.spin = rules.allowed_spin(body.spin);
    body.grade = static_cast<std::uint8_t>(shape->grade);
    body.moved_at = now();
    body.island = 0;
    body.solved_load = zero;
    if (id == 0) {
        id = bodies.insert(body);
    } else {
        bodies.set(id, body);
    }
    tick.write(cell_lists).set(id, shape->cells);
    shapes_.keep(tick, id, std::move(shape));
    return id;
}

void Store::erase(RowId id) const {
    wake(id);
    wake_near(bodies.find(id)->bounds.box());
    for (const RowIndex* by_end : {&rows_by<JointsByEnd<0>>(tick), &rows_by<JointsByEnd<1>>(tick)}) {
        for (const RowId joint : by_end->with(id)) {
            for (const RowId end : joints.find(joint)->ends) wake(end);
            joints.erase(joint);
        }
    }
    bodies.erase(id);
}

void Store::wake_island(RowId island) const {
    if (island == 0) return;
    for (const RowId id : rows_by<BodiesByIsland>(tick).with(island)) {
        Body& woken = bodies.edit(id);
        woken.island = 0;
        woken.moved_at = now();
    }
}

void Store::wake(RowId id) const {
    const Body* body = bodies.find(id);
    if (body == nullptr || body->is_immovable()) return;
    const RowId island = body->island;
    bodies.edit(id).moved_at = now();
    wake_island(island);
}

void Store::wake_near(const Box& voxels, bool added, std::span<const Box> parts) const {
    const Box near = voxels.grown(1);
    const auto touches = [&](const Box& bounds) {
        return overlap(near, bounds) && (parts.empty() || std::ranges::any_of(parts, [&](const Box& part) {
                                             return overlap(part.grown(1), bounds);
                                         }));
    };
    for (const RowId id : bodies_in(near)) {
        Body woken = *bodies.find(id);
        if (woken.hold == Hold::fixed || !touches(woken.bounds.box())) continue;
        woken.moved_at = now();
        if (woken.hold == Hold::buried) woken.hold = Hold::free;
        bodies.set(id, woken);
        wake_island(woken.island);
    }
    debris.for_each([&](RowId id, const Piece& piece) {
        if (added && piece.settles != 0) return;
        if (piece.rests_since == 0 || !touches(voxels_around(piece.position, Vector::all(piece.side())))) return;
        debris.edit(id).rests_since = 0;
    });
}

void Store::add_dust(MaterialId material, std::int64_t matter) const {
    const Dust heap{dust_of(tick, material) + matter};
    tick.write(dust_heaps).set(material, {&heap, heap.matter == 0 ? 0U : 1U});
}

void Store::add_to_tally(std::int64_t Tally::*member, std::int64_t amount) const {
    Tally sums = tick.read(tally);
    sums.*member += amount;
    tick.write(tally).set(sums);
}

std::int64_t dust_of(const View& view, MaterialId material) {
    const std::span<const Dust> heap = view.read(dust_heaps).get(material);
    return heap.empty() ? 0 : heap.front().matter;
}

std::uint64_t key_of_name(std::string_view name) {
    return name_key(lower_case(name));
}

RowId body_named(const View& view, std::string_view name) {
    return rows_by<BodiesByName>(view).first_with(key_of_name(name));
}

Vector centre_of_mass(const View& view, RowId id) {
    const Shape& shape = *shape_of_body(view, id);
    return shape.centre * shape.per_side;
}

}  // namespace retick::bodies
