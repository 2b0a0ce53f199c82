#include "sim/systems/compounds/probes.hpp"

#include <numeric>
#include <optional>

#include "sim/systems/compounds/life.hpp"

namespace retick::compounds {
namespace {

enum class Store : std::uint8_t { all, in_clouds, in_storage, in_organelles, in_remains };

Fine cloud_total(const Grid2<Fine>::Reader& grid, const Rules& rules, int compound) {
    Fine total = 0;
    for (int y = 0; y < rules.height; ++y) {
        for (int x = 0; x < rules.width; x += tile_side) {
            const Fine* const row = &grid.at(x, y, compound);
            total = std::accumulate(row, row + std::min(tile_side, rules.width - x), total);
        }
    }
    return total;
}

/// The sum of the compounds in a store, each times its weight.
Fine weigh(const View& view, const Rules& rules, const std::array<int, compounds_max>& weights, Store store) {
    const auto includes = [&](Store part) { return store == Store::all || store == part; };
    const auto grid = view.read(clouds);
    Terms weighted;
    for (int compound = 0; compound < rules.compound_count(); ++compound) {
        if (weights[compound] != 0) weighted.push_back({compound, weights[compound]});
    }
    Int128 total = 0;
    const auto add = [&](const Amounts& amounts) {
        for (const auto [compound, weight] : weighted) total += Int128{amounts[compound]} * weight;
    };
    if (includes(Store::in_clouds)) {
        for (const auto [compound, weight] : weighted) total += Int128{cloud_total(grid, rules, compound)} * weight;
    }
    view.read(microbes).for_each([&](RowId /*id*/, const Microbe& microbe) {
        if (includes(Store::in_storage)) add(microbe.bag.amounts);
        if (!includes(Store::in_organelles)) return;
        for (const auto [compound, count] : species_of(microbe, rules).body) {
            total += Int128{microbe.bodies} * count * weights[compound];
        }
    });
    if (includes(Store::in_remains)) {
        view.read(remains).for_each([&](RowId /*id*/, const Remains& left) { add(left.amounts); });
    }
    return static_cast<Fine>(total);
}

/// Something measured of each microbe of the species that a probe names, or of all.
template <class Measure>
std::vector<Fine> survey(const View& view, const Value& arguments, const Rules& rules, Measure measure) {
    const int species = arguments.has("species") ? index_of(arguments["species"], rules.species_names, "species") : -1;
    std::vector<Fine> values;
    view.read(microbes).for_each([&](RowId /*id*/, const Microbe& microbe) {
        if (species < 0 || species == species_index(microbe, rules)) values.push_back(measure(microbe));
    });
    return values;
}

Decimal mean_of(const std::vector<Fine>& values) {
    if (values.empty()) return 0;
    return Decimal::ratio(std::accumulate(values.begin(), values.end(), Int128{0}), Int128{one} * std::ssize(values));
}

int compound_in(const Value& arguments, const Rules& rules) {
    return index_of(arguments["compound"], rules.compound_names, "compound");
}

Decimal concentration(const View& view, const Rules& rules, Int3 column, int compound) {
    const int cell = rules.cell_of(column);
    return decimal(view.read(clouds).at(cell % rules.width, cell / rules.width, compound));
}

Decimal mean_light(const View& view, const Value& arguments, const Rules& rules) {
    const Decimal above = Decimal::of(light_of(view, rules));
    if (rules.is_dish) return above;
    const Habitat habitat(Waters(view, rules), rules);
    if (arguments.has("at")) return above * Decimal::of(habitat.clearness(rules.cell_of(arguments["at"].point())));
    std::vector<Fine> shares;
    for (int cell = 0; cell < rules.cell_count(); ++cell) {
        if (habitat.is_wet(cell)) shares.push_back(habitat.clearness(cell).raw * (one / Fixed::unit));
    }
    return above * mean_of(shares);
}

void declare_microbe_probes(Setup& setup, const Rules& rules) {
    const Parameter species = rules.species_parameter().optional();
    const auto health = [](const Microbe& microbe) { return microbe.health; };
    setup.probe({"compounds.microbes",
                 "How many microbes are alive",
                 {species},
                 [&rules, health](const View& view, const Value& arguments) {
                     return Decimal(std::ssize(survey(view, arguments, rules, health)));
                 }});
    setup.probe({"compounds.health",
                 "The mean health of the living, from 0 to 1",
                 {species},
                 [&rules, health](const View& view, const Value& arguments) {
                     return mean_of(survey(view, arguments, rules, health));
                 }});
    setup.probe({"compounds.generation",
                 "The fewest divisions behind any living microbe",
                 {species},
                 [&rules](const View& view, const Value& arguments) {
                     const auto all =
                         survey(view, arguments, rules, [](const Microbe& microbe) { return microbe.generation; });
                     return Decimal(all.empty() ? 0 : std::ranges::min(all));
                 }});
    setup.probe({"compounds.meals",
                 "The mean number of meals that the living have had since birth",
                 {species},
                 [&rules](const View& view, const Value& arguments) {
                     return mean_of(
                         survey(view, arguments, rules, [](const Microbe& microbe) { return microbe.meals * one; }));
                 }});
    setup.probe(
        {"compounds.price",
         "The mean price of a compound among the living",
         {rules.compound_parameter(), species},
         [&rules](const View& view, const Value& arguments) {
             const int compound = compound_in(arguments, rules);
             return mean_of(survey(view, arguments, rules, [&](const Microbe& microbe) {
                 return Economy(rules.compounds, species_of(microbe, rules).storage).price(microbe.bag, compound);
             }));
         }});
    setup.probe(
        {"compounds.remains",
         "How many remains have not yet dissolved",
         {},
         [](const View& view, const Value& /*arguments*/) { return Decimal(std::ssize(view.read(remains).ids())); }});
}

}  // namespace

Fine atoms_of(const View& view, const Rules& rules, const Element& element) {
    return weigh(view, rules, element.atoms, Store::all);
}

void declare_probes(Setup& setup, const Rules& rules) {
    declare_microbe_probes(setup, rules);
    const std::vector<std::string> stores{"all", "clouds", "storage", "organelles", "remains"};
    setup.probe({"compounds.amount",
                 "The units of a compound",
                 {rules.compound_parameter(), Parameter::choice("in", stores, "where to count").otherwise("all")},
                 [&rules, stores](const View& view, const Value& arguments) {
                     std::array<int, compounds_max> weights{};
                     weights[compound_in(arguments, rules)] = 1;
                     const auto store = static_cast<Store>(index_of(arguments["in"], stores, "store"));
                     return decimal(weigh(view, rules, weights, store));
                 }});
    setup.probe({"compounds.cloud",
                 "The units of a compound in the cell at a column",
                 {rules.compound_parameter(), Parameter::column("at", "where")},
                 [&rules](const View& view, const Value& arguments) {
                     return concentration(view, rules, arguments["at"].point(), compound_in(arguments, rules));
                 }});
    setup.probe({"compounds.element",
                 "The atoms of an element in the whole pond",
                 {Parameter::choice("element", rules.element_names, "which element")},
                 [&rules](const View& view, const Value& arguments) {
                     const int element = index_of(arguments["element"], rules.element_names, "element");
                     return decimal(atoms_of(view, rules, rules.elements[element]));
                 }});
    setup.probe({"compounds.light",
                 "The mean light in the pond, from 0 to 1",
                 {Parameter::column("at", "measure only the cell at this column").optional()},
                 [&rules](const View& view, const Value& arguments) { return mean_light(view, arguments, rules); }});
    setup.reading("compounds", [&rules](const View& view, Int3 voxel) {
        Value found = Value::table();
        for (int compound = 0; compound < rules.compound_count(); ++compound) {
            const Decimal amount = concentration(view, rules, voxel, compound);
            if (amount > 0) found.set(rules.compound_names[compound], amount);
        }
        return found.keys().empty() ? Value() : found;
    });
}

}  // namespace retick::compounds
