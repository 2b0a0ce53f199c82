#include "render/presenters/water.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "render/presenters/water_boats.hpp"
#include "render/presenters/water_falls.hpp"
#include "render/scene/water_patch.hpp"
#include "sim/systems/water/fields.hpp"

namespace retick::render {
namespace {

static_assert(water::voxel_units == Fixed::unit);

/// Water leaves a film wherever it has been, which is not drawn.
constexpr Fixed thinnest_shown = Fixed::ratio(1, 16);
/// Cells under the surface need its height only for their lighting. Rounding it lets deep bricks rest under waves.
constexpr int level_steps_per_voxel = 4;
constexpr int ripple_period_ticks = 8 * ticks_per_second;

/// A span with enough water to show.
struct WetSpan {
    Fixed bottom;
    Fixed surface;
    Fixed ceiling;
    /// Then its surface is the boat's keel.
    bool is_under_boat = false;

    bool is_full() const { return surface >= ceiling; }
    /// Whether the two surfaces are open to each other, and so are parts of one. At a ledge they are not.
    bool joins(const WetSpan& other) const {
        return is_under_boat == other.is_under_boat &&
               std::max(surface, other.surface) < std::min(ceiling, other.ceiling) &&
               std::min(surface, other.surface) + Fixed{water::step_max} >= std::max(bottom, other.bottom);
    }
};

/// The wet spans of the columns under one stack of bricks, and of those around them.
class Neighbourhood {
public:
    Neighbourhood(const View& view, Int3 corner, const std::set<Int3>& under_boats) {
        const water::Pools pools(view);
        const auto ceilings = view.read(water::ceiling);
        for (int column = 0; column < side * side; ++column) {
            const int x = corner.x + column % side - 1;
            const int y = corner.y + column / side - 1;
            for (int layer = 0; ceilings.at(x, y, layer) != 0; ++layer) {
                water::Pool pool = pools.at(x, y, layer);
                const bool is_under_boat = under_boats.contains({x, y, layer});
                if (is_under_boat) pool.surface = std::min(pool.surface, pool.bottom + pools.held(x, y, layer));
                if (pool.surface - pool.bottom < thinnest_shown.raw) continue;
                spans_.push_back(
                    {{pool.bottom}, {pool.surface}, Fixed::whole(ceilings.at(x, y, layer)), is_under_boat});
            }
            starts_[column + 1] = spans_.size();
        }
    }

    /// `x` and `y` count from the corner, and run from -1 to 8.
    std::span<const WetSpan> at(int x, int y) const {
        const int column = (y + 1) * side + x + 1;
        return std::span(spans_).subspan(starts_[column], starts_[column + 1] - starts_[column]);
    }

    WaterPatch patch_of(const WetSpan& span, int x, int y) const {
        return {{corner_of(span, x, y), corner_of(span, x + 1, y), corner_of(span, x, y + 1),
                 corner_of(span, x + 1, y + 1)}};
    }

private:
    static constexpr int side = brick_side + 2;

    /// The surface at the low corner of a column: the mean over the four columns there that `span` joins. Where water
    /// runs down a step the corner stays on the step, so the column below rises to it as a falling sheet.
    WaterPatch::Corner corner_of(const WetSpan& span, int x, int y) const {
        std::array<std::optional<Fixed>, 4> levels;
        std::int64_t total = 0;
        std::int64_t count = 0;
        Fixed lip;
        for (int index = 0; index < 4; ++index) {
            const auto spans = at(x - 1 + index % 2, y - 1 + index / 2);
            const auto joined = std::ranges::find_if(spans, [&](const WetSpan& other) { return span.joins(other); });
            if (joined == spans.end()) continue;
            levels[index] = joined->surface;
            total += joined->surface.raw;
            ++count;
            lip = std::max(lip, joined->bottom + std::min((joined->surface - joined->bottom) / 2, Fixed::ratio(1, 2)));
        }
        const Fixed mean = Fixed::from_raw(total / std::max<std::int64_t>(count, 1));
        const auto rise = [&](int from, int to) {
            return (levels[to].value_or(mean) - levels[from].value_or(mean)) / 2;
        };
        return {std::max(mean, lip), rise(0, 1) + rise(2, 3), rise(0, 2) + rise(1, 3)};
    }

