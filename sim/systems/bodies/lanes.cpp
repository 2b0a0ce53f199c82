// `plain_pass` on vectors, with one manifold in each lane.

#include "sim/systems/bodies/lanes.hpp"

// Other processors take the manifolds one by one.
#define HWY_DISABLED_TARGETS (~(HWY_SCALAR | HWY_AVX2 | HWY_AVX3))
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_BROKEN_EMU128 1  // makes HWY_SCALAR the fallback under every compiler
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/systems/bodies/lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace retick::bodies::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

void vector_pass(LanePass pass, const Springs& springs, std::span<ContactBatch> batches, std::span<LaneBody> bodies) {
    plain_pass(pass, springs, batches, bodies);
}

#else

namespace hn = hwy::HWY_NAMESPACE;

// Only even lanes can be multiplied into 64 bits, so a number lies in the low half of a wide lane, and the high half
// holds anything.
constexpr hn::ScalableTag<std::int32_t> narrow;
constexpr hn::ScalableTag<std::int64_t> wide;
constexpr hn::ScalableTag<std::uint64_t> wide_bits;
constexpr hn::Rebind<std::int32_t, decltype(wide)> packed;
using Number = hn::Vec<decltype(narrow)>;
using Wide = hn::Vec<decltype(wide)>;
constexpr std::size_t width = hn::MaxLanes(wide);
static_assert(lane_count % width == 0);
/// In a LaneBody, in words of 64 bits.
constexpr int body_bits = 3;
constexpr std::size_t moved_word = offsetof(LaneBody, moved) / 8;
static_assert(sizeof(LaneBody) == 8 << body_bits);

struct Triple {
    Number x;
    Number y;
    Number z;
};

struct Twists {
    Triple linear;
    Triple angular;
};

HWY_INLINE Number all(std::int32_t value) {
    return hn::Set(narrow, value);
}

template <int bits>
HWY_INLINE Number shifted_down(Wide value) {
    return hn::BitCast(narrow, hn::ShiftRight<bits>(hn::BitCast(wide_bits, value)));
}

HWY_INLINE Number rounded(Wide sum) {
    return shifted_down<factor_bits>(sum + hn::Set(wide, factor_one / 2));
}

HWY_INLINE Number product(Number a, Number b) {
    return rounded(hn::MulEven(a, b));
}

HWY_INLINE Wide wide_dot(const Triple& a, const Triple& b) {
    return hn::MulEven(a.x, b.x) + hn::MulEven(a.y, b.y) + hn::MulEven(a.z, b.z);
}

