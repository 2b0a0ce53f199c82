#include "sim/fire/smoke.hpp"

#include <limits>
#include <vector>

#include "sim/schedule/settings.hpp"
#include "sim/sky/fields.hpp"
#include "sim/state/draft.hpp"

namespace retick::fire {
namespace {

static_assert(smoke_cell == leaf_side, "a leaf of flames feeds one cell of smoke");
static_assert(smoke_ticks % period == 0);

constexpr Int3 each_way{1, 1, 1};
/// In m/s. The air sways to and fro from step to step, which spreads a plume even in a calm.
constexpr Fixed sway = Fixed::ratio(1, 4);
constexpr std::size_t smoke_leaves_per_task = 4;

/// Moves all smoke by one shift. Each cell takes its new value from between the eight cells that lie upwind.
class Drift {
public:
    Drift(const View& view, Vec3 shift, Fixed kept)
        : smoke_(view.read(smoke)),
          terrain_(view.read(terrain::material)),
          materials_(&view.shared<Materials>()),
          back_((-shift).cell()),
          between_(-shift - Vec3::corner_of(back_)),
          kept_(kept) {}

    /// The cells that the smoke of a leaf reaches.
    Box reach_of(ChunkId leaf) const {
        const Box cells = smoke_.layout().cells(leaf);
        return {cells.low - back_ - each_way, cells.high - back_};
    }

    LeafDraft<std::uint16_t> draft_of(ChunkId leaf) const {
        const Box cells = smoke_.layout().cells(leaf);
        const Window window = window_at(cells.low + back_);
        LeafDraft<std::uint16_t> draft{};
        cells.for_each([&](Int3 cell) {
            const auto [x, y, z] = cell - cells.low;
            const auto along_z = [&, z = z](int at_x, int at_y) {
                return blend(window[at_x][at_y][z], window[at_x][at_y][z + 1], between_.z);
            };
            const auto along_y = [&, y = y](int at_x) {
                return blend(along_z(at_x, y), along_z(at_x, y + 1), between_.y);
            };
            const std::uint32_t amount = blend(0, blend(along_y(x), along_y(x + 1), between_.x), kept_);
            if (amount == 0 || materials_->is_solid(terrain_.at(cell * smoke_cell +
                                                                Int3{smoke_cell / 2, smoke_cell / 2, smoke_cell - 1})))
                return;
            draft[Layout::index_in_leaf(cell)] = static_cast<std::uint16_t>(amount);
        });
        return draft;
    }

private:
    static constexpr int window_side = leaf_side + 1;
    using Window = std::array<std::array<std::array<std::uint16_t, window_side>, window_side>, window_side>;

    /// It rounds down, so that the last wisp goes.
    static std::uint32_t blend(std::uint32_t from, std::uint32_t to, Fixed share) {
        return (from * (Fixed::unit - share.raw) + to * share.raw) >> Fixed::fraction_bits;
    }

    Window window_at(Int3 low) const {
        Window window{};
        const Box wanted{low, low + each_way * leaf_side};
        smoke_.layout().for_each_chunk(wanted, [&](ChunkId leaf) {
            if (!smoke_.field().is_stored(leaf)) return;
            const auto cells = smoke_.leaf(leaf);
            smoke_.layout().cells(leaf).clipped(wanted).for_each(
                [&](Int3 at) { window[at.x - low.x][at.y - low.y][at.z - low.z] = cells[Layout::index_in_leaf(at)]; });
        });
        return window;
    }

    Grid3<std::uint16_t>::Reader smoke_;
    Grid3<MaterialId>::Reader terrain_;
    const Materials* materials_;
    Int3 back_;
    Vec3 between_;
    Fixed kept_;
};

}  // namespace

Smoke::Smoke(Setup& setup, const Rules& rules)
    : rules_(&rules),
      smoky_(setup.sleeps({.chunks_of = smoke, .watches = {smoke}})),
      stride_(setup.world().voxels_per_tick(Decimal::ratio(smoke_ticks, smoke_cell))),
      rising_(number_setting(setup, "smoke_rising", "0.8", 0, 20, "m/s", "how fast smoke rises").fixed()) {
    const Decimal thinning = number_setting(setup, "smoke_thinning", "0.4", "0.01", 20, "1/s", "how fast smoke thins");
    kept_ = exp(-(thinning * Decimal::ratio(smoke_ticks, ticks_per_second)).fixed());
    setup.owns(smoke, "The smoke in each cell of 8 voxels a side, where 16384 is thick", {.cell_size = smoke_cell});
}

void Smoke::step(Tick& tick, std::span<const ChunkId> alight) const {
    drift(tick);
    emit(tick, alight);
}

Vec3 Smoke::shift_of(const View& view) const {
    const Fixed swing = view.number() / smoke_ticks % 2 == 0 ? sway : -sway;
    return (view.read(sky::weather).wind + Vec3{swing, swing, rising_}) * stride_;
}

void Smoke::drift(Tick& tick) const {
    const auto cells = tick.write(smoke);
    const Drift drift(tick, shift_of(tick), kept_);
    std::vector<ChunkId> leaves;
    for (const ChunkId leaf : tick.awake(smoky_, [&](ChunkId chunk) { return holds_any(cells, chunk); })) {
        leaves.push_back(leaf);
        cells.layout().for_each_chunk(drift.reach_of(leaf), [&](ChunkId next) { leaves.push_back(next); });
    }
    std::ranges::stable_sort(leaves);
    leaves.erase(std::ranges::unique(leaves).begin(), leaves.end());
    tick.count("smoke_leaves_awake", std::ssize(leaves));

    std::vector<LeafDraft<std::uint16_t>> drafts(leaves.size());
    tick.parallel_for(
        leaves.size(), [&](std::size_t index) { drafts[index] = drift.draft_of(leaves[index]); },
        smoke_leaves_per_task);
    for (std::size_t index = 0; index < leaves.size(); ++index) commit(cells, leaves[index], drafts[index]);
}

void Smoke::emit(Tick& tick, std::span<const ChunkId> alight) const {
    const auto cells = tick.write(smoke);
    const auto flames = tick.read(flame);
    const auto materials = tick.read(terrain::material);
    for (const ChunkId leaf : alight) {
        if (!holds_any(flames, leaf)) continue;
        const auto strengths = flames.leaf(leaf);
        const auto ids = materials.leaf(leaf);
        std::int64_t made = 0;
        for (int index = 0; index < leaf_cells; ++index)
            made += std::int64_t{strengths[index]} * rules_->fuels[ids[index]].smoke;
        const Int3 origin = flames.layout().origin(leaf);
        const Int3 cell{origin.x / smoke_cell, origin.y / smoke_cell, origin.z / smoke_cell};
        cells.set(cell, static_cast<std::uint16_t>(std::min<std::int64_t>(cells.at(cell) + made / full_flame,
                                                                          std::numeric_limits<std::uint16_t>::max())));
    }
}

}  // namespace retick::fire
