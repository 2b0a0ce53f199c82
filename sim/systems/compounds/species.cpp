#include <fmt/core.h>

#include <algorithm>

#include "sim/systems/compounds/reading.hpp"

namespace retick::compounds {
namespace {

constexpr std::size_t kinds_max = 32;
constexpr int copies_max = 32;
/// In cells a second. A faster hunter would swim past its prey within a step.
constexpr int speed_max = 4;

struct Organelle {
    Value entry;
    Terms made_of;
    std::vector<int> processes;
    int reserved_for = -1;
};

struct Organelles {
    std::vector<std::string> names;
    std::vector<Organelle> kinds;
};

std::vector<int> indices_of(const Value& list, const std::vector<std::string>& names, std::string_view what) {
    std::vector<int> indices;
    for (const Value& name : list.items()) {
        const int index = index_of(name, names, what);
        if (std::ranges::count(indices, index) == 0) indices.push_back(index);
    }
    return indices;
}

int optional_compound(const Value& name, const Rules& rules) {
    return name.is_none() ? -1 : index_of(name, rules.compound_names, "compound");
}

Organelles read_organelles(Setup& setup, const Value& table, const Rules& rules) {
    const std::vector<Parameter> parameters{
        Parameter::any("made_of", "the units of each compound in it").optional(),
        Parameter::any("processes", "the processes that it runs").otherwise(Value::list()),
        Parameter::number("storage", 0, 200, "", "the room that it gives").otherwise(0),
        Parameter::text("reserved_for", "the only compound that its room takes").optional(),
        Parameter::number("upkeep", 0, 100, "1/s", "the energy that it uses, busy or idle").otherwise(0),
        Parameter::number("thrust", 0, speed_max, "cells/s", "the speed that it adds").otherwise(0),
        Parameter::colour("colour", "its colour in frames; without one it does not show").optional(),
    };
    Organelles organelles{names_in(table, kinds_max, "organelles"), {}};
    for (const std::string& name : organelles.names) {
        const std::string what = fmt::format("[compounds.organelles.{}]", name);
        const Value entry = setup.check(table[name], parameters, what);
        organelles.kinds.push_back({entry, read_terms(setup, rules, entry["made_of"], what),
                                    indices_of(entry["processes"], rules.process_names, "process"),
                                    optional_compound(entry["reserved_for"], rules)});
    }
    return organelles;
}

/// Sums up what a species' organelles are made of, hold, cost and do.
void assemble(Setup& setup, const Value& table, const Organelles& organelles, const Rules& rules,
              const std::string& what, Species& species) {
    const std::vector<Parameter> parameters{
        Parameter::integer("count", 0, copies_max, "", "how many it has").otherwise(1),
        Parameter::number("quality", 0, 4, "", "scales their processes and thrust").otherwise(1),
    };
    std::array<int, compounds_max> body{};
    std::vector<Fine> capacities(rules.processes.size());
    Decimal speed;
    for_each_named(table, organelles.names, "organelle", [&](int index, const Value& given) {
        const bool is_count = given.type() == Value::Type::number;
        const Value fitted =
            setup.check(is_count ? Value::table({{"count", given}}).from(given.origin()) : given, parameters, what);
        const int count = fitted["count"].int32();
        const Decimal strength = fitted["quality"].number() * count;
        const Organelle& kind = organelles.kinds[index];
        for (const Term& term : kind.made_of) body[term.compound] += term.count * count;
        for (const int process : kind.processes) capacities[process] += strength.scaled(rules.processes[process].rate);
        Fine& room = kind.reserved_for < 0 ? species.storage.general : species.storage.reserved[kind.reserved_for];
        room += fine(kind.entry["storage"].number()) * count;
        species.upkeep += per_step(kind.entry["upkeep"]) * count;
        speed = speed + kind.entry["thrust"].number() * strength;
        if (kind.entry.has("colour")) {
            species.organelle_colours.insert(species.organelle_colours.end(), count, colour_of(kind.entry["colour"]));
        }
    });
    for (int compound = 0; compound < rules.compound_count(); ++compound) {
        if (body[compound] > 0) species.body.push_back({compound, body[compound]});
    }
    for (std::size_t process = 0; process < capacities.size(); ++process) {
        if (capacities[process] > 0) species.abilities.push_back({&rules.processes[process], capacities[process]});
    }
    species.speed = (std::min(speed, Decimal(speed_max)) / ticks_per_second).fixed();
    if (std::ranges::none_of(species.body, [&](Term term) { return rules.compounds[term.compound].is_matter; })) {
        table.refuse(what + " is made of no matter; give it an organelle that has \"made_of\"");
    }
}

/// Decides from its body and processes what each compound is to a species.
void classify_compounds(const Rules& rules, Species& species) {
    for (int index = 0; index < rules.compound_count(); ++index) {
        const Compound& compound = rules.compounds[index];
        const auto is_among = [&](const Terms& terms) { return std::ranges::count(terms, index, &Term::compound) > 0; };
        bool is_used = is_among(species.body);
        bool is_made = false;
        for (const Ability& ability : species.abilities) {
            is_used = is_used || is_among(ability.process->inputs);
            is_made = is_made || is_among(ability.process->outputs);
        }
        const bool is_agent = compound.harm > 0;
        species.storage.is_useful[index] = compound.is_useful || is_among(species.body);
        if (is_agent && !is_made && !is_used) species.poisons.push_back(index);
        if (is_used && compound.is_matter && species.storage.priorities[index] > 0) species.nutrients.push_back(index);
    }
}

Species read_one(Setup& setup, const Value& table, const Organelles& organelles, const Rules& rules,
                 const std::string& what) {
    const Value entry = setup.check(
        table,
        {Parameter::any("organelles", "how many of each it has, or `{count, quality}`"),
         Parameter::any("provisions", "what a seeded one has in storage").optional(),
         Parameter::any("priorities", "scales each compound's price for ejection; 0 is waste").optional(),
         Parameter::any("prey", "the species that it hunts").otherwise(Value::list()),
         Parameter::flag("scavenges", "whether it eats remains").otherwise(false),
         Parameter::text("seeks", "the compound towards which it swims").optional(),
         Parameter::number("sleeps_below", 0, 1, "", "the light under which it lies dormant").otherwise("0.2"),
         Parameter::number("uptake", 0, 5, "1/s", "share of its cell's nutrients that it can absorb").otherwise(1),
         Parameter::number("doubling", 1, 3600, "s", "the least time in which it doubles its body").otherwise(15),
         Parameter::number("lifespan", 1, 100'000, "s", "how long it lives undivided, on average").otherwise(90),
         Parameter::number("handling", 0, 3600, "s", "how long it rests after a meal").otherwise(4),
         Parameter::integer("refuge", 0, 1000, "", "how many in a neighbourhood are hidden from hunters").otherwise(3),
         Parameter::integer("crowd", 1, 1000, "", "how many in a neighbourhood stop it growing").otherwise(8),
         Parameter::colour("colour", "the colour of its cytoplasm").otherwise("#d8d8d0")},
        what);
    Species species;
    species.provisions = read_terms(setup, rules, entry["provisions"], what);
    species.prey = indices_of(entry["prey"], rules.species_names, "species");
    species.scavenges = entry["scavenges"].flag();
    species.seeks = optional_compound(entry["seeks"], rules);
    species.sleeps_below = fine(entry["sleeps_below"].number());
    species.uptake = per_step(entry["uptake"]);
    species.growth = one / entry["doubling"].number().scaled(steps_per_second);
    species.lifespan_steps = static_cast<int>(entry["lifespan"].number().scaled(steps_per_second));
    species.handling_steps = static_cast<int>(entry["handling"].number().scaled(steps_per_second));
    species.refuge = entry["refuge"].int32();
    species.crowd = entry["crowd"].int32();
    species.colour = colour_of(entry["colour"]);
    // An agent is of use only outside, so by default it is given off as soon as it is made.
    for (int compound = 0; compound < rules.compound_count(); ++compound) {
        species.storage.priorities[compound] = rules.compounds[compound].harm > 0 ? 0 : one;
    }
    for_each_named(entry["priorities"], rules.compound_names, "compound", [&](int compound, const Value& priority) {
        const Parameter parameter = Parameter::number(rules.compound_names[compound], 0, 1000, "", "its priority");
        species.storage.priorities[compound] = fine(checked_number(setup, priority, parameter, what).number());
    });
    assemble(setup, entry["organelles"], organelles, rules, what, species);
    classify_compounds(rules, species);
    return species;
}

}  // namespace

void read_species(Setup& setup, const Value& organelles, const Value& species, Rules& rules) {
    const Organelles kinds = read_organelles(setup, organelles, rules);
    rules.species_names = names_in(species, kinds_max, "species");
    for (const std::string& name : rules.species_names) {
        rules.species.push_back(
            read_one(setup, species[name], kinds, rules, fmt::format("[compounds.species.{}]", name)));
    }
}

}  // namespace retick::compounds
