#include "sim/systems/hex/probes.hpp"

#include <algorithm>
#include <map>

#include "sim/systems/hex/selection.hpp"

namespace retick::hex {
namespace {

/// Adds up `amount(object)` over the selection.
template <class Amount>
Int128 total(const View& view, const Selection& selection, Amount amount) {
    Int128 sum = 0;
    selection.for_each(view, [&](RowId /*id*/, const Object& object) { sum += amount(object); });
    return sum;
}

Decimal count(const View& view, const Rules& /*rules*/, const Selection& selection) {
    return Decimal::ratio(total(view, selection, [](const Object& /*object*/) { return 1; }), 1);
}

Decimal mass(const View& view, const Rules& /*rules*/, const Selection& selection) {
    return Decimal::ratio(total(view, selection, [](const Object& object) { return object.mass; }), grams_per_kilogram);
}

template <std::int32_t Int2::*Axis>
Decimal momentum(const View& view, const Rules& rules, const Selection& selection) {
    const Int128 sum =
        total(view, selection, [](const Object& object) { return std::int64_t{object.mass} * object.velocity.*Axis; });
    return Decimal::ratio(sum * ticks_per_second, Int128{one} * grams_per_kilogram) * rules.cell;
}

Decimal speed(const View& view, const Rules& rules, const Selection& selection) {
    std::int64_t fastest = 0;
    selection.for_each(view, [&](RowId /*id*/, const Object& object) {
        fastest = std::max<std::int64_t>(fastest, length_of(object.velocity));
    });
    return rules.metres(fastest * ticks_per_second);
}

Decimal gap(const View& view, const Rules& rules, const Selection& selection) {
    std::multimap<int, Position> seen;
    int least = reach;
    selection.for_each(view, [&](RowId /*id*/, const Object& object) {
        for (const Int2 step : steps) {
            auto [other, end] =
                seen.equal_range(index_of(wrapped(object.at.cell + step, rules.size), object.layer, rules.size));
            for (; other != end; ++other)
                least = std::min(least, length_of(gap_between(object.at, other->second, rules.size)));
        }
        seen.emplace(index_of(object.at.cell, object.layer, rules.size), object.at);
    });
    return rules.metres(least);
}

}  // namespace

void declare_probes(Setup& setup, const Rules& rules) {
    const auto declare = [&](const char* name, const char* about, auto measure) {
        setup.probe({.name = name,
                     .about = about,
                     .parameters = Selection::parameters(rules, false),
                     .measure = [&rules, measure](const View& view, const Value& arguments) {
                         return measure(view, rules, Selection(rules, arguments));
                     }});
    };
    declare("hex.count", "The number of objects", count);
    declare("hex.mass", "Their mass, in kg", mass);
    declare("hex.momentum_x", "Their momentum to the east, in kg m/s", momentum<&Int2::x>);
    declare("hex.momentum_y", "Their momentum to the north, in kg m/s", momentum<&Int2::y>);
    declare("hex.speed", "The speed of the fastest, in m/s", speed);
    declare("hex.gap", "The least distance between two in one layer, in m; at most the reach of their forces", gap);
    setup.probe(
        {.name = "hex.spells",
         .about = "The number of spells that wait or act",
         .measure = [](const View& view, const Value& /*arguments*/) { return std::ssize(view.read(spells).ids()); }});
}

}  // namespace retick::hex
