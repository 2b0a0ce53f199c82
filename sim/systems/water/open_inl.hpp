// The rule for open water, which lies in each column's lowest span and reaches no roof. Nothing is then full or short
// of room, and a tile takes one sweep from south to north, in a few rows of scratch memory. Like passes_inl.hpp, it is
// compiled for each target.
#if defined(RETICK_WATER_OPEN) == defined(HWY_TARGET_TOGGLE)
#ifdef RETICK_WATER_OPEN
#undef RETICK_WATER_OPEN
#else
#define RETICK_WATER_OPEN
#endif

#include "sim/systems/water/passes_inl.hpp"
#include "sim/systems/water/rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace retick::water::HWY_NAMESPACE {

HWY_INLINE Vector load(const std::int32_t* cells) {
    return hn::LoadU(tag, cells);
}
HWY_INLINE Vector load(const std::int16_t* cells) {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<std::int16_t, Tag>(), cells));
}

HWY_INLINE Vector load_height(const Bed::Heights& heights, int x, int y) {
    return hn::ShiftLeft<voxel_bits>(load(&heights[y + halo][x]));
}

/// The largest of a layer's volumes in and around a tile. Less than none counts as too much.
inline std::uint32_t largest(const Rows& volumes) {
    const hn::RebindToUnsigned<Tag> sizes;
    auto most = hn::Zero(sizes);
    for (int y = -halo; y < tile_side + halo; ++y) {
        const Rows::Row row = volumes.row(y);
        auto in_row = hn::Zero(sizes);
        HWY_UNROLL(10)
        for (int x = 0; x < Bed::width; x += lanes) in_row = hn::Max(in_row, hn::BitCast(sizes, load(row.at(x))));
        most = hn::Max(most, in_row);
    }
    return hn::GetLane(hn::MaxOfLanes(sizes, most));
}

/// Where the roofs of a bed are, for the water in its lowest spans. Films do not count.
enum class Roofs : std::uint8_t { elsewhere, above, reached };

inline Roofs find_roofs(const Rules& rules, const Bed& bed, const Rows& volumes) {
    Vector above = all(0);
    Vector reached = all(0);
    for (std::uint64_t rows = bed.roofed_rows; rows != 0; rows &= rows - 1) {
        const int y = std::countr_zero(rows) - halo;
        const Rows::Row row = volumes.row(y);
        HWY_UNROLL(10)
        for (int x = 0; x < Bed::width; x += lanes) {
            const Vector held = load(row.at(x));
            const Vector roof = load_height(*bed.roofs, x, y);
            const Vector wet = hn::IfThenElseZero(held > all(rules.film - 1), held);
            above = above | hn::IfThenElseZero(roof < all(sky * voxel_units), wet);
            reached = reached | hn::IfThenZeroElse(load_height(bed.floors, x, y) + held < roof, wet);
        }
    }
    if (any(reached)) return Roofs::reached;
    return any(above) ? Roofs::above : Roofs::elsewhere;
}

class OpenSweep {
public:
    /// `before` and `after` are in the order of `moving_fields`, and may be the same memory.
    OpenSweep(const Rules& rules, const Bed& bed, const AllRows& before,
              const std::array<std::int32_t*, moving_fields.size()>& after)
        : smoothing_(all(rules.smoothing)),
          thickest_film_(all(rules.film - 1)),
          depth_max_(all(rules.weighted_depth_max)),
          weight_per_voxel_(all(rules.weight_per_voxel)),
          friction_(all(rules.friction)),
          bed_(&bed),
          before_(&before),
          after_(after) {}

