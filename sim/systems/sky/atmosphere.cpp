#include "sim/systems/sky/atmosphere.hpp"

#include <span>

#include "sim/engine/state/draft.hpp"
#include "sim/systems/sky/stores.hpp"
#include "sim/systems/sky/vapour.hpp"

namespace retick::sky {
namespace {

constexpr int share_bits = 32;
constexpr std::int64_t heat_max = std::int64_t{10'000} << heat_bits;
/// What cannot fall, as in a world without gravity, leaves for the sky once there is this much of it.
constexpr std::int64_t gathered_max = 1 << 28;

struct Condensate {
    std::int64_t amount = 0;
    /// The sum of each part's amount times its height in half cells.
    std::int64_t moment = 0;
};

Condensate condense(std::span<std::int32_t> column, const Rules& rules, std::int64_t surface_heat) {
    Condensate liquid;
    for (int layer = 0; layer < std::ssize(column); ++layer) {
        if (column[layer] <= rules.saturation_floor) continue;
        const std::int32_t excess = std::max(0, column[layer] - rules.saturation(layer, surface_heat));
        column[layer] -= excess;
        liquid.amount += excess;
        liquid.moment += std::int64_t{excess} * (2 * layer + 1);
    }
    return liquid;
}

/// Adds to what waits to fall, at their common centre of mass. Returns what found no room.
std::int64_t gather(Shower& shower, const Condensate& liquid, int cell_size) {
    const Fixed height = Fixed::ratio(liquid.moment * cell_size, 2 * liquid.amount);
    const std::int64_t total = std::max(0, shower.gathered) + liquid.amount;
    shower.gathered_height = lerp(shower.gathered_height, height, Fixed::ratio(liquid.amount, total));
    shower.gathered = static_cast<std::int32_t>(std::min(total, gathered_max));
    return total - shower.gathered;
}

}  // namespace

AirWriter::AirWriter(Tick& tick, const Rules& rules)
    : rules_(&rules), ground_(tick.read(ground)), vapour_(tick.write(vapour)), heat_(tick.write(heat)) {}

int AirWriter::floor_of(int x, int y) const {
    const int side = rules_->air_cell;
    const Int3 middle =
        lowest(Int3{x, y, 0} * side + Int3{side / 2, side / 2, 0}, ground_.layout().extent() - Int3{1, 1, 1});
    return std::clamp((ground_.at(middle.x, middle.y) + side / 2 - 1) / side, 0, rules_->air_layers - 1);
}

void AirWriter::warm(int x, int y, std::int64_t amount) const {
    heat_.set(x, y, std::clamp(heat_.at(x, y) + amount, -heat_max, heat_max));
}

void AirWriter::evaporate(int x, int y, std::int32_t amount) const {
    if (amount == 0) return;
    const Int3 cell{x, y, floor_of(x, y)};
    vapour_.set(cell, vapour_.at(cell) + amount);
    warm(x, y, -amount * rules_->latent_heat);
}

Atmosphere::Atmosphere(Setup& setup, const Rules& rules)
    : rules_(&rules), humid_(setup.sleeps({.chunks_of = vapour, .watches = {vapour}})) {
    setup.owns(vapour, "The vapour in each cell of air, as liquid, in 1/65536 voxel", {.cell_size = rules.air_cell});
    setup.owns(heat, "The heat of the surface under each column of air, with 40 fraction bits",
               {.cell_size = rules.air_cell});
}

void Atmosphere::start(Tick& tick) const {
    follow_sun(tick, std::int64_t{1} << share_bits);
}

void Atmosphere::follow_sun(Tick& tick, std::int64_t share) const {
    const std::int64_t settled = multiply_shift(rules_->full_sun_heat, insolation(tick).raw, Fixed::fraction_bits);
    const auto heats = tick.write(heat);
    Box::of_size(heats.layout().extent()).for_each([&](Int3 at) {
        const std::int64_t now = heats.at(at.x, at.y);
        heats.set(at.x, at.y, now + multiply_shift(settled - now, share, share_bits));
    });
}

void Atmosphere::step(Tick& tick) const {
    follow_sun(tick, rules_->cooling);
    const auto vapours = tick.write(vapour);
    const std::span<const ChunkId> humid = tick.awake(humid_, [&](ChunkId leaf) { return holds_any(vapours, leaf); });
    if (humid.empty()) return;
    tick.count("air_leaves_awake", std::ssize(humid));

    const AirWriter air(tick, *rules_);
    const auto heats = tick.read(heat);
    const auto falls = tick.write(showers);
    auto& cells = tick.cache<VapourColumns>();
    const space::Airflow flow(tick, rules_->air_cell);
    cells.load(tick, flow);
    cells.rise_and_spread(rules_->rising, rules_->diffusion);
    const Vec3 shift = tick.read(weather).wind * (rules_->stride * air_ticks / rules_->air_cell);
    cells.blow({1, 0, 0}, shift.x);
    cells.blow({0, 1, 0}, shift.y);
    std::int64_t vented = 0;
    Box::of_size({cells.size().x, cells.size().y, 1}).for_each([&](Int3 at) {
        const int x = at.x;
        const int y = at.y;
        const std::span<std::int32_t> column = cells.column(x, y);
        const auto leaving = static_cast<std::int32_t>(std::int64_t{column.back()} * rules_->venting.raw / Fixed::unit);
        column.back() -= leaving;
        vented += leaving;
        const Condensate liquid = condense(column, *rules_, heats.at(x, y));
        if (liquid.amount == 0) return;
        air.warm(x, y, liquid.amount * rules_->latent_heat);
        Shower shower = falls.at(x, y);
        vented += gather(shower, liquid, rules_->air_cell);
        falls.set(x, y, shower);
    });
    cells.store(vapours);
    tick.book(from_sky, -vented);
}

}  // namespace retick::sky
