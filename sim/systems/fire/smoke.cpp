#include "sim/systems/fire/smoke.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "sim/engine/schedule/settings.hpp"
#include "sim/engine/state/draft.hpp"
#include "sim/space/media.hpp"
#include "sim/systems/fire/mask.hpp"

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
        // Along z, y and x in turn, so that each blend serves all the cells that need it.
        std::array<std::array<Line, leaf_side>, window_side> planes;
        for (int x = 0; x < window_side; ++x) {
            std::array<Line, window_side> lines;
            for (int y = 0; y < window_side; ++y) lines[y] = blend(&window[x][y][0], &window[x][y][1], between_.z);
            for (int y = 0; y < leaf_side; ++y) planes[x][y] = blend(lines[y].data(), lines[y + 1].data(), between_.y);
        }
        LeafDraft<std::uint16_t> draft{};
        const Int3 size = cells.size();
        Box::of_size({size.x, size.y, 1}).for_each([&](Int3 foot) {
            constexpr Line clear{};
            const Line moved = blend(planes[foot.x][foot.y].data(), planes[foot.x + 1][foot.y].data(), between_.x);
            if (moved == clear) return;
            const Line amounts = blend(clear.data(), moved.data(), kept_);
            for (Int3 at = foot; at.z < size.z; ++at.z) {
                if (amounts[at.z] != 0 && !is_buried(cells.low + at)) draft[Layout::index_in_leaf(at)] = amounts[at.z];
            }
        });
        return draft;
    }

private:
    static constexpr int window_side = leaf_side + 1;
    using Window = std::array<std::array<std::array<std::uint16_t, window_side>, window_side>, window_side>;
    /// The cells of a leaf along z.
    using Line = std::array<std::uint16_t, leaf_side>;

    /// It rounds down, so that the last wisp goes.
    static Line blend(const std::uint16_t* from, const std::uint16_t* to, Fixed share) {
        const auto weight = static_cast<std::uint32_t>(share.raw);
        Line line;
        for (int z = 0; z < leaf_side; ++z)
            line[z] =
                static_cast<std::uint16_t>((from[z] * (Fixed::unit - weight) + to[z] * weight) >> Fixed::fraction_bits);
        return line;
    }

    bool is_buried(Int3 cell) const {
        return materials_->is_solid(
            terrain_.at(cell * smoke_cell + Int3{smoke_cell / 2, smoke_cell / 2, smoke_cell - 1}));
    }

    Window window_at(Int3 low) const {
        Window window{};
        const Box wanted{low, low + each_way * leaf_side};
        smoke_.layout().for_each_chunk(wanted, [&](ChunkId leaf) {
            if (!smoke_.field().is_stored(leaf)) return;
            const auto cells = smoke_.leaf(leaf);
            const Box part = smoke_.layout().cells(leaf).clipped(wanted);
            const int height = part.size().z;
            Box{part.low, {part.high.x, part.high.y, part.low.z}}.for_each([&](Int3 at) {
                std::copy_n(&cells[Layout::index_in_leaf(at)], height,
                            &window[at.x - low.x][at.y - low.y][at.z - low.z]);
            });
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
    return (space::Media(view).air().wind() + Vec3{swing, swing, rising_}) * stride_;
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
        for_each_set(mask_where([=](int index) { return strengths[index] != 0; }),
                     [&](int index) { made += std::int64_t{strengths[index]} * rules_->fuels[ids[index]].smoke; });
        const Int3 origin = flames.layout().origin(leaf);
        const Int3 cell{origin.x / smoke_cell, origin.y / smoke_cell, origin.z / smoke_cell};
        cells.set(cell, static_cast<std::uint16_t>(std::min<std::int64_t>(cells.at(cell) + made / full_flame,
                                                                          std::numeric_limits<std::uint16_t>::max())));
    }
}

}  // namespace retick::fire
