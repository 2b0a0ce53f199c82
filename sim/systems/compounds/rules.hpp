#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/engine/schedule/setup.hpp"
#include "sim/space/materials.hpp"
#include "sim/systems/compounds/amounts.hpp"

namespace retick::compounds {

/// A whole number of units of one compound.
struct Term {
    /// An index into `Rules::compounds`.
    int compound = 0;
    /// In units.
    int count = 0;
};
/// One side of a process, or a stock.
using Terms = std::vector<Term>;

/// A kind of atom, which the ledger conserves.
struct Element {
    /// As in the data.
    std::string name;
    /// The name of its line in the ledger.
    std::string account;
    /// Its atoms in a unit of each compound.
    std::array<int, compounds_max> atoms{};
};

/// What clouds and bags hold, counted in units.
struct Compound {
    /// False for energy, which exists only in storage.
    bool is_matter = true;
    /// Whether its price is inflated, so that it is made.
    bool is_useful = false;
    /// The storage that a unit takes.
    Fine volume = one;
    /// The share of a cell's cloud that spreads to each neighbour in a step.
    Fine diffusion = 0;
    /// Health lost in a step for each unit in a microbe's cell. It makes the compound an agent.
    Fine harm = 0;
    /// Of its clouds, as 0xRRGGBB.
    std::uint32_t colour = 0;
    /// How much a unit in a cell hides, from 0 to 8.
    Fixed opacity;
};

/// A reaction that organelles run.
struct Process {
    /// What one run takes.
    Terms inputs;
    /// What one run gives.
    Terms outputs;
    /// Runs a second, in one organelle of quality 1.
    Fine rate = 0;
    /// Whether its rate follows the light.
    bool needs_light = false;
    /// The share of its scarcest input that reacts in a step in open water.
    Fine ambient = 0;
};

/// A process, and the most runs a second that a microbe can make of it.
struct Ability {
    /// One of `Rules::processes`.
    const Process* process = nullptr;
    /// In runs a second.
    Fine capacity = 0;
};

/// What a bag can hold, and what its owner makes of each compound.
struct Storage {
    /// The room that any compound may take, and the room that is kept for each.
    Fine general = 0;
    /// By compound.
    Amounts reserved{};
    /// Scales the price by which ejection is ordered. 0 makes a compound waste.
    Amounts priorities{};
    /// By compound: whether its owner inflates the price.
    std::array<bool, compounds_max> is_useful{};
};

/// A kind of microbe.
struct Species {
    /// What its bag holds.
    Storage storage;
    /// The processes of its organelles, in the order in which they run.
    std::vector<Ability> abilities;
    /// What its organelles are made of, and what a seeded one has in storage.
    Terms body;
    /// In units.
    Terms provisions;
    /// The matter that it takes from clouds and meals, and the agents that harm it.
    std::vector<int> nutrients;
    /// Indices into `Rules::compounds`, like the nutrients.
    std::vector<int> poisons;
    /// The species that it hunts, by index.
    std::vector<int> prey;
    /// Whether it eats remains.
    bool scavenges = false;
    /// A compound, or -1.
    int seeks = -1;
    /// In less light than this it lies dormant.
    Fine sleeps_below = 0;

    // These three are for a step: energy spent, the share of a cloud absorbed, and the share of a body grown.
    /// The energy that it spends in a step, in units.
    Fine upkeep = 0;
    /// The share of its cell's nutrients that it can absorb in a step.
    Fine uptake = 0;
    /// The share of a body that it can grow in a step.
    Fine growth = 0;
    /// In cells a tick.
    Fixed speed;
    /// How long it lives undivided, on average.
    int lifespan_steps = 0;
    /// How long it rests after a meal.
    int handling_steps = 0;
    /// How many in a neighbourhood are hidden from hunters, from 0 to 1,000.
    int refuge = 0;
    /// How many in a neighbourhood stop it growing, from 1 to 1,000.
    int crowd = 0;

    /// Of its cytoplasm, as 0xRRGGBB.
    std::uint32_t colour = 0;
    /// The colour of each organelle that shows.
    std::vector<std::uint32_t> organelle_colours;
};

/// The settings and data of the system. Everything is indexed in the order of its table's names.
struct Rules {
    /// For `Setup::shared`.
    explicit Rules(Setup& setup);
    Rules(const Rules&) = delete;
    Rules& operator=(const Rules&) = delete;
    ~Rules() = default;

    /// At most `compounds_max`.
    int compound_count() const { return static_cast<int>(compounds.size()); }
    /// Of the whole pond.
    int cell_count() const { return width * height; }
    /// The index of the cell that holds a column of voxels, or of the nearest.
    int cell_of(Int3 column) const;

    /// The key `compound`, which names one.
    Parameter compound_parameter() const { return Parameter::choice("compound", compound_names, "which compound"); }
    /// The key `species`, which names one.
    Parameter species_parameter() const { return Parameter::choice("species", species_names, "which species"); }

    /// In voxels.
    int cell_size;
    /// In cells.
    int width;
    /// In cells, northwards.
    int height;
    /// The light while `sky` is off, from 0 to 1.
    Fixed steady_light;
    /// In cells a step.
    Fine drift_east = 0;
    /// In cells a step.
    Fine drift_north = 0;
    /// The anticlockwise current at the banks, in cells a step.
    Fine swirl;
    /// The share of remains that dissolves in a step.
    Fine dissolving;
    /// True while `water` is off. The pond is then a dish of its own.
    bool is_dish;
    /// The attenuation of light in the world's water, in 1/m.
    Decimal murk;

    /// The compound that the world's water is, or -1, and the units of it that a microbe finds in its cell.
    int solvent = -1;
    /// See `solvent`.
    Fine solvent_units = 0;
    /// What a voxel gives the water when it burns.
    Amounts ash{};
    /// What it gives when it rots.
    Amounts rot{};
    /// By material: the share of those that a voxel gives.
    std::array<Fine, Materials::id_count> litter{};

    /// By `element_names`.
    std::vector<Element> elements;
    /// By `compound_names`.
    std::vector<Compound> compounds;
    /// By `process_names`.
    std::vector<Process> processes;
    /// By `species_names`.
    std::vector<Species> species;
    /// As in the data.
    std::vector<std::string> element_names;
    /// As in the data.
    std::vector<std::string> compound_names;
    /// As in the data.
    std::vector<std::string> process_names;
    /// As in the data.
    std::vector<std::string> species_names;
    /// The compound that pays for upkeep.
    int energy = 0;
};

/// The place of a name in a list. An unknown one is refused as a `what`.
int index_of(const Value& name, const std::vector<std::string>& names, std::string_view what);

}  // namespace retick::compounds
