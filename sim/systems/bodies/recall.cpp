#include "sim/systems/bodies/recall.hpp"

#include <algorithm>
#include <ranges>

#include "sim/systems/undo/undo.hpp"

namespace retick::bodies {
namespace {

/// A body as it was before a stroke.
struct KeptBody {
    Body body;
    terrain::StrokeId before = 0;
    /// Its row among the bodies, which may have gone.
    RowId was = 0;

    static void columns(Columns<KeptBody>& add) {
        add("body", &KeptBody::body);
        add("before", &KeptBody::before);
        add("was", &KeptBody::was);
    }
};

constexpr Table<KeptBody> kept_bodies{"bodies.kept"};
constexpr Blob<Cell> kept_cells{"bodies.kept_cells"};
constexpr Blob<Joint> kept_joints{"bodies.kept_joints"};
constexpr std::uint32_t kept_slots = 1U << 20;

/// The amount of each is the tick of its command.
void mark_stroke(Tick& tick, std::size_t bytes) {
    tick.send(undo::Mark{.owner = body_table.key, .amount = tick.number(), .bytes = static_cast<std::int64_t>(bytes)});
}

std::vector<RowId> joints_ending_at(const Store& store, RowId id) {
    std::vector<RowId> ids = rows_by<JointsByEnd<0>>(store.tick).with(id);
    for (const RowId joint : rows_by<JointsByEnd<1>>(store.tick).with(id)) ids.push_back(joint);
    return ids;
}

/// A body that is put back after it had gone has a new id.
void rename_kept(Tick& tick, RowId was, RowId now) {
    const auto table = tick.write(kept_bodies);
    for (const RowId row : table.ids()) {
        if (table.find(row)->was == was) table.edit(row).was = now;
        const auto is_its = [was](const Joint& joint) { return joint.ends[0] == was || joint.ends[1] == was; };
        if (std::ranges::none_of(tick.read(kept_joints).get(row), is_its)) continue;
        for (Joint& joint : tick.write(kept_joints).edit(row)) std::ranges::replace(joint.ends, was, now);
    }
}

/// Takes off a body all that it has gathered since it was kept.
void strip_body(const Store& store, RowId id) {
    store.tick.book(placed, -store.shape(id)->matter());
    store.wake(id);
    store.wake_near(store.bodies.find(id)->bounds.box());
    store.strains.erase(id);
    store.contacts.erase(id);
    for (const RowId joint : joints_ending_at(store, id)) store.joints.erase(joint);
    for (const RowId force : store.forces.ids()) {
        if (store.forces.find(force)->body == id) store.forces.erase(force);
    }
}

void put_back(const Store& store, RowId row) {
    KeptBody kept = *store.tick.read(kept_bodies).find(row);
    const bool is_there = store.bodies.find(kept.was) != nullptr;
    if (!is_there && store.room() <= 0) return store.tick.warn("there is no room to put a body back");
    if (is_there) strip_body(store, kept.was);
    if (kept.body.hold == Hold::grabbed) kept.body.hold = Hold::free;
    kept.body.breaks_at = 0;
    const auto shape =
        std::make_shared<const Shape>(store.tick.read(kept_cells).get(row), kept.body.grade, store.rules);
    const RowId id = store.put(is_there ? kept.was : 0, kept.body, shape);
    store.tick.book(placed, shape->matter());
    store.wake_near(kept.body.bounds.box());
    if (!is_there) rename_kept(store.tick, kept.was, id);
    const auto exists = [&](RowId end) { return end == 0 || store.bodies.find(end) != nullptr; };
    for (const Joint& joint : store.tick.read(kept_joints).get(row)) {
        if (!std::ranges::all_of(joint.ends, exists) || store.joints.try_insert(joint) == 0) continue;
        for (const RowId end : joint.ends) store.wake(end);
    }
}

std::vector<RowId> kept_before(const View& view, terrain::StrokeId stroke) {
    std::vector<RowId> rows = view.read(kept_bodies).ids();
    std::erase_if(rows, [&](RowId row) { return view.read(kept_bodies).find(row)->before != stroke; });
    return rows;
}

}  // namespace

void keep_for_undo(const Store& store, std::span<const RowId> ids) {
    Tick& tick = store.tick;
    const terrain::StrokeId stroke = undo::next_stroke(tick);
    if (stroke == 0) return;
    std::size_t bytes = 0;
    for (const RowId id : ids) {
        // It was kept, or made, earlier in the same stroke.
        if (store.bodies.find(id)->stroke == stroke) continue;
        const RowId row = tick.write(kept_bodies).try_insert({*store.bodies.find(id), stroke, id});
        if (row == 0) break;
        std::vector<Joint> joints;
        for (const RowId joint : joints_ending_at(store, id)) joints.push_back(*store.joints.find(joint));
        const std::span<const Cell> cells = tick.read(cell_lists).get(id);
        tick.write(kept_cells).set(row, cells);
        tick.write(kept_joints).set(row, joints);
        store.bodies.edit(id).stroke = stroke;
        bytes += sizeof(KeptBody) + cells.size_bytes() + joints.size() * sizeof(Joint);
    }
    mark_stroke(tick, bytes);
}

terrain::StrokeId stroke_of_new_bodies(Tick& tick) {
    const terrain::StrokeId stroke = undo::next_stroke(tick);
    if (stroke != 0) mark_stroke(tick, 0);
    return stroke;
}

terrain::StrokeId stroke_of_this_tick(const View& view) {
    const terrain::StrokeId stroke = undo::newest_stroke(view);
    const auto is_of_now = [&](const undo::Mark& mark) {
        return mark.owner == body_table.key && mark.amount == view.number();
    };
    return stroke != 0 && std::ranges::any_of(view.read(undo::marks).get(stroke), is_of_now) ? stroke : 0;
}

void listen_to_undo(Setup& setup) {
    setup.owns(kept_bodies, "The bodies that undo can put back, as they were before a stroke", {.slots = kept_slots});
    setup.owns(kept_cells, "The voxels of each of those", {.rows_of = kept_bodies});
    setup.owns(kept_joints, "The joints of each of those", {.rows_of = kept_bodies});
    setup.on<undo::Recalled>([](Tick& tick, const undo::Recalled& recalled) {
        for (const RowId row : kept_before(tick, recalled.stroke)) {
            put_back(Store(tick), row);
            tick.write(kept_bodies).erase(row);
        }
    });
    setup.on<undo::Forgotten>([](Tick& tick, const undo::Forgotten& forgotten) {
        for (const RowId row : kept_before(tick, forgotten.stroke)) tick.write(kept_bodies).erase(row);
    });
}

}  // namespace retick::bodies
