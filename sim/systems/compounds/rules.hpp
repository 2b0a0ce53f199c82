#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/engine/schedule/setup.hpp"
#include "sim/systems/compounds/amounts.hpp"

namespace retick::compounds {

/// A whole number of units of one compound.
struct Term {
    int compound = 0;
    int count = 0;
};
using Terms = std::vector<Term>;

struct Element {
    std::string name;
    /// The name of its line in the ledger.
    std::string account;
    /// Its atoms in a unit of each compound.
    std::array<int, compounds_max> atoms{};
};

struct Compound {
    /// False for energy, which exists only in storage.
    bool is_matter = true;
    bool is_useful = false;
    /// The storage that a unit takes.
    Fine volume = one;
    /// The share of a cell's cloud that spreads to each neighbour in a step.
    Fine diffusion = 0;
    /// Health lost in a step for each unit in a microbe's cell. It makes the compound an agent.
    Fine harm = 0;
    std::uint32_t colour = 0;
    Fixed opacity;
};

struct Process {
    Terms inputs;
    Terms outputs;
    /// Runs a second, in one organelle of quality 1.
    Fine rate = 0;
    bool needs_light = false;
    /// The share of its scarcest input that reacts in a step in open water.
    Fine ambient = 0;
};

/// A process, and the most runs a second that a microbe can make of it.
struct Ability {
    const Process* process = nullptr;
    Fine capacity = 0;
};

/// What a bag can hold, and what its owner makes of each compound.
struct Storage {
    /// The room that any compound may take, and the room that is kept for each.
    Fine general = 0;
    Amounts reserved{};
    /// Scales the price by which ejection is ordered. 0 makes a compound waste.
    Amounts priorities{};
    std::array<bool, compounds_max> is_useful{};
};

struct Species {
    Storage storage;
    std::vector<Ability> abilities;
    /// What its organelles are made of, and what a seeded one has in storage.
    Terms body;
    Terms provisions;
    /// The matter that it takes from clouds and meals, and the agents that harm it.
    std::vector<int> nutrients;
    std::vector<int> poisons;
    std::vector<int> prey;
    bool scavenges = false;
    /// A compound, or -1.
    int seeks = -1;
    /// In less light than this it lies dormant.
    Fine sleeps_below = 0;

    // These three are for a step: energy spent, the share of a cloud absorbed, and the share of a body grown.
    Fine upkeep = 0;
    Fine uptake = 0;
    Fine growth = 0;
    /// In cells a tick.
    Fixed speed;
    int lifespan_steps = 0;
    int handling_steps = 0;
    int refuge = 0;
    int crowd = 0;

    std::uint32_t colour = 0;
    /// The colour of each organelle that shows.
    std::vector<std::uint32_t> organelle_colours;
};

/// The settings and data of the system. Everything is indexed in the order of its table's names.
struct Rules {
    explicit Rules(Setup& setup);
    Rules(const Rules&) = delete;
    Rules& operator=(const Rules&) = delete;
    ~Rules() = default;

    int compound_count() const { return static_cast<int>(compounds.size()); }
    int cell_count() const { return width * height; }
    /// The index of the cell that holds a column of voxels, or of the nearest.
    int cell_of(Int3 column) const;

    Parameter compound_parameter() const { return Parameter::choice("compound", compound_names, "which compound"); }
    Parameter species_parameter() const { return Parameter::choice("species", species_names, "which species"); }

    /// In voxels.
    int cell_size;
    /// In cells.
    int width;
    int height;
    Fixed steady_light;
    /// In cells a step.
    Fine drift_east = 0;
    Fine drift_north = 0;
    Fine swirl;
    /// The share of remains that dissolves in a step.
    Fine dissolving;

    std::vector<Element> elements;
    std::vector<Compound> compounds;
    std::vector<Process> processes;
    std::vector<Species> species;
    std::vector<std::string> element_names;
    std::vector<std::string> compound_names;
    std::vector<std::string> process_names;
    std::vector<std::string> species_names;
    /// The compound that pays for upkeep.
    int energy = 0;
};

/// The place of a name in a list. An unknown one is refused as a `what`.
int index_of(const Value& name, const std::vector<std::string>& names, std::string_view what);

}  // namespace retick::compounds
