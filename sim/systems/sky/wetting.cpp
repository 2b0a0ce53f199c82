#include "sim/systems/sky/wetting.hpp"

#include <bit>
#include <optional>
#include <vector>

#include "sim/engine/state/draft.hpp"
#include "sim/space/flood_fill.hpp"
#include "sim/space/requests.hpp"
#include "sim/systems/sky/atmosphere.hpp"
#include "sim/systems/sky/stores.hpp"
#include "sim/systems/water/water.hpp"

namespace retick::sky {
namespace {

constexpr std::string_view runoff_sender = "sky.runoff";

/// The sky sends itself this, so that a round finds the pools as they are.
struct TimeForRound {};

/// The share of the drying in full sun that goes on in the dark.
constexpr Fixed drying_in_the_dark = Fixed::ratio(1, 4);
/// The insolation for which the rates of drying and evaporation are given: that of a sun 55° high.
constexpr Fixed spring_noon = Fixed::ratio(81'915, 100'000);
/// Bounds the memory for outcomes.
constexpr std::size_t tiles_per_batch = 64;
constexpr std::size_t tiles_per_task = 4;
/// In voxels: how far rain runs over a thing to drip from its edge.
constexpr int eaves_reach = 64;
constexpr int air_cells_across_max = tile_side / leaf_side;

/// What this round brings to every column that is open to it.
struct Amounts {
    std::int32_t rain = 0;
    std::int32_t drying = 0;
    std::int32_t evaporation = 0;
};

std::uint8_t wetness_under(std::int32_t held, const Rules& rules) {
    if (held <= 0 || held >= rules.film_held) return held <= 0 ? 0 : soaked;
    return static_cast<std::uint8_t>(std::int64_t{held} * soaked / rules.film_held);
}

/// What a round does to one tile.
struct Outcome {
    TileDraft<std::int32_t> film;
    TileDraft<std::uint8_t> wetness;
    /// What dried and evaporated under each column of air, as [y][x].
    std::array<std::array<std::int32_t, air_cells_across_max>, air_cells_across_max> dried;
    std::int64_t soaked_away = 0;
    std::vector<water::Parcel> runoff;
    std::vector<water::Draw> draws;
    /// What runs off things, for the columns that it comes down in.
    std::vector<water::Parcel> drips;
};

struct Outcomes {
    std::vector<Outcome> of_batch;
};

/// One column as the rain finds it.
struct Site {
    int x = 0;
    int y = 0;
    std::int32_t film = 0;
    /// Of the water that stands on the ground.
    int layer = 0;
    std::int32_t depth = 0;
    /// What its ground can soak up in this round.
    std::int32_t thirst = 0;
    /// Whether rain and sun reach the ground or its water, and no leaves hang over them.
    bool is_open = false;
};

class Round {
public:
    Round(const View& view, const Rules& rules, Amounts amounts)
        : rules_(&rules),
          amounts_(amounts),
          has_water_(view.is_on("water")),
          film_(view.read(film)),
          shelter_(view.read(shelter)),
          roof_(view.read(roof)),
          ground_(view.read(ground)),
          surface_(view.read(surface)),
          hollow_(view.read(hollow)),
          heat_(view.read(heat)),
          ceiling_(view.read(water::ceiling)),
          pools_(view) {}