    std::vector<WetSpan> spans_;
    std::array<std::size_t, side * side + 1> starts_{};
};

/// The cells of one span that hold water: filled from `low`, and partial from `first_partial` to `high`.
struct Run {
    int x;
    int y;
    int low;
    int first_partial;
    int high;
    WaterPatch patch;
    Fixed rough_level;
};

std::vector<Run> runs_in(const Neighbourhood& around) {
    std::vector<Run> runs;
    Box::of_size({brick_side, brick_side, 1}).for_each([&](Int3 at) {
        for (const WetSpan& span : around.at(at.x, at.y)) {
            const int top = span.ceiling.floor() - 1;
            const Fixed rough_level =
                Fixed::ratio((span.surface * level_steps_per_voxel).round(), level_steps_per_voxel);
            // The voxel that it stands on may be a ramp, which leaves room for water.
            const int low = span.bottom.floor() - 1;
            if (span.is_full()) {
                runs.push_back({at.x, at.y, low, top + 1, top, {}, rough_level});
                continue;
            }
            const WaterPatch patch = around.patch_of(span, at.x, at.y);
            runs.push_back(
                {at.x, at.y, low, patch.lowest_cell(), std::min(patch.highest_cell(), top), patch, rough_level});
        }
    });
    return runs;
}

Brick brick_of(std::span<const Run> runs, int floor) {
    Brick brick;
    for (const Run& run : runs) {
        const int low = std::max(run.low, floor);
        const int high = std::min(run.high, floor + brick_side - 1);
        if (low > high) continue;
        const WaterPatch patch = run.first_partial <= high ? run.patch : WaterPatch::level(run.rough_level);
        const int record = brick.add_record(patch.record(floor));
        for (int z = low; z <= high; ++z) {
            brick.set(place_in_brick({run.x, run.y, z}), z < run.first_partial ? CellKind::filled : CellKind::partial,
                      record);
        }
    }
    return brick;
}

/// The runs of falling water, by stack.
std::map<Int3, std::vector<Run>> jets_of(const View& view) {
    const std::set<Int3> voxels = jet_voxels(view);
    std::map<Int3, std::vector<Run>> jets;
    for (const Int3 foot : voxels) {
        if (voxels.contains(foot - Int3{0, 0, 1})) continue;
        int top = foot.z;
        while (voxels.contains({foot.x, foot.y, top + 1})) ++top;
        const Fixed level = Fixed::whole(top) + Fixed::ratio(15, 16);
        jets[brick_holding({foot.x, foot.y, 0})].push_back(
            {foot.x % brick_side, foot.y % brick_side, foot.z, top, top, WaterPatch::level(level), level});
    }
    return jets;
}

/// `runs` comes with the stack's falling water, which the standing water is drawn over.
void present_stack(const Neighbourhood& around, Int3 stack, std::vector<Run> runs, Volume& volume) {
    const std::vector<Run> standing = runs_in(around);
    runs.insert(runs.end(), standing.begin(), standing.end());
    int highest_wet = -1;
    for (const Run& run : runs) highest_wet = std::max(highest_wet, run.high);
    for (Int3 at = stack; at.z <= volume.bricks().high.z; ++at.z) {
        if (at.z * brick_side <= highest_wet || !volume.is_empty(at))
            volume.set_brick(at, brick_of(runs, at.z * brick_side));
    }
}

}  // namespace

void WaterPresenter::present(const View& view, Scene& scene) {
    if (!scene.water) scene.water = scene.make_volume(view.world().size);
    scene.water_look.ripple_phase = Fixed::ratio(view.number() % ripple_period_ticks, ripple_period_ticks);

    const std::array fields = {&view.read(water::volume).field(), &view.read(water::floor).field(),
                               &view.read(water::ceiling).field(), &view.read(water::displaced).field(),
                               &view.read(water::sag).field()};
    const Box ground = Box::of_size({view.world().size.x, view.world().size.y, 1});
    std::map<Int3, std::vector<Run>> jets = jets_of(view);
    std::set<Int3> stacks = std::exchange(passing_stacks_, {});
    for (const auto& [stack, runs] : jets) passing_stacks_.insert(stack);
    const std::set<Int3> under_boats = spans_under_boats(view);
    for (const Int3 span : under_boats) {
        const Box columns = Box{{span.x - 1, span.y - 1, 0}, {span.x + 1, span.y + 1, 0}}.clipped(ground);
        Box{brick_holding(columns.low), brick_holding(columns.high)}.for_each(
            [&](Int3 stack) { passing_stacks_.insert(stack); });
    }
    stacks.insert(passing_stacks_.begin(), passing_stacks_.end());
    for (std::size_t index = 0; index < fields.size(); ++index) {
        for (const ChunkId tile : fields[index]->changed_since(seen_[index])) {
            // A column shapes the corners of its neighbours too.
            Box columns = fields[index]->layout().cells(tile).grown(1);
            columns.low.z = 0;
            columns = columns.clipped(ground);
            Box{brick_holding(columns.low), brick_holding(columns.high)}.for_each(
                [&](Int3 stack) { stacks.insert(stack); });
        }
    }
    for (const Int3 stack : stacks)
        present_stack({view, stack * brick_side, under_boats}, stack, std::move(jets[stack]), *scene.water);
    add_falling_spray(view, scene);
}

}  // namespace retick::render
