#include "sim/systems/water/exchange.hpp"

#include <fmt/core.h>

#include "sim/space/materials.hpp"
#include "sim/systems/water/events.hpp"
#include "sim/systems/water/reservoirs.hpp"

namespace retick::water {
namespace {

constexpr Account poured{"ledger.water_poured"};
constexpr Account drained{"ledger.water_drained"};

/// Adds `amount(Reservoir)` to each span in the columns of a box, and returns the total.
template <class Amount>
std::int64_t add_to_spans(Tick& tick, const Box& box, const Amount& amount) {
    const auto volumes = tick.write(volume);
    std::int64_t total = 0;
    Reservoirs(tick).for_each(box, [&](Int3 at, const Reservoir& reservoir) {
        const std::int32_t added = amount(reservoir);
        volumes.set(at.x, at.y, reservoir.held + added, at.z);
        total += added;
    });
    return total;
}

/// The free voxels of a box that lie in spans that their column does not keep.
std::int64_t count_unkept(const View& view, const Box& box) {
    const auto& materials = view.shared<Materials>();
    const auto voxels = view.read(terrain::material);
    const Reservoirs reservoirs(view);
    const int last_layer = Pools(view).layers() - 1;
    std::int64_t count = 0;
    reservoirs.for_each(box, [&](Int3 at, const Reservoir& reservoir) {
        if (at.z != last_layer) return;
        const Span below = reservoirs.at(at - Int3{0, 0, 1}).span;
        const Box skipped{{at.x, at.y, below.ceiling}, {at.x, at.y, reservoir.span.floor - 1}};
        skipped.clipped(box).for_each([&](Int3 voxel) { count += materials.is_solid(voxels.at(voxel)) ? 0 : 1; });
    });
    return count;
}

void pour(Tick& tick, const Value& arguments) {
    const Box box = arguments["box"].box();
    const std::int32_t low = box.low.z * voxel_units;
    std::int32_t high = (box.high.z + 1) * voxel_units;
    if (arguments.has("level")) high = std::min(high, arguments["level"].fixed().raw);
    const std::int64_t total = add_to_spans(tick, box, [&](const Reservoir& reservoir) {
        return Pool{reservoir.pool().surface, reservoir.span.top()}.between(low, high);
    });
    tick.book(poured, total);
    const Box wetted{box.low, {box.high.x, box.high.y, divide_up(high, voxel_units) - 1}};
    if (const std::int64_t dry = count_unkept(tick, wetted); dry > 0) {
        tick.warn(
            fmt::format("pour left {} free voxels dry: their columns have more spans than water.spans keeps; "
                        "raise it, up to {}",
                        dry, spans_max));
    }
}

void drain(Tick& tick, const Value& arguments) {
    const Box box = open_to_the_sky(arguments["box"].box(), tick.world());
    tick.book(drained, add_to_spans(tick, box, [&](const Reservoir& reservoir) { return -reservoir.held_in(box); }));
}

void transfer(Tick& tick, const Transfer& request) {
    const auto volumes = tick.write(volume);
    const Pools pools(tick);
    const Reservoirs reservoirs(tick);
    Receipt receipt{request.sender, request.parcels};
    for (auto& [at, amount] : receipt.parcels) {
        const int layer = pools.layer_of(at);
        const auto [span, held] = reservoirs.at({at.x, at.y, layer});
        amount = std::max(-held, std::min(amount, std::max(0, span.capacity() - held)));
        volumes.set(at.x, at.y, held + amount, layer);
    }
    tick.send(std::move(receipt));
}

}  // namespace

void declare_exchanges(Setup& setup, const Survey& survey) {
    // The terrain may have changed earlier in the same tick.
    const auto surveyed = [survey](auto work) {
        return [survey, work](Tick& tick, const auto& request) {
            survey.update(tick);
            work(tick, request);
        };
    };
    setup.books(poured, "water", "Water that pour added, in 1/65536 voxel");
    setup.books(drained, "water", "Water that drain removed, in 1/65536 voxel; never positive");
    setup.command(
        {.name = "pour",
         .about = "Fills the free space of a box with water",
         .parameters = {Parameter::box("box", "what to fill"),
                        Parameter::number("level", 0, sky, "voxels",
                                          "the height above z = 0 to fill up to; by default the top of the box")
                            .usually(0, setup.world().size.z)
                            .optional()},
         .apply = surveyed(pour)});
    setup.command({.name = "drain",
                   .about = "Removes the water in a box",
                   .parameters = {Parameter::box("box", "what to empty")},
                   .apply = surveyed(drain)});
    setup.on<Transfer>(surveyed(transfer));
}

}  // namespace retick::water
