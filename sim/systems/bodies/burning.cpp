#include "sim/systems/bodies/burning.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "sim/systems/bodies/separate.hpp"

namespace retick::bodies {
namespace {

constexpr Account burnt_away{"ledger.bodies_burnt"};

/// Gives a body other materials in the same cells. Its grid stays where it is, while its centre of mass shifts.
void change_materials(const Store& store, RowId id, std::span<const Cell> cells) {
    Body body = *store.bodies.find(id);
    const auto shape = std::make_shared<const Shape>(cells, body.grade, store.rules);
    const Vector shift = body.rotation.matrix() * (shape->centre - store.shape(id)->centre);
    body.position += shift;
    body.velocity += cross(body.spin, shift);
    store.contacts.erase(id);
    store.put(id, body, shape);
}

}  // namespace

void declare_burning(Setup& setup) {
    setup.books(burnt_away, "bodies", "Matter that fire took from bodies and debris; never positive");
}

void burn_body(Tick& tick, RowId id, const space::Burn& burn) {
    const Store store(tick);
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the body gets another shape while this one is read
    const std::shared_ptr<const Shape> shape = store.shape(id);
    std::vector<Cell> cells = shape->cells;
    std::vector<std::uint8_t> gone(cells.size());
    bool is_charred = false;
    for (const auto& [place, left] : burn.cells) {
        const std::int32_t cell = shape->find(place);
        if (cell == Shape::none) continue;
        if (left.material == air) {
            gone[cell] = 1;
        } else {
            cells[cell] = Cell::of(place, left);
            is_charred = true;
        }
    }
    const std::int64_t lost = std::ranges::count(gone, 1);
    if (!is_charred && lost == 0) return;
    store.wake(id);
    if (is_charred) change_materials(store, id, cells);
    if (lost == 0) return;
    tick.book(burnt_away, -lost * matter_of(shape->grade));
    remove_cells(store, id, std::move(gone));
}

void burn_piece(Tick& tick, RowId id, const space::Burn& /*burn*/) {
    tick.book(burnt_away, -tick.read(debris_table).find(id)->matter());
    tick.write(debris_table).erase(id);
}

}  // namespace retick::bodies
