#include "sim/systems/compounds/rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/parameter.hpp"
#include "sim/engine/schedule/settings.hpp"
#include "sim/systems/compounds/reading.hpp"

namespace retick::compounds {
namespace {

static_assert(ticks_per_step * steps_per_second == ticks_per_second);

constexpr std::size_t elements_max = 16;
constexpr std::size_t processes_max = 32;

Parameter count_parameter(const std::string& name) {
    return Parameter::integer(name, 1, count_max, "", "how many");
}

void read_elements(Setup& setup, const Value& table, Rules& rules) {
    rules.element_names = names_in(table, elements_max, "elements");
    for (const std::string& name : rules.element_names) {
        setup.check(table[name], {Parameter::text("symbol", "its sign in formulas")},
                    fmt::format("[compounds.elements.{}]", name));
        if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string::npos) {
            table[name].refuse("an element names a field, so spell it in lower-case letters and underscores");
        }
        rules.elements.push_back({.name = name, .account = "ledger.compounds_" + name});
    }
}

void read_compounds(Setup& setup, const Value& table, Rules& rules) {
    const std::vector<Parameter> parameters{
        Parameter::any("elements", "the atoms in a unit; energy has none").optional(),
        Parameter::number("volume", "0.01", 10, "", "the storage that a unit takes").otherwise(1),
        Parameter::flag("useful", "whether its price is inflated, so that it is made").otherwise(false),
        // With the currents at their strongest, a cell then gives away no more than it has.
        Parameter::number("diffusion", 0, "1.25", "cells²/s", "how fast its clouds spread").otherwise("0.5"),
        Parameter::number("harm", 0, 10, "1/s", "health lost for each unit in a microbe's cell").otherwise(0),
        Parameter::colour("colour", "the colour of its clouds").otherwise("#ffffff"),
        Parameter::number("opacity", 0, 8, "", "how much a unit in a cell hides").otherwise(0),
    };
    rules.compound_names = names_in(table, compounds_max, "compounds");
    for (const std::string& name : rules.compound_names) {
        const std::string what = fmt::format("[compounds.compounds.{}]", name);
        const Value entry = setup.check(table[name], parameters, what);
        for_each_named(entry["elements"], rules.element_names, "element", [&](int element, const Value& count) {
            rules.elements[element].atoms[rules.compounds.size()] =
                checked_number(setup, count, count_parameter(rules.element_names[element]), what).int32();
        });
        rules.compounds.push_back({.is_matter = !entry["elements"].keys().empty(),
                                   .is_useful = entry["useful"].flag(),
                                   .volume = fine(entry["volume"].number()),
                                   .diffusion = per_step(entry["diffusion"]),
                                   .harm = per_step(entry["harm"]),
                                   .colour = colour_of(entry["colour"]),
                                   .opacity = entry["opacity"].fixed()});
    }
}

int atoms_in(const Terms& terms, const Element& element) {
    int atoms = 0;
    for (const Term& term : terms) atoms += term.count * element.atoms[term.compound];
    return atoms;
}

void check_process(const Process& process, const Rules& rules, const Value& entry, const std::string& what) {
    for (const Element& element : rules.elements) {
        const int taken = atoms_in(process.inputs, element);
        const int given = atoms_in(process.outputs, element);
        if (taken == given) continue;
        entry["outputs"].refuse(
            fmt::format("{} is unbalanced: its inputs have {} atoms of {} and its outputs {}; make them equal", what,
                        taken, element.name, given));
    }
    if (process.outputs.empty()) entry["outputs"].refuse(what + " makes nothing; give it an output");
    for (const Term& input : process.inputs) {
        if (std::ranges::count(process.outputs, input.compound, &Term::compound) == 0) continue;
        entry["outputs"].refuse(fmt::format("{} has {} on both sides; keep only the difference", what,
                                            rules.compound_names[input.compound]));
    }
    const auto is_matter = [&](const Term& term) { return rules.compounds[term.compound].is_matter; };
    if (process.ambient > 0 && (process.inputs.empty() || !std::ranges::all_of(process.inputs, is_matter))) {
        entry["ambient"].refuse(what + " cannot run in open water, which holds only matter; remove \"ambient\"");
    }
}

void read_processes(Setup& setup, const Value& table, Rules& rules) {
    const std::vector<Parameter> parameters{
        Parameter::any("inputs", "the units of each compound that a run takes"),
        Parameter::any("outputs", "the units that it gives"),
        Parameter::number("rate", 0, 10, "1/s", "runs in one organelle of quality 1").otherwise(0),
        Parameter::flag("light", "whether its rate follows the light").otherwise(false),
        Parameter::number("ambient", 0, 5, "1/s", "share of the scarcest input that reacts in clouds").otherwise(0),
    };
    rules.process_names = names_in(table, processes_max, "processes");
    for (const std::string& name : rules.process_names) {
        const std::string what = fmt::format("[compounds.processes.{}]", name);
        const Value entry = setup.check(table[name], parameters, what);
        rules.processes.push_back({.inputs = read_terms(setup, rules, entry["inputs"], what),
                                   .outputs = read_terms(setup, rules, entry["outputs"], what),
                                   .rate = fine(entry["rate"].number()),
                                   .needs_light = entry["light"].flag(),
                                   .ambient = per_step(entry["ambient"])});
        check_process(rules.processes.back(), rules, entry, what);
    }
}

int matter_named(const Value& name, const Rules& rules) {
    const int compound = index_of(name, rules.compound_names, "compound");
    if (!rules.compounds[compound].is_matter)
        name.refuse("clouds hold only matter, so choose a compound with elements");
    return compound;
}

void read_world(Setup& setup, const Value& table, Rules& rules) {
    const char* const what = "[compounds.world]";
    const Value entry =
        setup.check(table,
                    {Parameter::text("solvent", "the compound that the world's water is"),
                     Parameter::number("solvent_units", 0, 10'000, "", "how much of it a microbe finds in its cell"),
                     Parameter::any("ash", "the units of each compound that a burnt voxel gives"),
                     Parameter::any("rot", "the units that a rotten one gives"),
                     Parameter::any("litter", "the share of those that each material gives")},
                    what);
    rules.solvent = matter_named(entry["solvent"], rules);
    rules.solvent_units = fine(entry["solvent_units"].number());
    for (const auto& [key, amounts] : {std::pair("ash", &rules.ash), std::pair("rot", &rules.rot)}) {
        for (const std::string& name : entry[key].keys()) {
            const Value& units = entry[key][name];
            (*amounts)[matter_named(Value(name).from(units.origin()), rules)] =
                fine(checked_number(setup, units, Parameter::number(name, 0, 10, "", "units"), what).number());
        }
    }
    const auto& materials = setup.shared<Materials>();
    std::vector<Parameter> shares;
    for (const std::string& name : materials.names())
        shares.push_back(Parameter::number(name, 0, 10, "", "its share of ash and rot").otherwise(0));
    const Value litter = setup.check(materials.with_likenesses(entry["litter"]), shares, "[compounds.world.litter]");
    for (const std::string& name : materials.names())
        rules.litter[materials.named(name).id] = fine(litter[name].number());
}

}  // namespace

int index_of(const Value& name, const std::vector<std::string>& names, std::string_view what) {
    return static_cast<int>(&choose(name, names, what) - names.data());
}

std::vector<std::string> names_in(const Value& table, std::size_t most, std::string_view what) {
    const auto names = table.keys();
    if (names.empty() || names.size() > most) {
        table.refuse(fmt::format("there are {} {}; keep from 1 to {}", names.size(), what, most));
    }
    return {names.begin(), names.end()};
}

void for_each_named(const Value& table, const std::vector<std::string>& names, std::string_view what,
                    const std::function<void(int, const Value&)>& visit) {
    std::vector<bool> seen(names.size());
    for (const std::string& key : table.keys()) {
        const int index = index_of(Value(key).from(table[key].origin()), names, what);
        if (seen[index]) table[key].refuse(fmt::format("the {} {} is named twice; keep one", what, names[index]));
        seen[index] = true;
        visit(index, table[key]);
    }
}

Value checked_number(Setup& setup, const Value& number, const Parameter& parameter, std::string_view what) {
    return setup.check(Value::table({{parameter.name, number}}).from(number.origin()), {parameter},
                       what)[parameter.name];
}

Terms read_terms(Setup& setup, const Rules& rules, const Value& table, std::string_view what) {
    Terms terms;
    for_each_named(table, rules.compound_names, "compound", [&](int compound, const Value& count) {
        const Parameter parameter = count_parameter(rules.compound_names[compound]);
        terms.push_back({compound, checked_number(setup, count, parameter, what).int32()});
    });
    return terms;
}

Rules::Rules(Setup& setup)
    : cell_size(setup.setting(Parameter::integer("cell", 2, 64, "voxels", "the side of a cloud's cell").otherwise(8))
                    .int32()),
      width(std::max(setup.world().size.x / cell_size, 1)),
      height(std::max(setup.world().size.y / cell_size, 1)),
      steady_light(
          setup.setting(Parameter::number("light", 0, 1, "", "the light while `sky` is off").otherwise(1)).fixed()),
      swirl(per_step(setup.setting(
          Parameter::number("swirl", -1, 1, "cells/s", "the anticlockwise current at the banks").otherwise("0.2")))),
      dissolving(per_step(setup.setting(
          Parameter::number("dissolving", 0, 5, "1/s", "share of remains that turns to clouds").otherwise("0.1")))),
      is_dish(!setup.is_on("water")),
      murk(
          number_setting(setup, "murk", "0.5", 0, 100, "1/m", "how fast light fades with depth in the world's water")) {
    const Value drift = setup.setting(
        Parameter::numbers("drift", 2, -1, 1, "cells/s", "a current east and north").otherwise(Value::list({0, 0})));
    drift_east = per_step(drift.items()[0]);
    drift_north = per_step(drift.items()[1]);

    std::vector<Parameter> tables{Parameter::text("energy", "the compound that pays for upkeep")};
    for (const char* name : {"elements", "compounds", "processes", "organelles", "species"}) {
        tables.push_back(Parameter::any(name, "its entries, by name"));
    }
    tables.push_back(Parameter::any("world", "what the world's water and plants bring").optional());
    const Value data = setup.check(setup.data("compounds"), tables, "[compounds]");
    read_elements(setup, data["elements"], *this);
    read_compounds(setup, data["compounds"], *this);
    energy = index_of(data["energy"], compound_names, "compound");
    if (compounds[energy].is_matter) {
        data["energy"].refuse("upkeep destroys the energy compound, so choose one without elements");
    }
    read_processes(setup, data["processes"], *this);
    read_species(setup, data["organelles"], data["species"], *this);
    if (data.has("world")) read_world(setup, data["world"], *this);
}

int Rules::cell_of(Int3 column) const {
    return std::min(column.y / cell_size, height - 1) * width + std::min(column.x / cell_size, width - 1);
}

}  // namespace retick::compounds
