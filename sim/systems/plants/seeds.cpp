#include "sim/systems/plants/seeds.hpp"

#include <algorithm>

#include "sim/engine/math/functions.hpp"
#include "sim/engine/math/one.hpp"
#include "sim/systems/plants/life.hpp"
#include "sim/systems/plants/stand.hpp"

namespace retick::plants {
namespace {

// Days of the year.
constexpr int seeding_begins = 28;
constexpr int seeding_ends = 77;

constexpr int dormant_days = 6;
/// The speed of the wind, in m/s, that carries a seed as far as its tree is tall.
constexpr int carrying_wind = 8;

bool has_room(const View& view, const Species& species, Int3 foot, int full_height) {
    const std::int64_t spacing = (std::max(species.crown_radius, Fixed::ratio(2, 5)) * full_height).round() + 1;
    bool is_crowded = false;
    view.read(trees).for_each([&](RowId /*id*/, const Tree& tree) {
        const std::int64_t kept = std::max<std::int64_t>(spacing, tree.spread);
        is_crowded = is_crowded || (tree.is_alive() && level_distance_squared(tree.foot, foot) < kept * kept);
    });
    return !is_crowded;
}

void sprout(Tick& tick, const space::Media& media, const Seed& seed, Random random) {
    const Species* species = tick.shared<Flora>().find(seed.species);
    const std::optional<Int3> foot = ground_at(tick, seed.at.x, seed.at.y);
    if (species == nullptr || !foot || !is_fertile(tick, media, *foot) || light_at(tick, media, *foot) < one) return;
    const MaterialId there = tick.read(terrain::material).at(*foot);
    const bool is_taken =
        (there != air && !tick.shared<Flora>().is_herb(there)) || slot_in(tick.read(member).at(*foot)) != 0;
    const int full_height = full_height_of(tick.world(), *species, *foot, random);
    if (is_taken || !Room(tick, {*foot, *foot}).is_clear(*foot, true)) return;
    if (!has_room(tick, *species, *foot, full_height) || !has_vacancy(tick)) return;
    const Seedling seedling{.species = species,
                            .foot = *foot,
                            .height = std::min(std::max(3, full_height / 24), full_height),
                            .palette = species->palette(seed.palette),
                            .random = random};
    plant(tick, grow_figure(seedling, tick.world().bounds()),
          {seedling.height, full_height, seed.palette, random.bits()});
    tick.count("sprouts", 1);
}

}  // namespace

void drop_seeds(Tick& tick, const Clock& clock, RowId id, Fixed days) {
    const Tree& tree = *tick.read(trees).find(id);
    const Fixed day = clock.day_of_year();
    const bool is_ripe = day >= Fixed::whole(seeding_begins) && day < Fixed::whole(seeding_ends);
    if (!is_ripe || tree.height * 2 < tree.full_height || !tree.gives_cover()) return;
    const Random random = tick.random("plants.seeds").with(id);
    // Without a sky it is summer all year.
    const int ripe_days = clock.media().air().is_simulated() ? seeding_ends - seeding_begins : days_per_year;
    const Fixed mean = days * tick.shared<Flora>().find(tree.species)->seeds / ripe_days;
    const Fixed tall = Fixed::whole(tree.top.z - tree.foot.z + 1);
    const Vec3 wind = clock.media().air().wind() / carrying_wind;
    const auto table = tick.write(seeds);
    for (int index = 0; index < (mean + random.share()).floor(); ++index) {
        const Random own = random.with(index);
        const Fixed turns = own.with(0).share();
        const Fixed distance = Fixed::whole(tree.spread) + tall * own.with(1).share();
        const Vec3 way = Vec3{cos(turns), sin(turns), {}} * distance + wind * tall;
        const Box bounds = tick.world().bounds();
        const Int3 column = highest(lowest(tree.foot + way.cell(), bounds.high), bounds.low);
        if (const std::optional<Int3> ground = ground_at(tick, column.x, column.y))
            table.try_insert({.at = *ground, .species = tree.species, .palette = tree.palette});
    }
}

void tend_seeds(Tick& tick, const Clock& clock, const Soil& soil) {
    const int hours = clock.hours_ended({});
    if (hours == 0 || tick.read(seeds).last_id() == 0) return;
    const auto table = tick.write(seeds);
    const bool is_growing_season = clock.media().air().season() <= space::Season::summer && clock.warmth() > one / 2;
    for (const RowId id : table.ids()) {
        Seed seed = *table.find(id);
        seed.hours += hours;
        const bool wakes = is_growing_season && seed.hours >= dormant_days * hours_per_day &&
                           Soil::plenty(soil.moisture_near(tick, seed.at, 0)) >= one / 2;
        if (wakes) sprout(tick, clock.media(), seed, tick.lasting_random("plants.seedling").with(id));
        if (wakes || seed.hours >= days_per_year * hours_per_day) {
            table.erase(id);
        } else {
            table.set(id, seed);
        }
    }
}

}  // namespace retick::plants
