#include "sim/systems/bodies/store.hpp"

#include <algorithm>

#include "sim/engine/data/text.hpp"

namespace retick::bodies {

void Shapes::refresh(const View& view) {
    for (const ChunkId id : view.read(cell_lists).field().changed_since(seen_)) by_id_.erase(id);
}

const std::shared_ptr<const Shape>& Shapes::of(const View& view, RowId id, const Body& body) {
    std::shared_ptr<const Shape>& shape = by_id_[id];
    if (!shape || shape->grade != body.grade) {
        shape = std::make_shared<const Shape>(view.read(cell_lists).get(id), body.grade, view.shared<Rules>());
    }
    return shape;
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
      shapes_(turn.cache<Shapes>()) {
    shapes_.refresh(turn);
}

std::int64_t Store::room() const {
    return rules.bodies_max - std::ssize(bodies.ids());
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
    shapes_.refresh(tick);
    shapes_.keep(id, std::move(shape));
    return id;
}

void Store::erase(RowId id) const {
    wake(id);
    wake_near(bodies.find(id)->bounds.box());
    for (const RowId joint : joints.ids()) {
        const std::array<RowId, 2> ends = joints.find(joint)->ends;
        if (ends[0] != id && ends[1] != id) continue;
        for (const RowId end : ends) wake(end);
        joints.erase(joint);
    }
    bodies.erase(id);
    tick.write(cell_lists).erase(id);
    strains.erase(id);
    contacts.erase(id);
}

void Store::wake_islands(std::span<const RowId> islands) const {
    if (islands.empty()) return;
    bodies.for_each([&](RowId id, const Body& body) {
        if (body.island == 0 || !std::ranges::binary_search(islands, body.island)) return;
        Body& woken = bodies.edit(id);
        woken.island = 0;
        woken.moved_at = now();
    });
}

void Store::wake(RowId id) const {
    const Body* body = bodies.find(id);
    if (body == nullptr || body->is_immovable()) return;
    const RowId island = body->island;
    bodies.edit(id).moved_at = now();
    if (island != 0) wake_islands({&island, 1});
}

void Store::wake_near(const Box& voxels) const {
    const Box near = voxels.grown(1);
    std::vector<RowId> islands;
    bodies.for_each([&](RowId id, const Body& body) {
        if (body.hold == Hold::fixed || !overlap(near, body.bounds.box())) return;
        Body& woken = bodies.edit(id);
        woken.moved_at = now();
        if (woken.hold == Hold::buried) woken.hold = Hold::free;
        if (woken.island != 0) islands.push_back(woken.island);
    });
    std::ranges::stable_sort(islands);
    wake_islands(islands);
    debris.for_each([&](RowId id, const Piece& piece) {
        if (piece.rests_since == 0 || !overlap(near, voxels_around(piece.position, Vector::all(piece.side())))) return;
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
    const std::uint64_t key = key_of_name(name);
    RowId found = 0;
    view.read(body_table).for_each([&](RowId id, const Body& body) {
        if (body.name == key) found = id;
    });
    return found;
}

}  // namespace retick::bodies
