#include "sim/systems/compounds/compounds.hpp"

#include <bit>
#include "sim/systems/compounds/commands.hpp"
#include "sim/systems/compounds/exchange.hpp"
#include "sim/systems/compounds/life.hpp"
#include "sim/systems/compounds/probes.hpp"
#include "sim/systems/compounds/system.hpp"

namespace retick::compounds {

CompoundsSystem::CompoundsSystem(Setup& setup) : rules_(setup.shared<Rules>()), dish_(rules_) {
    setup.owns(clouds, "The units in each cell, with 32 fraction bits, in a layer for each compound",
               {.cell_size = rules_.cell_size,
                .layers = rules_.compound_count(),
                .extent = {rules_.width, rules_.height, 1},
                .fault = {}});
    setup.owns(microbes, "The living. Places are in cells; 64-bit numbers have 32 fraction bits",
               {.slots = std::bit_ceil<std::uint32_t>(microbes_max + 1)});
    setup.owns(remains, "The dead, until they are eaten or dissolve");
    for (const Element& element : rules_.elements) {
        setup.books(Account(element.account), element.name,
                    "Atoms that commands and the world added, with 32 fraction bits");
        setup.counts(element.name, [this, &element](const View& view) { return atoms_of(view, rules_, element); });
    }
    if (!rules_.is_dish) {
        setup.on<terrain::Edited>([this](Tick& tick, const terrain::Edited& edited) { feed(tick, rules_, edited); });
        setup.on<space::Ash>([this](Tick& tick, const space::Ash& ash) { feed(tick, rules_, ash); });
    }
    declare_commands(setup, rules_);
    declare_probes(setup, rules_);
}

void CompoundsSystem::step(Tick& tick) const {
    swim(tick, rules_);
    if (tick.number() % ticks_per_step != 0) return;
    const bool is_empty = tick.read(clouds).field().stored_chunks().empty() && tick.read(microbes).last_id() == 0 &&
                          tick.read(remains).last_id() == 0;
    if (!is_empty) live(tick, rules_, dish_);
}

SystemType system() {
    return system_type<CompoundsSystem>();
}

}  // namespace retick::compounds
