#include "sim/systems/fire/plume.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <vector>

#include "sim/engine/schedule/settings.hpp"
#include "sim/engine/state/draft.hpp"
#include "sim/space/flood_fill.hpp"
#include "sim/systems/fire/wind.hpp"

namespace retick::fire {
namespace {

/// In m/s. The air sways to and fro from step to step, which spreads a plume even in a calm.
constexpr Fixed sway = Fixed::ratio(1, 4);
constexpr std::int64_t thickest = std::numeric_limits<std::uint16_t>::max();

struct Puff {
    Int3 cell;
    std::int64_t amount = 0;
};

/// Moves puffs by `shift` cells along an axis. Each is shared between the two cells that it ends between, and what
/// leaves the world is lost.
std::vector<Puff> shifted(const std::vector<Puff>& puffs, Int3 axis, Fixed shift, const space::Airflow& flow,
                          const Layout& layout) {
    const Int3 step = shift.raw < 0 ? axis * -1 : axis;
    const int whole = abs(shift).floor();
    const std::int64_t beyond = (abs(shift) - Fixed::whole(whole)).raw;
    std::vector<Puff> moved;
    space::VoxelMarks<std::uint32_t> places;
    const auto put = [&](Int3 cell, std::int64_t amount) {
        if (amount == 0 || !layout.contains(cell)) return;
        std::uint32_t& place = places[cell];
        if (place == 0) {
            moved.push_back({cell});
            place = static_cast<std::uint32_t>(moved.size());
        }
        moved[place - 1].amount += amount;
    };
    for (auto [cell, amount] : puffs) {
        for (int left = whole; left > 0 && layout.contains(cell); --left) cell = flow.downstream(cell, step);
        if (!layout.contains(cell)) continue;
        const std::int64_t further = amount * beyond >> Fixed::fraction_bits;
        put(cell, amount - further);
        if (further > 0) put(flow.downstream(cell, step), further);
    }
    return moved;
}

}  // namespace

Plume::Plume(Setup& setup, const Grid3<std::uint16_t>& field, const std::string& name, Decimal rising, Decimal thinning)
    : field_(field),
      stride_(setup.world().voxels_per_tick(Decimal::ratio(smoke_ticks, smoke_cell))),
      rising_(number_setting(setup, name + "_rising", rising, 0, 20, "m/s", "how fast " + name + " rises").fixed()) {
    const Decimal lost =
        number_setting(setup, name + "_thinning", thinning, "0.01", 20, "1/s", "how fast " + name + " thins");
    kept_ = exp(-(lost * Decimal::ratio(smoke_ticks, ticks_per_second)).fixed());
    setup.owns(field, "The " + name + " in each cell of 8 voxels a side, where 16384 is thick",
               {.cell_size = smoke_cell});
}

Vec3 Plume::shift_of(const View& view, Vec3 wind) const {
    const Fixed swing = view.number() / smoke_ticks % 2 == 0 ? sway : -sway;
    return (wind + Vec3{swing, swing, rising_}) * stride_;
}

void Plume::drift(Tick& tick) const {
    const auto grid = tick.write(field_);
    const Layout& layout = grid.layout();
    std::map<ChunkId, LeafDraft<std::uint16_t>> drafts;
    for (const ChunkId leaf : grid.field().stored_chunks()) {
        if (holds_any(grid, leaf)) drafts[leaf] = {};
    }
    if (drafts.empty()) return;
    tick.count("smoke_leaves_awake", std::ssize(drafts));

    const Wind wind(tick);
    const space::Airflow flow(tick, smoke_cell);
    std::vector<Puff> outdoors;
    std::vector<Puff> indoors;
    for (const auto& [leaf, draft] : drafts) {
        const auto amounts = grid.leaf(leaf);
        const Int3 origin = layout.origin(leaf);
        for (int index = 0; index < leaf_cells; ++index) {
            // It rounds down, so that the last wisp goes.
            const std::int64_t left = std::int64_t{amounts[index]} * kept_.raw >> Fixed::fraction_bits;
            const Int3 cell = origin + Layout::offset_in_leaf(index);
            if (left == 0 || flow.is_buried(cell)) continue;
            (wind.is_indoors(Vec3::centre_of(flow.middle_of(cell))) ? indoors : outdoors).push_back({cell, left});
        }
    }
    const auto move = [&](const std::vector<Puff>& puffs, Vec3 shift) {
        const std::vector<Puff> risen = shifted(puffs, {0, 0, 1}, shift.z, flow, layout);
        const std::vector<Puff> turned = shifted(risen, {0, 1, 0}, shift.y, flow, layout);
        for (const auto& [cell, amount] : shifted(turned, {1, 0, 0}, shift.x, flow, layout)) {
            std::uint16_t& held = drafts[layout.leaf_of(cell)][Layout::index_in_leaf(cell)];
            held = static_cast<std::uint16_t>(std::min(held + amount, thickest));
        }
    };
    move(outdoors, shift_of(tick, wind.in_the_open()));
    move(indoors, shift_of(tick, {}));
    for (const auto& [leaf, draft] : drafts) commit(grid, leaf, draft);
}

void PlumeWriter::add(Int3 voxel, std::int64_t amount) const {
    if (const std::optional<Int3> cell = cells_.cell_of(voxel))
        grid_.set(*cell, static_cast<std::uint16_t>(std::min(grid_.at(*cell) + amount, thickest)));
}

Fixed thickness_at(const Grid3<std::uint16_t>::Reader& grid, const space::AirCells& cells, Int3 voxel) {
    const std::optional<Int3> cell = cells.cell_of(voxel);
    return cell ? Fixed::ratio(grid.at(*cell), thick_smoke) : Fixed{};
}

}  // namespace retick::fire
