#include "sim/systems/plants/soil.hpp"

#include <algorithm>
#include <numeric>

#include "sim/engine/schedule/settings.hpp"
#include "sim/space/media.hpp"
#include "sim/systems/plants/stand.hpp"
#include "sim/systems/water/water.hpp"

namespace retick::plants {
namespace {

/// The soil sends itself this, so that it finds the pools as they are.
struct TimeToSoak {};

constexpr Account given{"ledger.water_soil"};
constexpr Account transpired{"ledger.water_transpired"};

std::int64_t depth_in_units(const World& world, Decimal metres) {
    return (metres / world.voxel).scaled(water::voxel_units);
}

Int3 cell_of(Int3 voxel) {
    return {voxel.x / soil_cell, voxel.y / soil_cell, 0};
}

Int3 middle_of(const Box& columns) {
    return {(columns.low.x + columns.high.x) / 2, (columns.low.y + columns.high.y) / 2, 0};
}

}  // namespace

Box soil_columns(const World& world, Int3 cell) {
    const Int3 low = cell * soil_cell;
    return Box{low, low + Int3{soil_cell - 1, soil_cell - 1, 0}}.clipped(world.bounds());
}

Soil::Soil(Setup& setup)
    : flora_(&setup.shared<Flora>()),
      column_capacity_(depth_in_units(setup.world(), number_setting(setup, "soil_capacity", "0.05", 0, 1, "m",
                                                                    "the depth of water that soil can hold"))),
      column_rate_(depth_in_units(
          setup.world(), number_setting(setup, "soak_rate", "0.0005", 0, 1, "m/s", "how fast water sinks into soil"))),
      column_drying_(depth_in_units(
          setup.world(), number_setting(setup, "soil_drying", "0.004", 0, 1, "m/game day",
                                        "what full soil would lose under a sun that stood overhead all day"))),
      first_moisture_(number_setting(setup, "moisture", "0.6", 0, 1, "", "how full the soil is at first").fixed()) {
    setup.owns(soil_water, "The water in the soil under 8 by 8 columns, in 1/65536 voxel", {.cell_size = soil_cell});
    setup.books(given, "water", "Water that the soil began with or took straight from the rain, in 1/65536 voxel");
    setup.books(transpired, "water",
                "Water that plants and the sun drew from the soil, in 1/65536 voxel; never positive");
    setup.counts("water", total);
    setup.on<TimeToSoak>([this](Tick& tick, TimeToSoak /*event*/) { take_from_pools(tick); });
}

std::int64_t Soil::capacity(const World& world, Int3 cell) const {
    return column_capacity_ * soil_columns(world, cell).volume();
}

void Soil::moisten(Tick& tick) const {
    const auto held = tick.write(soil_water);
    const space::Media media(tick);
    std::int64_t added = 0;
    Box::of_size(held.layout().extent()).for_each([&](Int3 cell) {
        const Box columns = soil_columns(tick.world(), cell);
        const std::optional<Int3> above = ground_at(tick, middle_of(columns).x, middle_of(columns).y);
        if (!above || !is_porous(tick, *above - Int3{0, 0, 1})) return;
        // The bed and the banks of a pond are full already, so that still water stays still.
        bool is_flooded = false;
        columns.for_each([&](Int3 at) { is_flooded |= media.water().top_pool(at.x, at.y).depth() > 0; });
        const std::int64_t full = capacity(tick.world(), cell);
        const std::int64_t amount = is_flooded ? full : multiply_shift(full, first_moisture_.raw, Fixed::fraction_bits);
        held.set(cell.x, cell.y, held.at(cell.x, cell.y) + amount);
        added += amount;
    });
    tick.book(given, added);
}

void Soil::soak_pools(Tick& tick) {
    water::send_when_surveyed(tick, TimeToSoak{});
}

void Soil::take_from_pools(Tick& tick) const {
    const auto held = tick.write(soil_water);
    const auto volumes = tick.read(water::volume);
    const auto floors = tick.read(water::floor);
    const auto voxels = tick.read(terrain::material);
    std::vector<water::Draw> draws;
    const auto soak = [&](Int3 cell, int layer) {
        const std::int64_t full = capacity(tick.world(), cell);
        std::int64_t room = full - held.at(cell.x, cell.y);
        if (room <= 0) return;
        soil_columns(tick.world(), cell).for_each([&](Int3 at) {
            const std::int64_t standing = volumes.at(at.x, at.y, layer);
            if (standing <= 0) return;
            const Fixed porosity = flora_->porosity(voxels.at({at.x, at.y, floors.at(at.x, at.y, layer) - 1}));
            const std::int64_t amount =
                std::min({standing, room, multiply_shift(column_rate_, porosity.raw, Fixed::fraction_bits)});
            if (amount <= 0) return;
            draws.push_back({{at.x, at.y, layer}, static_cast<std::int32_t>(amount)});
            room -= amount;
        });
        held.set(cell.x, cell.y, full - room);
    };
    // The tiles come layer by layer, so the lowest spans soak in first.
    for (const ChunkId tile : volumes.field().stored_chunks()) {
        const Box spans = volumes.layout().cells(tile);
        Box{cell_of(spans.low), cell_of(spans.high)}.for_each([&](Int3 cell) { soak(cell, spans.low.z); });
    }
    water::take_from_ponds(tick, draws);
}

void Soil::dry(Tick& tick, const space::Media& media, Int3 cell, Fixed sun_days) const {
    const std::int64_t has = tick.read(soil_water).at(cell.x, cell.y);
    if (has <= 0 || !media.air().is_simulated()) return;
    const Box columns = soil_columns(tick.world(), cell);
    if (media.water().top_pool(middle_of(columns).x, middle_of(columns).y).depth() > 0) return;
    // Soil gives its last water a quarter as fast as its first.
    const Fixed ease = lerp(Fixed::ratio(1, 4), Fixed::whole(1), moisture_near(tick, columns.low, 0));
    const std::int64_t lost =
        std::min(has, multiply_shift(column_drying_ * columns.volume(), (ease * sun_days).raw, Fixed::fraction_bits));
    tick.write(soil_water).set(cell.x, cell.y, has - lost);
    tick.book(transpired, -lost);
}

void Soil::soak_rain(Tick& tick, const space::Media& media, Decimal pace) const {
    const Fixed rain = media.air().rain();
    if (rain.raw <= 0) return;
    constexpr int centimetre_minutes_per_metre_second = 100 * 60;
    const std::int64_t fall =
        std::max(pace, Decimal(1))
            .scaled(std::min(column_rate_,
                             depth_in_units(tick.world(), Decimal::of(rain) / centimetre_minutes_per_metre_second)));
    const auto members = tick.read(member);
    const auto held = tick.write(soil_water);
    std::int64_t added = 0;
    Box::of_size(held.layout().extent()).for_each([&](Int3 cell) {
        const Box columns = soil_columns(tick.world(), cell);
        const Int3 middle = middle_of(columns);
        const std::int64_t room = capacity(tick.world(), cell) - held.at(cell.x, cell.y);
        if (room <= 0) return;
        Int3 landing{middle.x, middle.y, media.air().shelter_height(middle.x, middle.y) - 1};
        // What a crown catches drips and runs down to the ground.
        if (members.at(landing) != 0) landing = ground_at(tick, middle.x, middle.y).value_or(Int3{}) - Int3{0, 0, 1};
        if (!is_porous(tick, landing)) return;
        const std::int64_t amount = std::min(room, fall * columns.volume());
        held.set(cell.x, cell.y, held.at(cell.x, cell.y) + amount);
        added += amount;
    });
    tick.book(given, added);
}

bool Soil::draw(Tick& tick, const Tree& tree, std::int64_t amount) const {
    const auto held = tick.write(soil_water);
    // Roots reach a little beyond the crown, to where the rain falls.
    const Box reach = Box{tree.foot, tree.foot}.grown(tree.spread + soil_cell).clipped(tick.world().bounds());
    const auto holding = [&](Int3 cell) { return std::max<std::int64_t>(0, held.at(cell.x, cell.y)); };
    std::vector<Int3> cells;
    std::int64_t available = 0;
    Box{cell_of(reach.low), cell_of(reach.high)}.for_each([&](Int3 cell) {
        cells.push_back(cell);
        available += holding(cell);
    });
    if (available < amount) return false;
    if (amount == 0) return true;
    tick.book(transpired, -amount);
    // Mostly the wettest cell has enough, which spares the sort.
    const Int3 wettest = std::ranges::max(cells, {}, holding);
    if (holding(wettest) >= amount) cells = {wettest};
    std::ranges::stable_sort(cells, std::ranges::greater(), holding);
    for (const Int3 cell : cells) {
        if (amount == 0) break;
        const std::int64_t taken = std::min(amount, holding(cell));
        held.set(cell.x, cell.y, held.at(cell.x, cell.y) - taken);
        amount -= taken;
    }
    return true;
}

Decimal Soil::moisture(const View& view, int x, int y) const {
    const Int3 cell = cell_of({x, y, 0});
    const std::int64_t full = capacity(view.world(), cell);
    return full > 0 ? Decimal::ratio(view.read(soil_water).at(cell.x, cell.y), full) : Decimal();
}

Fixed Soil::moisture_near(const View& view, Int3 column, int reach) const {
    const auto held = view.read(soil_water);
    const Int3 level{column.x, column.y, 0};
    const Box around = Box{level, level}.grown(reach).clipped(view.world().bounds());
    Fixed wettest;
    Box{cell_of(around.low), cell_of(around.high)}.for_each([&](Int3 cell) {
        const std::int64_t full = capacity(view.world(), cell);
        if (full > 0)
            wettest = std::max(wettest, Fixed::ratio(std::clamp<std::int64_t>(held.at(cell.x, cell.y), 0, full), full));
    });
    return wettest;
}

std::int64_t Soil::total(const View& view) {
    const auto held = view.read(soil_water);
    std::int64_t sum = 0;
    for (const ChunkId chunk : held.field().stored_chunks()) {
        const auto cells = held.tile(chunk);
        sum = std::accumulate(cells.begin(), cells.end(), sum);
    }
    return sum;
}

}  // namespace retick::plants
