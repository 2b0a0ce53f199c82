#include "sim/systems/compounds/exchange.hpp"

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
    // By cell, in units of a voxel's yield.
    std::map<int, Fine> litter;
    for (const terrain::Patch& patch : edited.replaced) {
        const Fine share = rules.litter[patch.voxel.material];
        if (share == 0) continue;
        patch.box.for_each([&](Int3 at) {
            if (has_burnt || voxels.at(at) == air) litter[rules.cell_of(at)] += share;
        });
    }
    if (litter.empty()) return;
    const Waters waters(tick, rules);
    const auto grid = tick.write(clouds);
    for (const auto& [cell, share] : litter) {
        const Int3 at{cell % rules.width, cell / rules.width, 0};
        Amounts added = has_burnt ? rules.ash : rules.rot;
        for (Fine& amount : added) amount = times(amount, share);
        if (!waters.water_in(at.x, at.y) || overflowing(tick, rules, added, 1) != nullptr) continue;
        book(tick, rules, added, 1);
        for (int compound = 0; compound < rules.compound_count(); ++compound)
            grid.set(at.x, at.y, grid.at(at.x, at.y, compound) + added[compound], compound);
    }
}

}  // namespace retick::compounds