    void run(ChunkId tile, Outcome& outcome) const {
        outcome.film = {};
        outcome.wetness = {};
        outcome.dried = {};
        outcome.soaked_away = 0;
        outcome.runoff.clear();
        outcome.draws.clear();
        outcome.drips.clear();
        const Box cells = film_.layout().cells(tile);
        const bool is_flooded = pools_.is_in_tile_of(cells.low.x, cells.low.y);
        const auto films = film_.tile(tile);
        const auto shelters = shelter_.tile(tile);
        const auto grounds = ground_.tile(tile);
        const auto surfaces = surface_.tile(tile);
        const auto hollows = hollow_.tile(tile);
        const TileDraft<std::int16_t> layers = is_flooded ? top_layers(cells.low) : TileDraft<std::int16_t>{};
        for (int y = cells.low.y; y <= cells.high.y; ++y) {
            for (int x = cells.low.x; x <= cells.high.x; ++x) {
                const int cell = Layout::index_in_tile(x, y);
                const int layer = layers[cell];
                const water::Pool pool = is_flooded ? pools_.at(x, y, layer) : water::Pool{};
                const bool is_sealed = hollows[cell] != 0 || pool.depth() >= rules_->puddle;
                Site site{
                    .x = x,
                    .y = y,
                    .film = films[cell] + amounts_.rain,
                    .layer = layer,
                    .depth = pool.depth() > 0 ? std::min(pool.depth(), pools_.held(x, y, layer)) : 0,
                    .thirst = is_sealed ? 0 : rules_->surfaces[surfaces[cell]].soak,
                    .is_open = shelters[cell] <= grounds[cell] || pool.surface >= shelters[cell] * water::voxel_units};
                const std::int32_t leaving = shed(site, outcome);
                if (site.depth > 0) {
                    draw_from_pool(site, outcome);
                } else if (amounts_.drying > 0) {
                    dry(site, outcome);
                }
                outcome.film[cell] = site.film + leaving;
                outcome.wetness[cell] = wetness_under(site.film + puddle_on(site), *rules_);
            }
        }
    }

private:
    /// The layer of each column's highest span. Those above it have no ceiling.
    TileDraft<std::int16_t> top_layers(Int3 origin) const {
        TileDraft<std::int16_t> layers{};
        for (int layer = 1; layer < pools_.layers(); ++layer) {
            const ChunkId chunk = ceiling_.layout().tile_of(origin.x, origin.y, layer);
            if (!ceiling_.field().is_stored(chunk)) break;
            const auto ceilings = ceiling_.tile(chunk);
            for (int cell = 0; cell < tile_cells; ++cell)
                layers[cell] = ceilings[cell] != 0 ? static_cast<std::int16_t>(layer) : layers[cell];
        }
        return layers;
    }

    /// Takes off the film what the surface cannot hold. Returns the part that is offered to the water system, which
    /// stays in the field until the receipt comes.
    std::int32_t shed(Site& site, Outcome& outcome) const {
        const std::int32_t surplus = site.film - rules_->film_held;
        if (surplus <= 0) return 0;
        site.film = rules_->film_held;
        if (!site.is_open && has_water_ && roof_.at(site.x, site.y) == shelter_.at(site.x, site.y)) {
            if (const std::optional<Int3> eaves = eaves_of(site)) {
                outcome.drips.push_back({*eaves, std::min(surplus, film_max)});
                outcome.soaked_away += surplus - std::min(surplus, film_max);
                return 0;
            }
        }
        // What a crown catches runs down its trunk to the roots.
        const std::int32_t running = has_water_ && site.is_open ? std::clamp(surplus - site.thirst, 0, film_max) : 0;
        outcome.soaked_away += surplus - running;
        site.thirst = std::max(0, site.thirst - surplus);
        if (running > 0) outcome.runoff.push_back({{site.x, site.y, water::sky}, running});
        return running;
    }

    /// Where the rain on a thing comes down: in the water that it lies in, or else beside its nearest edge.
    std::optional<Int3> eaves_of(const Site& site) const {
        const Int3 here{site.x, site.y, 0};
        if (site.depth >= rules_->puddle && site.depth > 0) return here;
        for (int distance = 1; distance <= eaves_reach; ++distance) {
            for (const Int3 way : space::face_steps) {
                const Int3 at = here + way * distance;
                if (roof_.layout().contains(at) && roof_.at(at.x, at.y) == 0) return at;
            }
        }
        return std::nullopt;
    }

    void dry(Site& site, Outcome& outcome) const {
        const std::int32_t dried = std::clamp(site.film, 0, amounts_.drying);
        site.film -= dried;
        vapour_over(site, outcome) += dried;
    }

    std::int32_t& vapour_over(const Site& site, Outcome& outcome) const {
        return outcome.dried[(site.y % tile_side) >> cell_bits_][(site.x % tile_side) >> cell_bits_];
    }

    /// What a flood has left on open ground, which wets that as a film does. Deeper water has things afloat and reeds
    /// in it, whose tops are dry.
    std::int32_t puddle_on(const Site& site) const {
        return site.is_open && site.depth < rules_->puddle ? site.depth : 0;
    }

