#include "sim/systems/plants/plants.hpp"

#include <algorithm>

#include "sim/engine/migration/migration.hpp"
#include "sim/engine/schedule/migrations.hpp"
#include "sim/engine/schedule/settings.hpp"
#include "sim/space/media.hpp"
#include "sim/systems/plants/commands.hpp"
#include "sim/systems/plants/stand.hpp"
#include "sim/systems/plants/system.hpp"
#include "sim/systems/water/water.hpp"

namespace retick::plants {
namespace {

/// Multiplies one side at a time, because cubing a small voxel first would round it away.
Decimal in_litres(Decimal voxels, const World& world) {
    const Decimal side_dm = world.voxel * 10;
    return voxels * side_dm * side_dm * side_dm;
}

Decimal in_water_units(Decimal litres, const World& world) {
    const Decimal side_dm = world.voxel * 10;
    return litres * water::voxel_units / side_dm / side_dm / side_dm;
}

/// Declares a setting that is a time, and returns the share of it that one step is.
Decimal share_per_step(Setup& setup, const char* name, Decimal fallback, const char* about) {
    return 1 / number_setting(setup, name, fallback, 1, 60'000, "s", about);
}

Decimal energy_of(const Tree& tree) {
    return Decimal::ratio(tree.energy, energy_units);
}

enum class Over : std::uint8_t { sum, mean };

/// A probe of all trees, or of the one nearest to a column.
Probe tree_probe(const char* name, const char* about, Over over, std::function<Decimal(const View&, const Tree&)> of) {
    return {.name = name,
            .about = about,
            .parameters = {Parameter::column("at", "measure only the tree nearest to this column").optional()},
            .measure = [over, of = std::move(of)](const View& view, const Value& arguments) {
                if (arguments.has("at")) {
                    const Tree* tree = nearest_tree(view, arguments["at"].point(), [](const Tree&) { return true; });
                    return tree != nullptr ? of(view, *tree) : Decimal();
                }
                Decimal sum;
                std::int64_t count = 0;
                view.read(trees).for_each([&](RowId /*id*/, const Tree& tree) {
                    sum = sum + of(view, tree);
                    ++count;
                });
                return over == Over::mean && count > 0 ? sum / count : sum;
            }};
}

const Tree* standing_at(const View& view, Int3 voxel) {
    const Tree* tree = view.read(trees).find(tree_at(view, voxel));
    return tree != nullptr && tree->is_standing() ? tree : nullptr;
}

}  // namespace

PlantsSystem::PlantsSystem(Setup& setup)
    : soil_(setup),
      water_per_step_(in_water_units(
          number_setting(setup, "water_per_step", "0.1", 0, 10, "litres", "what a step of photosynthesis uses"),
          setup.world())),
      energy_per_step_(
          number_setting(setup, "energy_per_step", 6, 0, 1000, "", "what a step makes in full sun and health").fixed()),
      energy_per_litre_(
          number_setting(setup, "energy_per_litre", 6, "0.001", 1'000'000, "", "what a litre of biomass takes")),
      energy_per_voxel_(
          std::min(in_litres(1, setup.world()) * energy_per_litre_, Decimal(1'000'000)).scaled(energy_units)),
      wilting_(share_per_step(setup, "wilt_time", 256, "how long sun without water takes all health")),
      healing_(share_per_step(setup, "heal_time", 512, "how long sun with water gives it all back")),
      life_(setup, soil_, energy_per_voxel_),
      sward_(setup, soil_) {
    setup.owns(trees, "Each tree: its place, its voxels, its health, and its energy in 1/65536",
               {.slots = trees_max + 1});
    setup.owns(member, "The slot of the tree that a voxel belongs to, plus 16384 for a leaf and 32768 once lost");
    setup.on<terrain::Edited>(follow);
    declare_commands(setup);
    declare_probes(setup);
}

void PlantsSystem::migrations(Migrations& add) {
    // The shapes of these trees are not on record, so they keep their size, as models do.
    add.state(2, [](Migration& state) {
        state.derive("plants.trees", "reserve", [](const OldRecord& old) { return old["energy"]; });
        state.derive("plants.trees", "buds", [](const OldRecord& old) { return old["leaves"]; });
        state.derive("plants.trees", "full_wood", [](const OldRecord& old) {
            // One that has lost leaves may have lost wood too.
            return old["wood"] + (old["leaves"] < old["full_leaves"] ? 1 : 0);
        });
    });
}

void PlantsSystem::declare_probes(Setup& setup) const {
    setup.probe(tree_probe("plants.alive", "The trees that stand and live", Over::sum,
                           [](const View&, const Tree& tree) { return Decimal(tree.is_alive() ? 1 : 0); }));
    setup.probe(tree_probe(
        "plants.height", "The mean height of trees from foot to top, in voxels", Over::mean,
        [](const View&, const Tree& tree) { return Decimal(tree.is_standing() ? tree.top.z - tree.foot.z + 1 : 0); }));
    setup.probe({.name = "plants.seeds",
                 .about = "The seeds that lie on the ground",
                 .measure = [](const View& view, const Value& /*arguments*/) {
                     return Decimal(std::ssize(view.read(seeds).ids()));
                 }});
    setup.probe(tree_probe("plants.trees", "The trees of which anything stands", Over::sum,
                           [](const View&, const Tree& tree) { return Decimal(tree.is_standing() ? 1 : 0); }));
    setup.probe(tree_probe("plants.leaves", "The voxels of foliage on trees", Over::sum,
                           [](const View&, const Tree& tree) { return Decimal(tree.leaves); }));
    setup.probe(tree_probe("plants.health", "The mean health of trees, from 0 to 1", Over::mean,
                           [](const View&, const Tree& tree) { return Decimal::of(tree.health); }));
    setup.probe(tree_probe("plants.energy", "The energy that photosynthesis has made", Over::sum,
                           [](const View&, const Tree& tree) { return energy_of(tree); }));
    setup.probe(tree_probe("plants.biomass", "The biomass of trees, in litres", Over::sum,
                           [this](const View& view, const Tree& tree) { return biomass(view.world(), tree); }));
    setup.probe({.name = "plants.soil_water",
                 .about = "The water in all soil, in litres",
                 .measure = [](const View& view, const Value& /*arguments*/) {
                     return in_litres(Decimal::ratio(Soil::total(view), water::voxel_units), view.world());
                 }});
    setup.probe({.name = "plants.moisture",
                 .about = "How full of water the soil under a column is, from 0 to 1",
                 .parameters = {Parameter::column("at", "the column to measure")},
                 .measure = [this](const View& view, const Value& arguments) {
                     const Int3 at = arguments["at"].point();
                     return soil_.moisture(view, at.x, at.y);
                 }});
    setup.reading("biomass", [this](const View& view, Int3 voxel) {
        const Tree* tree = standing_at(view, voxel);
        return tree != nullptr ? Value(biomass(view.world(), *tree) / (tree->wood + tree->leaves)) : Value();
    });
    setup.reading("soil_moisture", [this](const View& view, Int3 voxel) {
        return is_porous(view, voxel) ? Value(soil_.moisture(view, voxel.x, voxel.y)) : Value();
    });
}

Decimal PlantsSystem::biomass(const World& world, const Tree& tree) const {
    if (!tree.is_standing()) return {};
    return in_litres(tree.wood + tree.leaves, world) + Decimal::ratio(tree.reserve, energy_units) / energy_per_litre_;
}

void PlantsSystem::start(Tick& tick) const {
    soil_.moisten(tick);
}

void PlantsSystem::step(Tick& tick) const {
    const Clock clock(tick);
    const Decimal pace = clock.pace();
    soil_.soak_rain(tick, clock.media(), pace);
    const Fixed sun = clock.media().air().sunlight();
    const auto rows = tick.write(trees);
    for (const RowId id : sun.raw > 0 ? rows.ids() : std::vector<RowId>()) {
        const Tree& tree = *rows.find(id);
        if (tree.leaves <= 0 || !tree.is_alive()) continue;
        photosynthesise(tick, rows.edit(id), sun * light_at(tick, clock.media(), tree.top), pace);
    }
    // Grass goes first, so that a tree that grows into the same voxel has the last word.
    sward_.step(tick, clock);
    life_.step(tick, clock);
    Soil::soak_pools(tick);
}

void PlantsSystem::photosynthesise(Tick& tick, Tree& tree, Fixed sun, Decimal pace) const {
    const auto in_step = [&](Decimal share) { return std::min(share * pace, Decimal(1)).fixed(); };
    // The running total is what is rounded, so the mean is right even where a step's water is a fraction of a unit.
    const auto used_after = [&](std::int64_t steps) {
        return divide_rounded<Int128>(water_per_step_.billionths() * steps, Decimal::unit);
    };
    const auto thirst = static_cast<std::int64_t>(used_after(tree.steps + 1) - used_after(tree.steps));
    if (!soil_.draw(tick, tree, thirst)) {
        tree.health = std::max(Fixed{}, tree.health - in_step(wilting_));
        return;
    }
    ++tree.steps;
    const std::int64_t made = pace.scaled((energy_per_step_ * sun * tree.health).raw);
    const std::int64_t room = energy_per_voxel_ * (tree.wood + tree.leaves) - tree.reserve;
    tree.energy += made;
    tree.reserve += std::clamp<std::int64_t>(room, 0, made);
    tree.health = std::min(tree.health + in_step(healing_), leaf_share(tree));
}

SystemType system() {
    return system_type<PlantsSystem>();
}

}  // namespace retick::plants