    /// Each stage is a row behind the one before, so a row is written only when nothing will read its old values.
    /// Under roofs it gives up half done, and returns false, if so much wants to flow into a span as would reach one.
    HWY_NOINLINE bool run(const NextTile& next, bool is_under_roofs) {
        for (int y = -halo; y < tile_side + halo + 1; ++y) {
            if (y < tile_side + halo) find_heads(y);
            if (y > -halo && y < tile_side + halo) push(y - 1);
            if (is_under_roofs && y >= 0 && y < tile_side + halo && bed_->is_roofed(y - 1) && meets_roof(y - 1))
                return false;
            if (y > -halo + 2) limit(y - 2);
            if (y >= 3) move(y - 3);
            if (y >= 0 && y < tile_side) next.prefetch(y);
        }
        return true;
    }

private:
    /// The margin, the tile's cells and the margin again, so that each cell has its neighbours beside it.
    using Row = std::array<std::int32_t, Bed::width + Bed::margin>;
    struct alignas(64) Line {
        Row bottom;
        Row level;
        Row head;
        Row flow_x;
        Row flow_y;
    };

    Line& line(int y) { return lines_[y & 3]; }

    static HWY_INLINE void put(Vector value, Row& row, int x) {
        hn::Store(value, tag, &row[x]);
        if (x < Bed::margin) hn::Store(value, tag, &row[Bed::width + x]);
    }

    HWY_INLINE void find_heads(int y) {
        const Rows::Row volumes = (*before_)[moving_volume].row(y);
        const Rows::Row rises = (*before_)[moving_rise].row(y);
        const Bed::Heights& floors = bed_->floors;
        Line& here = line(y);
        HWY_UNROLL(10)
        for (int x = 0; x < Bed::width; x += lanes) {
            const Vector bottom = load_height(floors, x, y);
            const Vector level = bottom + load(volumes.at(x));
            const Vector surge = hn::Min(hn::Max(load(rises.at(x)), surge_min_), surge_max_);
            put(bottom, here.bottom, x);
            put(level, here.level, x);
            put(level + hn::ShiftRight<smoothing_bits>(surge * smoothing_), here.head, x);
        }
    }

    /// The flow from a span to the next, before any limit.
    HWY_INLINE Vector flow_between(const Line& near, int x, const Line& far, int far_x, Vector before) const {
        const Vector depth = hn::Max(load(&near.level[x]), load(&far.level[far_x])) -
                             hn::Max(load(&near.bottom[x]), load(&far.bottom[far_x]));
        const Vector drop = load(&near.head[x]) - load(&far.head[far_x]);
        const Vector weight = hn::ShiftRight<voxel_bits>(hn::Min(depth, depth_max_) * weight_per_voxel_);
        const Vector flow = before + weighted(drop, weight, half_ + hn::BroadcastSignBit(drop), half_);
        const Vector size = hn::Min(hn::Abs(flow), flow_max_);
        const Vector loss = hn::ShiftRight<weight_bits>(size * friction_ + nearly_whole_);
        return with_sign_of(hn::IfThenElseZero(depth > thickest_film_, flow), size - loss);
    }

    HWY_INLINE void push(int y) {
        Line& here = line(y);
        const Rows::Row eastward = (*before_)[moving_x].row(y);
        const Rows::Row northward = (*before_)[moving_y].row(y);
        const Line& north = line(y + 1);
        HWY_UNROLL(10)
        for (int x = 0; x < Bed::width; x += lanes) {
            put(flow_between(here, x, here, x + 1, load(eastward.at(x))), here.flow_x, x);
            hn::Store(flow_between(here, x, north, x, load(northward.at(x))), tag,
                      &here.flow_y[x < Bed::margin ? Bed::width + x : x]);
        }
    }

    /// The whole rule weighs a span's room against its inflows before any is scaled, so this comes before the row to
    /// the south is limited.
    HWY_NOINLINE bool meets_roof(int y) {
        const Line& here = line(y);
        const Line& south = line(y - 1);
        Vector meets = all(0);
        for (int x = Bed::margin; x < Bed::margin + Bed::width; x += lanes) {
            const Vector in = hn::Max(load(&here.flow_x[x - 1]), all(0)) - hn::Min(load(&here.flow_x[x]), all(0)) +
                              hn::Max(load(&south.flow_y[x]), all(0)) - hn::Min(load(&here.flow_y[x]), all(0));
            const Vector roof = load_height(*bed_->roofs, x % Bed::width, y);
            meets = meets | hn::IfThenZeroElse(load(&here.level[x]) + in < roof, in);
        }
        return any(meets);
    }