    void draw_from_pool(Site& site, Outcome& outcome) const {
        const std::int32_t seeped = std::min(site.thirst, site.depth);
        // Ground that drinks a puddle is left as wet as by rain.
        const std::int32_t kept = site.is_open ? std::clamp(rules_->film_held - site.film, 0, seeped) : 0;
        site.film += kept;
        const bool is_warm = heat_.at(site.x >> cell_bits_, site.y >> cell_bits_) >= rules_->evaporation_heat;
        const std::int32_t lost =
            (site.is_open && is_warm ? amounts_.evaporation : 0) + (site.depth < rules_->puddle ? amounts_.drying : 0);
        const std::int32_t evaporated = std::min(lost, site.depth - seeped);
        outcome.soaked_away += seeped - kept;
        vapour_over(site, outcome) += evaporated;
        site.depth -= seeped + evaporated;
        if (seeped + evaporated > 0) outcome.draws.push_back({{site.x, site.y, site.layer}, seeped + evaporated});
    }

    const Rules* rules_;
    Amounts amounts_;
    bool has_water_;
    int cell_bits_ = std::countr_zero(static_cast<unsigned>(rules_->air_cell));
    Grid2<std::int32_t>::Reader film_;
    Grid2<std::int16_t>::Reader shelter_;
    Grid2<std::int16_t>::Reader roof_;
    Grid2<std::int16_t>::Reader ground_;
    Grid2<MaterialId>::Reader surface_;
    Grid2<std::uint8_t>::Reader hollow_;
    Grid2<std::int64_t>::Reader heat_;
    Grid2<std::int16_t>::Reader ceiling_;
    water::Pools pools_;
};

/// Takes the whole units out of `rainfall`, and works out what the sun draws up.
Amounts amounts_of_round(Tick& tick, const Rules& rules) {
    const std::int64_t fallen = std::max<std::int64_t>(0, tick.read(rainfall));
    tick.write(rainfall).set(fallen % Fixed::unit);
    // One draw rounds for the whole world, so that rates under a unit hold on average and a pond sinks evenly.
    const Fixed dither = tick.random("sky.rounding").share();
    const auto whole = [&](std::int64_t rate_fine, Fixed share) {
        return static_cast<std::int32_t>((rate_fine * share.raw / Fixed::unit + dither.raw) / Fixed::unit);
    };
    const Fixed sun = insolation(tick) / spring_noon;
    const Fixed drying = tick.read(weather).is_raining() ? Fixed{} : lerp(drying_in_the_dark, Fixed::whole(1), sun);
    return {.rain = static_cast<std::int32_t>(fallen / Fixed::unit),
            .drying = whole(rules.drying_fine, drying),
            .evaporation = whole(rules.evaporation_fine, sun)};
}

void apply(Tick& tick, const Rules& rules, ChunkId tile, const Outcome& outcome) {
    const auto films = tick.write(film);
    commit(films, tile, outcome.film);
    commit(tick.write(wetness), tile, outcome.wetness);
    const AirWriter air(tick, rules);
    const Int3 origin = films.layout().origin(tile);
    for (int y = 0; y < air_cells_across_max; ++y) {
        for (int x = 0; x < air_cells_across_max; ++x) {
            air.evaporate(origin.x / rules.air_cell + x, origin.y / rules.air_cell + y, outcome.dried[y][x]);
        }
    }
    tick.book(soaked_away, -outcome.soaked_away);
}

/// Adds what runs off things to the runoff. Like that, it is part of its column's film until the receipt comes.
void drip(Tick& tick, std::span<const water::Parcel> drips, std::vector<water::Parcel>& runoff) {
    const auto films = tick.write(film);
    for (const auto& [at, amount] : drips) {
        const std::int32_t taken = std::clamp(film_max - films.at(at.x, at.y), 0, amount);
        films.set(at.x, at.y, films.at(at.x, at.y) + taken);
        runoff.push_back({{at.x, at.y, water::sky}, taken});
        tick.book(soaked_away, taken - amount);
    }
}

/// Lays a film on the surfaces in a place, as rain would have, and books it as rain.
void sprinkle(Tick& tick, const Rules& rules, const space::Wet& request) {
    const Box place = request.place.clipped(tick.world().bounds());
    if (request.target != space::OccupantId{} || place.empty()) return;
    // What is soaked is wet, on whichever side the last rain fell.
    if (!tick.read(weather).is_raining()) tick.write(slant).set({});
    const Cover cover(tick);
    const auto films = tick.write(film);
    const auto wet = tick.write(wetness);
    const auto wanted = static_cast<std::int32_t>(multiply_shift(
        rules.film_held, std::clamp(request.amount, Fixed{}, Fixed::whole(1)).raw, Fixed::fraction_bits));
    std::int64_t added = 0;
    Box{place.low, {place.high.x, place.high.y, place.low.z}}.for_each([&](Int3 at) {
        const int surface_height = cover.height(at.x, at.y);
        const std::int32_t held = films.at(at.x, at.y);
        if (surface_height < place.low.z || surface_height > place.high.z + 1 || held >= wanted) return;
        added += wanted - held;
        films.set(at.x, at.y, wanted);
        wet.set(at.x, at.y, wetness_under(wanted, rules));
    });
    tick.book(from_sky, added);
}

void accept(Tick& tick, const water::Receipt& receipt) {
    if (receipt.sender != runoff_sender) return;
    const auto films = tick.write(film);
    for (const auto& [at, amount] : receipt.parcels) films.set(at.x, at.y, films.at(at.x, at.y) - amount);
}

}  // namespace

Wetting::Wetting(Setup& setup, const Rules& rules)
    : rules_(&rules), damp_(setup.sleeps({.chunks_of = film, .watches = {film, wetness, rainfall, water::volume}})) {
    setup.owns(film, "The water that lies on each column's surface, in 1/65536 voxel");
    setup.owns(wetness, "How wet each column's surface is, from 0 to 255");
    setup.owns(rainfall, "The rain that will land on each column in the next round, in 2^-32 voxel");
    setup.books(from_sky, "water", "Rain, less the vapour that left for the sky, in 1/65536 voxel");
    setup.books(soaked_away, "water", "Water that ground and trees soaked up, in 1/65536 voxel; never positive");
    setup.on<water::Receipt>(accept);
    setup.on<space::Wet>([&rules](Tick& tick, const space::Wet& request) { sprinkle(tick, rules, request); });
    setup.on<TimeForRound>([this](Tick& tick, TimeForRound /*event*/) { run_round(tick); });
}

void Wetting::gather_rain(Tick& tick) const {
    const Fixed rain = std::max(tick.read(weather).rain, Fixed{});
    tick.write(rainfall).set(tick.read(rainfall) + multiply_shift(rules_->rain_fine, rain.raw, Fixed::fraction_bits));
}

void Wetting::call_round(Tick& tick) {
    water::send_when_surveyed(tick, TimeForRound{});
}

void Wetting::run_round(Tick& tick) const {
    const auto films = tick.read(film);
    const auto wet = tick.read(wetness);
    const water::Pools pools(tick);
    const bool has_rained = tick.read(rainfall) >= Fixed::unit;
    const std::span<const ChunkId> tiles = tick.awake(damp_, [&](ChunkId tile) {
        const Int3 origin = films.layout().origin(tile);
        return has_rained || holds_any(films, tile) || holds_any(wet, tile) || pools.is_in_tile_of(origin.x, origin.y);
    });
    tick.count("tiles_awake", std::ssize(tiles));

    const Amounts amounts = amounts_of_round(tick, *rules_);
    tick.book(from_sky, amounts.rain * Box::of_size(films.layout().extent()).volume());
    const Round round(tick, *rules_, amounts);
    std::vector<Outcome>& outcomes = tick.cache<Outcomes>().of_batch;
    std::vector<water::Draw> draws;
    std::vector<water::Parcel> runoff;
    std::vector<water::Parcel> drips;
    for (std::size_t first = 0; first < tiles.size(); first += tiles_per_batch) {
        const std::span<const ChunkId> batch = tiles.subspan(first, std::min(tiles_per_batch, tiles.size() - first));
        outcomes.resize(std::max(outcomes.size(), batch.size()));
        tick.parallel_for(
            batch.size(), [&](std::size_t index) { round.run(batch[index], outcomes[index]); }, tiles_per_task);
        for (std::size_t index = 0; index < batch.size(); ++index) {
            const Outcome& outcome = outcomes[index];
            apply(tick, *rules_, batch[index], outcome);
            draws.insert(draws.end(), outcome.draws.begin(), outcome.draws.end());
            runoff.insert(runoff.end(), outcome.runoff.begin(), outcome.runoff.end());
            drips.insert(drips.end(), outcome.drips.begin(), outcome.drips.end());
        }
    }
    drip(tick, drips, runoff);
    water::take_from_ponds(tick, draws);
    if (!runoff.empty()) tick.send(water::Transfer{runoff_sender, std::move(runoff)});
}

}  // namespace retick::sky
