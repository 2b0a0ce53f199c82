#include "sim/systems/hex/fields.hpp"

#include <algorithm>
#include <bit>

namespace retick::hex {
namespace {

Int2 clamped(Int2 cell, Int2 size) {
    return {std::clamp(cell.x, 0, size.x - 1), std::clamp(cell.y, 0, size.y - 1)};
}

}  // namespace

void Int2::columns(Columns<Int2>& add) {
    add("x", &Int2::x);
    add("y", &Int2::y);
}

void Position::columns(Columns<Position>& add) {
    add("offset", &Position::offset);
    add("cell", &Position::cell);
}

void Object::columns(Columns<Object>& add) {
    add("", &Object::at);
    add("velocity", &Object::velocity);
    add("type", &Object::type);
    add("layer", &Object::layer);
    add("mass", &Object::mass);
    add("since", &Object::since);
}

void Spell::columns(Columns<Spell>& add) {
    add("", &Spell::at);
    add("heading", &Spell::heading);
    add("push", &Spell::push);
    add("swirl", &Spell::swirl);
    add("thrust", &Spell::thrust);
    add("shape", &Spell::shape);
    add("radius", &Spell::radius);
    add("width", &Spell::width);
    add("layers", &Spell::layers);
    add("delay_ticks", &Spell::delay_ticks);
    add("ticks_left", &Spell::ticks_left);
    add("cast_tick", &Spell::cast_tick);
}

void declare_fields(Setup& setup) {
    setup.owns(objects, "The objects: axial cell, offset in 1/65536 cell, velocity in that a tick, and mass in grams",
               {.slots = std::bit_ceil<std::uint32_t>(objects_max + 1)});
    setup.owns(spells, "The spells that wait or act, in the same units");
    setup.books(placed_mass, "hex mass", "Grams that commands put on the hex plane, less those that they took");
    setup.books(reacted_mass, "hex mass", "Grams that reactions made, less those that they used up");
    setup.counts("hex mass", [](const View& view) {
        std::int64_t mass = 0;
        view.read(objects).for_each([&](RowId /*id*/, const Object& object) { mass += object.mass; });
        return mass;
    });
}

Object repaired(Object object, Int2 size) {
    object.at.cell = clamped(object.at.cell, size);
    object.type = std::clamp(object.type, 0, type_count - 1);
    object.layer = std::clamp(object.layer, 0, layer_count - 1);
    return object;
}

Spell repaired(Spell spell, Int2 size) {
    spell.at.cell = clamped(spell.at.cell, size);
    spell.shape = std::clamp(spell.shape, shape_disc, shape_cone);
    return spell;
}

}  // namespace retick::hex
