#include "sim/systems/sky/showers.hpp"

#include "sim/engine/state/draft.hpp"
#include "sim/space/media.hpp"
#include "sim/systems/sky/atmosphere.hpp"
#include "sim/systems/sky/stores.hpp"

namespace retick::sky {
namespace {

/// One tick of all showers.
class Fall {
public:
    Fall(Tick& tick, const Rules& rules)
        : tick_(&tick),
          rules_(&rules),
          cover_(tick),
          media_(tick),
          air_(tick, rules),
          film_(tick.write(film)),
          random_(tick.random("sky.shower")) {}

    Shower advanced(Shower shower, Int3 cell) const {
        if (shower.falling <= 0 && shower.gathered > 0) shower = released(shower, cell);
        if (shower.falling <= 0) return shower;
        shower.speed = std::min(shower.speed + rules_->gravity, rules_->terminal_speed);
        shower.height -= shower.speed * rules_->stride;
        const Fixed surface = std::max(Fixed::whole(cover_.height(shower.x, shower.y)),
                                       Fixed{media_.water().top_pool(shower.x, shower.y).surface});
        if (shower.height > surface) return shower;
        land(shower, cell);
        return {.gathered = shower.gathered, .gathered_height = shower.gathered_height};
    }

private:
    Box columns() const { return Box::of_size(film_.layout().extent()); }

    Shower released(const Shower& shower, Int3 cell) const {
        const int side = rules_->air_cell;
        const Box under = Box{cell * side, cell * side + Int3{side - 1, side - 1, 0}}.clipped(columns());
        const Random random = random_.at(cell);
        return {.falling = shower.gathered,
                .x = random.with(0).between(under.low.x, under.high.x),
                .y = random.with(1).between(under.low.y, under.high.y),
                .height = shower.gathered_height};
    }

    void land(const Shower& shower, Int3 cell) const {
        const Fixed force = shower.speed / rules_->terminal_speed;
        air_.warm(cell.x, cell.y,
                  multiply_shift(shower.falling * rules_->impact_heat, (force * force).raw, Fixed::fraction_bits));

        const Int3 centre = highest(lowest({shower.x, shower.y, 0}, columns().high), {});
        const Box splash = Box{centre, centre}.grown(std::max(0, (rules_->splash * force).round())).clipped(columns());
        const auto count = static_cast<std::int32_t>(splash.volume());
        splash.for_each(
            [&](Int3 at) { wet(at, shower.falling / count + (at == centre ? shower.falling % count : 0)); });
    }

    void wet(Int3 at, std::int32_t amount) const {
        const std::int32_t total = film_.at(at.x, at.y) + amount;
        film_.set(at.x, at.y, std::min(total, film_max));
        if (total > film_max) tick_->book(soaked_away, film_max - total);
    }

    Tick* tick_;
    const Rules* rules_;
    Cover cover_;
    space::Media media_;
    AirWriter air_;
    Grid2<std::int32_t>::Writer film_;
    Random random_;
};

}  // namespace

Showers::Showers(Setup& setup, const Rules& rules)
    : rules_(&rules), showering_(setup.sleeps({.chunks_of = showers, .watches = {showers}})) {
    setup.owns(showers, "The condensed water that falls, and waits to fall, in each column of air",
               {.cell_size = rules.air_cell});
}

void Showers::step(Tick& tick) const {
    const auto falls = tick.write(showers);
    const std::span<const ChunkId> tiles = tick.awake(showering_, [&](ChunkId tile) { return holds_any(falls, tile); });
    if (tiles.empty()) return;
    const Fall fall(tick, *rules_);
    for (const ChunkId tile : tiles) {
        falls.layout().cells(tile).for_each([&](Int3 cell) {
            const Shower& shower = falls.at(cell.x, cell.y);
            if (shower.falling > 0 || shower.gathered > 0) falls.set(cell.x, cell.y, fall.advanced(shower, cell));
        });
        falls.compact(tile);
    }
}

}  // namespace retick::sky