HWY_INLINE Triple sum(const Triple& a, const Triple& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

HWY_INLINE Triple difference(const Triple& a, const Triple& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

HWY_INLINE Triple scaled(const Triple& a, Number b) {
    return {product(a.x, b), product(a.y, b), product(a.z, b)};
}

HWY_INLINE Number clamped(Number value, Number least, Number most) {
    return hn::Min(hn::Max(value, least), most);
}

HWY_INLINE Twists gather(const std::int64_t* words, Wide index) {
    const Wide a = hn::GatherIndex(wide, words, index);
    const Wide b = hn::GatherIndex(wide, words + 1, index);
    const Wide c = hn::GatherIndex(wide, words + 2, index);
    return {{hn::BitCast(narrow, a), shifted_down<32>(a), hn::BitCast(narrow, b)},
            {shifted_down<32>(b), hn::BitCast(narrow, c), shifted_down<32>(c)}};
}

HWY_INLINE Wide paired(Number low, Number high) {
    return hn::BitCast(wide, hn::OddEven(hn::DupEven(high), low));
}

HWY_INLINE void scatter(const Twists& twists, std::int64_t* words, Wide index) {
    hn::ScatterIndex(paired(twists.linear.x, twists.linear.y), wide, words, index);
    hn::ScatterIndex(paired(twists.linear.z, twists.angular.x), wide, words + 1, index);
    hn::ScatterIndex(paired(twists.angular.y, twists.angular.z), wide, words + 2, index);
}

/// Springs, in every lane.
struct WideSprings {
    Number substeps;
    Number rate;
    Number speed_max;
    Number gap_max;
};

HWY_INLINE Number targets_for(Number gap, const WideSprings& springs) {
    const Number depth = hn::Neg(clamped(gap, hn::Neg(springs.gap_max), springs.gap_max));
    return hn::IfThenElse(depth < hn::Zero(narrow), hn::BitCast(narrow, hn::MulEven(depth, springs.substeps)),
                          hn::Min(product(depth, springs.rate), springs.speed_max));
}

/// As many manifolds of a batch as a vector holds, while a pass solves them.
template <LanePass pass>
class VectorLanes {
public:
    HWY_INLINE VectorLanes(ContactBatch& batch, std::size_t lane, std::int64_t* words)
        : batch_(batch),
          lane_(lane),
          words_(words),
          first_index_(hn::ShiftLeft<body_bits>(load_wide(batch.bodies[0]))),
          second_index_(hn::ShiftLeft<body_bits>(load_wide(batch.bodies[1]))),
          first_(gather(words, first_index_)),
          second_(gather(words, second_index_)),
          share_(load(batch.share)) {}

    HWY_INLINE void solve(const WideSprings& springs) {
        const Triple parting = difference(first_.linear, second_.linear);
        const Triple normal = load(batch_.directions[0]);
        Number push = hn::Zero(narrow);
        const Number given = solve_points(normal, rounded(wide_dot(normal, parting)), springs, push);
        Triple impulse;
        if constexpr (pass == LanePass::push) {
            impulse = scaled(normal, given);
        } else {
            const Triple across = load(batch_.directions[1]);
            const Triple along = load(batch_.directions[2]);
            const Number most = product(hn::Min(push, all(lane_limit)), load(batch_.friction));
            Number taken;
            Triple givens{given, solve_friction(0, rounded(wide_dot(across, parting)), most, taken), given};
            const Number rest = hn::Min(most, product(most, all(octagon_factor)) - hn::Abs(taken));
            givens.z = solve_friction(1, rounded(wide_dot(along, parting)), rest, taken);
            if (batch_.point_count > 1) solve_friction(2, hn::Zero(narrow), most, taken);
            impulse = {rounded(wide_dot({normal.x, across.x, along.x}, givens)),
                       rounded(wide_dot({normal.y, across.y, along.y}, givens)),
                       rounded(wide_dot({normal.z, across.z, along.z}, givens))};
        }
        const Triple gain = scaled(impulse, share_);
        scatter({sum(first_.linear, gain), first_.angular}, words_, first_index_);
        scatter({difference(second_.linear, difference(impulse, gain)), second_.angular}, words_, second_index_);
    }

private:
    struct Levers {
        Triple first;
        Triple second;
    };

    HWY_INLINE Wide load_wide(const Lanes& values) const {
        return hn::PromoteTo(wide, hn::LoadU(packed, values.data() + lane_));
    }
    HWY_INLINE Number load(const Lanes& values) const { return hn::BitCast(narrow, load_wide(values)); }
    HWY_INLINE Triple load(const LaneVector& values) const {
        return {load(values[0]), load(values[1]), load(values[2])};
    }
    HWY_INLINE void store(Number number, Lanes& values) const {
        const hn::RebindToUnsigned<decltype(packed)> packed_bits;
        hn::StoreU(hn::BitCast(packed, hn::TruncateTo(packed_bits, hn::BitCast(wide_bits, number))), packed,
                   values.data() + lane_);
    }

    HWY_INLINE static Number turning(const Levers& levers, const Twists& first, const Twists& second) {
        return rounded(wide_dot(levers.first, first.angular) - wide_dot(levers.second, second.angular));
    }

    HWY_INLINE void turn(const Levers& levers, Number impulse) {
        const Number gain = product(impulse, share_);
        first_.angular = sum(first_.angular, scaled(levers.first, gain));
        second_.angular = difference(second_.angular, scaled(levers.second, impulse - gain));
    }

    HWY_INLINE void keep(Number impulse, LaneRow& row) const {
        store(impulse, row.impulse);
        if constexpr (pass == LanePass::relax) {
            std::int64_t* total = row.total.data() + lane_;
            hn::StoreU(hn::LoadU(wide, total) + hn::MulEven(impulse, all(1)), wide, total);
        }
    }

    /// Returns what the pass gave along the normal, and adds the points' impulses to `push`.
    HWY_INLINE Number solve_points(const Triple& normal, Number parting, const WideSprings& springs, Number& push) {
        const Number none = hn::Zero(narrow);
        Twists first_moved = first_;
        Twists second_moved = second_;
        if constexpr (pass == LanePass::relax) {
            first_moved = gather(words_ + moved_word, first_index_);
            second_moved = gather(words_ + moved_word, second_index_);
        }
        const Number parted = rounded(wide_dot(normal, difference(first_moved.linear, second_moved.linear)));
        Number given = none;
        for (LanePoint& point : std::span(batch_.points).first(batch_.point_count)) {
            const Levers levers{load(point.row.levers[0]), load(point.row.levers[1])};
            const Number old = load(point.row.impulse);
            Number change = old;
            if constexpr (pass != LanePass::warm) {
                Number target = load(point.target);
                if constexpr (pass == LanePass::relax) {
                    target =
                        targets_for(load(point.gap) + parted + turning(levers, first_moved, second_moved), springs);
                    store(target, point.target);
                    target = hn::Min(target, none);
                }
                Number kept = old;
                if constexpr (pass == LanePass::push)
                    kept -= hn::IfThenZeroElse(target < none, hn::ShiftRight<leak_bits>(old));
                const Number lack = target - parting - given - turning(levers, first_, second_);
                const Number impulse = clamped(kept + product(lack, load(point.row.mass)), none, all(lane_limit));
                keep(impulse, point.row);
                push += impulse;
                change = impulse - old;
            }
            given += change;
            turn(levers, change);
        }
        return given;
    }

    /// Returns what the pass gave, and leaves the row's whole impulse in `impulse`.
    HWY_INLINE Number solve_friction(std::size_t index, Number sliding, Number most, Number& impulse) {
        LaneRow& row = batch_.friction_rows[index];
        const Levers levers{load(row.levers[0]), load(row.levers[1])};
        impulse = load(row.impulse);
        Number change = impulse;
        if constexpr (pass != LanePass::warm) {
            const Number old = impulse;
            const Number lack = hn::Neg(sliding + turning(levers, first_, second_));
            impulse = clamped(old + product(lack, load(row.mass)), hn::Neg(most), most);
            keep(impulse, row);
            change = impulse - old;
        }
        turn(levers, change);
        return change;
    }

    ContactBatch& batch_;
    std::size_t lane_;
    std::int64_t* words_;
    Wide first_index_;
    Wide second_index_;
    Twists first_;
    Twists second_;
    Number share_;
};

template <LanePass pass>
void pass_over_batches(const Springs& springs, std::span<ContactBatch> batches, std::span<LaneBody> bodies) {
    const WideSprings wide_springs{all(springs.substeps), all(springs.rate), all(springs.speed_max),
                                   all(springs.gap_max())};
    auto* words = reinterpret_cast<std::int64_t*>(bodies.data());
    for (ContactBatch& batch : batches) {
        for (std::size_t lane = 0; lane < lane_count; lane += width)
            VectorLanes<pass>(batch, lane, words).solve(wide_springs);
    }
}

void vector_pass(LanePass pass, const Springs& springs, std::span<ContactBatch> batches, std::span<LaneBody> bodies) {
    constexpr std::array passes{pass_over_batches<LanePass::warm>, pass_over_batches<LanePass::push>,
                                pass_over_batches<LanePass::relax>, pass_over_batches<LanePass::bounce>};
    passes[static_cast<std::size_t>(pass)](springs, batches, bodies);
}

#endif

}  // namespace
}  // namespace retick::bodies::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace retick::bodies {

HWY_EXPORT(vector_pass);

void pass_on_lanes(LanePass pass, const Springs& springs, std::span<ContactBatch> batches, std::span<LaneBody> bodies,
                   bool may_use_simd) {
    if (batches.empty()) return;
    (may_use_simd ? HWY_DYNAMIC_DISPATCH(vector_pass) : plain_pass)(pass, springs, batches, bodies);
}

}  // namespace retick::bodies
#endif
