#include "sim/systems/compounds/exchange.hpp"

#include <algorithm>
#include <map>

#include "sim/systems/compounds/habitat.hpp"

namespace retick::compounds {
namespace {

Int128 atoms_among(const Rules& rules, const Element& element, const Amounts& amounts) {
    Int128 atoms = 0;
    for (int compound = 0; compound < rules.compound_count(); ++compound)
        atoms += Int128{amounts[compound]} * element.atoms[compound];
    return atoms;
}

/// By cell, in units of a voxel's yield.
using Litter = std::map<int, Fine>;
/// Of one cell at one time. The cells of a thing may be so large that more would overflow.
constexpr Fine litter_max = 100'000 * one;

void dissolve(Tick& tick, const Rules& rules, const Litter& litter, const Amounts& yield) {
    if (litter.empty()) return;
    const Waters waters(tick, rules);
    const auto grid = tick.write(clouds);
    for (const auto& [cell, share] : litter) {
        const Int3 at{cell % rules.width, cell / rules.width, 0};
        Amounts added = yield;
        for (Fine& amount : added) amount = times(amount, share);
        if (!waters.water_in(at.x, at.y) || overflowing(tick, rules, added, 1) != nullptr) continue;
        book(tick, rules, added, 1);
        for (int compound = 0; compound < rules.compound_count(); ++compound)
            grid.set(at.x, at.y, grid.at(at.x, at.y, compound) + added[compound], compound);
    }
}

}  // namespace

const Element* overflowing(const View& view, const Rules& rules, const Amounts& amounts, std::int64_t copies) {
    for (const Element& element : rules.elements) {
        const Int128 change = atoms_among(rules, element, amounts) * copies;
        if (change > 0 && view.read(Account(element.account)) + change > Int128{atoms_max} * one) return &element;
    }
    return nullptr;
}

void book(Tick& tick, const Rules& rules, const Amounts& amounts, std::int64_t copies) {
    for (const Element& element : rules.elements)
        tick.book(Account(element.account), static_cast<Fine>(atoms_among(rules, element, amounts) * copies));
}

void feed(Tick& tick, const Rules& rules, const terrain::Edited& edited) {
    const bool has_burnt = edited.cause == terrain::Cause::burn;
    if (!has_burnt && edited.cause != terrain::Cause::growth) return;
    const auto voxels = tick.read(terrain::material);
    Litter litter;
    for (const terrain::Patch& patch : edited.replaced) {
        const Fine share = rules.litter[patch.voxel.material];
        if (share == 0) continue;
        patch.box.for_each([&](Int3 at) {
            if (has_burnt || voxels.at(at) == air) litter[rules.cell_of(at)] += share;
        });
    }
    dissolve(tick, rules, litter, has_burnt ? rules.ash : rules.rot);
}

void feed(Tick& tick, const Rules& rules, const space::Ash& ash) {
    Litter litter;
    for (const auto& [voxel, material, side] : ash.spots) {
        if (rules.litter[material] == 0 || !tick.world().bounds().contains(Int3{voxel.x, voxel.y, 0})) continue;
        const Decimal length = Decimal::of(side);
        Fine& sum = litter[rules.cell_of(voxel)];
        sum = std::min(sum + times(rules.litter[material], fine(length * length * length)), litter_max);
    }
    dissolve(tick, rules, litter, rules.ash);
}

}  // namespace retick::compounds
