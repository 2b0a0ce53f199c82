#include "sim/systems/plants/life.hpp"

#include <algorithm>

#include "sim/engine/math/one.hpp"
#include "sim/systems/plants/growth.hpp"
#include "sim/systems/plants/seeds.hpp"
#include "sim/systems/plants/stand.hpp"

namespace retick::plants {
namespace {

/// The days of a sun overhead, in warmth, that a year of the usual weather amounts to.
constexpr int sun_days_per_year = 10;
/// A dead tree stands for a year, and then rots away in this many turns, a day apart.
constexpr int rotting_days = 56;
/// A tree that is wholly under water suffers so many times as fast as a dry one.
constexpr int drowning_pace = 4;
constexpr int recovery_pace = 2;

/// The days of stress that a day brings; below 0 for a tree that recovers.
int strain_on(const View& view, const space::Media& media, const Tree& tree, const Foliage& crown, Fixed moisture) {
    const space::Pool pool = media.water().pool_at(tree.foot);
    const Fixed flooded = pool.depth() > 0 ? Fixed{pool.surface} - Fixed::whole(tree.foot.z) : Fixed{};
    const Fixed tall = Fixed::whole(std::max(tree.top.z - tree.foot.z + 1, 1));
    if (flooded >= tall) return drowning_pace;
    // Roots stand a puddle, but not water to the knee or to half of the tree.
    const bool is_waterlogged = flooded >= std::min(tall / 2, view.world().voxels("0.3"));
    const bool is_dormant = crown.resting > one / 2 && !tree.gives_cover();
    const bool is_parched = moisture < Soil::wilting_point && !is_dormant;
    const bool is_starving = tree.leaves == 0 && tree.buds == 0 && tree.full_leaves > 0;
    const bool is_uprooted = tree.height > 0 && slot_in(view.read(member).at(tree.foot)) == 0;
    if (is_waterlogged || is_parched || is_starving || is_uprooted) return 1;
    return moisture < Soil::wilting_point ? 0 : -recovery_pace;
}

void decay(Tick& tick, RowId id, Fixed stress_before) {
    constexpr int rots_from = Tree::lethal_stress + days_per_year;
    const Fixed stress = tick.read(trees).find(id)->stress;
    if (stress.floor() >= rots_from && stress.floor() > stress_before.floor()) rot(tick, id, one / rotting_days);
}

}  // namespace

Fixed light_at(const View& view, const space::Media& media, Int3 voxel) {
    if (!media.air().is_sheltered(voxel)) return one;
    const Int3 over{voxel.x, voxel.y, media.air().shelter_height(voxel.x, voxel.y) - 1};
    const MaterialId id = view.read(terrain::material).at(over);
    const bool is_crown = view.read(member).at(over) != 0 || (id != air && !view.shared<Materials>().is_solid(id));
    return is_crown ? one / 4 : Fixed{};
}

Life::Life(Setup& setup, const Soil& soil, std::int64_t energy_per_voxel)
    : soil_(&soil), energy_per_voxel_(energy_per_voxel) {
    setup.owns(leaf_paint, "The paint that a leaf was made with, plus 2^25, once it has shown another or has fallen");
    setup.owns(seeds, "The seeds that lie on the ground", {.slots = seed_slots});
    setup.on<Planted>([](Tick& tick, Planted planted) {
        const Tree* tree = tick.read(trees).find(planted.id);
        const Species* species = tree != nullptr ? tick.shared<Flora>().find(tree->species) : nullptr;
        if (species == nullptr) return;
        const Clock clock(tick);
        tick.write(trees).edit(planted.id).turned = turned_when_planted(clock);
        const Foliage crown(clock, *species, *tree);
        // A grown tree is made as it looks in early autumn.
        const bool is_as_made = !crown.has_seasons || (tree->height > 0 && crown.turned == one && crown.shed.raw == 0);
        if (is_as_made) {
            tick.write(trees).edit(planted.id).crown_key = crown.key();
        } else {
            dress(tick, planted.id, crown, 0);
        }
    });
}

void Life::step(Tick& tick, const Clock& clock) const {
    const auto rows = tick.read(trees);
    const Random phases = tick.lasting_random("plants.turns");
    for (const RowId id : rows.ids()) {
        const int hours = clock.hours_ended(phases.with(id).share());
        if (hours > 0 && rows.find(id)->is_standing()) live(tick, clock, id, hours);
    }
    tend_seeds(tick, clock, *soil_);
}

void Life::live(Tick& tick, const Clock& clock, RowId id, int hours) const {
    Tree& tree = tick.write(trees).edit(id);
    const Species* species = tick.shared<Flora>().find(tree.species);
    if (species == nullptr) return;
    const Fixed days = Fixed::ratio(hours, hours_per_day);
    const Fixed moisture = soil_->moisture_for(tick, tree);
    const Fixed stress_before = tree.stress;
    const int strain =
        tree.is_alive() ? strain_on(tick, clock.media(), tree, Foliage(clock, *species, tree), moisture) : 1;
    tree.stress = std::clamp(tree.stress + days * strain, Fixed{}, Fixed::whole(10 * days_per_year));
    tree.turned = turned_after(clock, tree.turned);
    if (!tree.is_alive()) tree.health = {};
    if (!tree.is_alive() && tree.leaves <= 0) {
        decay(tick, id, stress_before);
        return;
    }

    const Foliage crown(clock, *species, tree);
    const bool is_dressed = tree.crown_key == crown.key();
    const bool is_in_fire = clock.is_fire_near(reach_of(tick, tree));
    if (!is_dressed) dress(tick, id, crown, is_in_fire ? 0 : hours);
    if (strain > 0 || crown.browned.raw > 0 || is_in_fire) return;
    drop_seeds(tick, clock, id, days);
    // A sprout that is too small for a voxel of leaf lives on its seed.
    const bool is_sprout = tree.full_leaves <= 0;
    if (!can_grow(tree) || (tree.reserve <= 0 && !is_sprout) || crown.turned.raw > 0) return;

    const Fixed in_leaf = is_sprout ? one : std::min(one, Fixed::ratio(tree.leaves, tree.full_leaves) * 2);
    const Fixed vigour = clock.insolation(1) * light_at(tick, clock.media(), tree.top) * clock.warmth() *
                         Soil::plenty(moisture) * in_leaf;
    const Decimal per_sun_day = Decimal(tree.full_height) / (species->years * sun_days_per_year);
    constexpr Decimal growth_max = 4;
    tree.growth =
        std::min(Decimal::of(tree.growth) + per_sun_day * Decimal::of(vigour) * Decimal::of(days), growth_max).fixed();
    if (tree.growth < one || !is_dressed || crown.resting.raw > 0) return;
    tree.growth -= one;
    const Int128 cost = Int128{energy_per_voxel_} * grow(tick, id, crown);
    tree.reserve = static_cast<std::int64_t>(std::max<Int128>(0, tree.reserve - cost));
}

}  // namespace retick::plants