    /// Finds the few spans that would give more than they hold.
    HWY_INLINE void limit(int y) {
        Line& here = line(y);
        Line& south = line(y - 1);
        std::uint64_t overdrawn = 0;
        HWY_UNROLL(10)
        for (int x = Bed::margin; x < Bed::margin + Bed::width; x += lanes) {
            const Vector out = hn::Max(load(&here.flow_x[x]), all(0)) - hn::Min(load(&here.flow_x[x - 1]), all(0)) +
                               hn::Max(load(&here.flow_y[x]), all(0)) - hn::Min(load(&south.flow_y[x]), all(0));
            std::array<std::uint8_t, lanes_max> bits{};
            hn::StoreMaskBits(tag, out + load(&here.bottom[x]) > load(&here.level[x]), bits.data());
            overdrawn |= std::uint64_t{bits[0]} << x;
        }
        // The cells next to the tile matter, and those beyond them lack a face.
        constexpr int west = Bed::margin + Bed::width - 1;
        overdrawn &= ((std::uint64_t{2} << Bed::width) - 1) | std::uint64_t{1} << west;
        if (HWY_LIKELY(overdrawn == 0)) return;
        for (; overdrawn != 0; overdrawn &= overdrawn - 1) scale_outflows(here, south, std::countr_zero(overdrawn));
        if (here.flow_x[Bed::margin - 1] > 0) here.flow_x[Bed::margin - 1] = here.flow_x[west];
    }

    /// A face is an outflow of one span only, so spans may be scaled in any order.
    static HWY_INLINE void scale_outflows(Line& here, Line& south, int x) {
        const std::int64_t east = std::max(here.flow_x[x], 0);
        const std::int64_t west = std::max(-here.flow_x[x - 1], 0);
        const std::int64_t north = std::max(here.flow_y[x], 0);
        const std::int64_t southward = std::max(-south.flow_y[x], 0);
        const std::int64_t held = here.level[x] - here.bottom[x];
        const std::int64_t factor = (held << factor_bits) / (east + west + north + southward);
        const auto cut = [&](std::int64_t flow) {
            return static_cast<std::int32_t>(flow - (flow * factor >> factor_bits));
        };
        here.flow_x[x] -= cut(east);
        here.flow_x[x - 1] += cut(west);
        here.flow_y[x] -= cut(north);
        south.flow_y[x] += cut(southward);
    }

    HWY_INLINE void move(int y) {
        const Line& here = line(y);
        const Line& south = line(y - 1);
        const std::int32_t* volumes = (*before_)[moving_volume].row(y).cells;
        const std::array<std::int32_t*, moving_fields.size()> after = after_;
        HWY_UNROLL(8)
        for (int x = 0; x < tile_side; x += lanes) {
            const int at = Bed::margin + x;
            const int cell = y * tile_side + x;
            const Vector east = load(&here.flow_x[at]);
            const Vector north = load(&here.flow_y[at]);
            const Vector gain = load(&here.flow_x[at - 1]) - east + load(&south.flow_y[at]) - north;
            hn::Store(east, tag, after[moving_x] + cell);
            hn::Store(north, tag, after[moving_y] + cell);
            hn::Store(gain, tag, after[moving_rise] + cell);
            hn::Store(load(volumes + x) + gain, tag, after[moving_volume] + cell);
        }
    }

    Vector smoothing_;
    Vector thickest_film_;
    Vector depth_max_;
    Vector weight_per_voxel_;
    Vector friction_;
    // GCC would make each of these anew wherever it is used.
    Vector surge_min_ = all(-surge_max);
    Vector surge_max_ = all(surge_max);
    Vector flow_max_ = all(flow_max);
    Vector half_ = all(1 << (weight_bits - 1));
    Vector nearly_whole_ = all((1 << weight_bits) - 1);
    const Bed* bed_;
    const AllRows* before_;
    std::array<std::int32_t*, moving_fields.size()> after_;
    std::array<Line, 4> lines_;
};

}  // namespace retick::water::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
