// The arithmetic of the rule, as passes over a window. Highway compiles this once for each target, so in place of
// `#pragma once` it has a guard that opens again for the next.
#if defined(RETICK_WATER_PASSES) == defined(HWY_TARGET_TOGGLE)
#ifdef RETICK_WATER_PASSES
#undef RETICK_WATER_PASSES
#else
#define RETICK_WATER_PASSES
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstring>

#include "sim/systems/water/window.hpp"

HWY_BEFORE_NAMESPACE();
namespace retick::water::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using namespace window;

using Tag = hn::CappedTag<std::int32_t, lanes_max>;
using Vector = hn::Vec<Tag>;
inline constexpr Tag tag;
inline constexpr int lanes = static_cast<int>(hn::MaxLanes(tag));

HWY_INLINE Vector all(std::int32_t value) {
    return hn::Set(tag, value);
}
HWY_INLINE bool any(Vector bits) {
    return !hn::AllTrue(tag, bits == all(0));
}
HWY_INLINE Vector load(const Plane& plane, int cell) {
    return hn::LoadU(tag, &plane[cell]);
}
HWY_INLINE void store(Vector value, Plane& plane, int cell) {
    hn::Store(value, tag, &plane[cell]);
}
HWY_INLINE Vector load_height(const PlaneOf<std::int16_t>& plane, int cell) {
    return hn::ShiftLeft<voxel_bits>(hn::PromoteTo(tag, hn::LoadU(hn::Rebind<std::int16_t, Tag>(), &plane[cell])));
}
HWY_INLINE Vector within(Vector value, std::int32_t limit) {
    return hn::Min(hn::Max(value, all(-limit)), all(limit));
}
/// `size` with the sign of `sign`, and 0 where that is 0. Rounding sizes and then restoring the sign keeps a mirrored
/// world mirrored.
HWY_INLINE Vector with_sign_of(Vector sign, Vector size) {
#if HWY_TARGET == HWY_AVX2
    return {_mm256_sign_epi32(size.raw, sign.raw)};
#else
    const Vector negative = hn::BroadcastSignBit(sign);
    return hn::IfThenZeroElse(sign == all(0), (size ^ negative) - negative);
#endif
}
/// (value * share + bias) >> Bits, taking the value in two parts so that no product passes 32 bits.
template <int Bits>
HWY_INLINE Vector share_of(Vector value, Vector share, Vector bias) {
    return hn::ShiftRight<Bits>(value) * share + hn::ShiftRight<Bits>((value & all((1 << Bits) - 1)) * share + bias);
}
/// `share_of<weight_bits>`, for a weight that is less than `half` of a whole one.
HWY_INLINE Vector weighted(Vector value, Vector weight, Vector bias,
                           [[maybe_unused]] Vector half = all(1 << (weight_bits - 1))) {
#if HWY_TARGET == HWY_AVX2
    // Multiplying the value's signed halves takes half the time of multiplying whole lanes.
    const Vector low{_mm256_madd_epi16(value.raw, weight.raw)};
    const Vector high{_mm256_madd_epi16((value + half).raw, hn::ShiftLeft<weight_bits>(weight).raw)};
    return high + hn::ShiftRight<weight_bits>(low + bias);
#else
    return share_of<weight_bits>(value, weight, bias);
#endif
}
/// The bias with which a shift rounds as `shift_rounded` does.
template <int Bits>
HWY_INLINE Vector half_away_from_zero(Vector value) {
    return hn::BroadcastSignBit(value) + all(1 << (Bits - 1));
}
HWY_INLINE Vector rounded_share_of(Vector value, Vector weight) {
    return weighted(value, weight, half_away_from_zero<weight_bits>(value));
}

/// Adds the pressure in full spans to the heads of one vector, and returns their change since the last tick.
HWY_INLINE Vector press(const Rules& rules, Layer& layer, int cell, hn::Mask<Tag> full, Vector change) {
    if (!std::exchange(layer.any_full, true)) {
        layer.grip.fill(no_grip);
        layer.filled.fill(0);
    }
    for (int at = cell; at < cell + lanes; ++at) {
        const std::int32_t capacity = layer.top[at] - layer.bottom[at];
        if (capacity > 0 && layer.volume[at] >= capacity) layer.grip[at] = rules.weight_max / (capacity >> voxel_bits);
    }
    const Vector excess = load(layer.volume, cell) - (load(layer.top, cell) - load(layer.bottom, cell));
    const Vector overfill = hn::IfThenElseZero(full, hn::Min(excess, all(rules.overfill_max)));
    store(hn::VecFromMask(tag, hn::And(full, change > excess)), layer.filled, cell);
    store(hn::IfThenElse(full, all(rules.overfill_max) - overfill, load(layer.room, cell)), layer.room, cell);
    store(load(layer.level, cell) + hn::ShiftLeft<pressure_bits>(overfill), layer.head, cell);
    const Vector pressing = within(hn::Min(change, overfill), surge_max >> pressure_bits);
    return hn::IfThenElse(full, hn::ShiftLeft<pressure_bits>(pressing), change);
}

/// Fills in a layer from its volumes, and from last tick's rise, which comes in `head`.
inline void find_heads(const Rules& rules, const PlaneOf<std::int16_t>& floors, const PlaneOf<std::int16_t>& ceilings,
                       Layer& layer) {
    const Vector smoothing = all(rules.smoothing);
    Vector wet = all(0);
    Vector highest = all(0);
    layer.any_full = false;
    for (int cell = all_cells.first; cell < all_cells.end; cell += lanes) {
        const Vector bottom = load_height(floors, cell);
        const Vector top = load_height(ceilings, cell);
        const Vector held = load(layer.volume, cell);
        const Vector level = hn::Min(bottom + held, top);
        Vector change = load(layer.head, cell);
        Vector head = level;
        wet = wet | held;
        highest = hn::Max(highest, hn::IfThenElseZero(held > all(0), level));
        store(bottom, layer.bottom, cell);
        store(top, layer.top, cell);
        store(level, layer.level, cell);
        store(top - level + all(filling_slack), layer.room, cell);
        const auto full = hn::And(level == top, top > bottom);
        if (HWY_UNLIKELY(!hn::AllFalse(tag, full))) {
            change = press(rules, layer, cell, full, change);
            head = load(layer.head, cell);
        }
        store(head + hn::ShiftRight<smoothing_bits>(within(change, surge_max) * smoothing), layer.head, cell);
    }
    layer.any_wet = any(wet);
    layer.highest = hn::GetLane(hn::MaxOfLanes(tag, highest));
}

HWY_INLINE Vector load_if_full(const Layer& layer, const Plane& plane, int cell, std::int32_t otherwise) {
    return layer.any_full ? load(plane, cell) : all(otherwise);
}

// A face's flow takes two passes, because a processor overlaps the turns of one long pass far less well.

/// The weight of a face that is too shallow to flow, or is no face at all.
inline constexpr std::int32_t closed = -1;

/// Weighs each face by its depth, and returns whether any is open.
HWY_NOINLINE inline bool weigh(const Rules& rules, const Layer& near, const Layer& far, int step, Plane& weights) {
    const Vector film = all(rules.film);
    const Vector depth_max = all(rules.weighted_depth_max);
    const Vector weight_per_voxel = all(rules.weight_per_voxel);
    Vector deepest = all(0);
    for (int cell = all_faces.first; cell < all_faces.end; cell += lanes) {
        const int next = cell + step;
        const Vector sill = hn::Max(load(near.bottom, cell), load(far.bottom, next));
        const Vector lintel = hn::Min(load(near.top, cell), load(far.top, next));
        const Vector depth = hn::Min(hn::Max(load(near.level, cell), load(far.level, next)), lintel) - sill;
        const Vector weight = hn::ShiftRight<voxel_bits>(hn::Min(depth, depth_max) * weight_per_voxel);
        deepest = hn::Max(deepest, depth);
        static_assert(closed == ~0);
        store(weight | hn::VecFromMask(tag, depth < film), weights, cell);
    }
    return !hn::AllTrue(tag, deepest < film);
}

/// A vector of flows after the push of the heads, where some are beside a full span.
HWY_INLINE Vector pressed_flow(const Layer& near, const Layer& far, int cell, int next, Vector grip, Vector weight,
                               Vector flow) {
    const Vector drop = load(near.head, cell) - load(far.head, next);
    const Vector opening =
        hn::Min(load(near.top, cell), load(far.top, next)) - hn::Max(load(near.bottom, cell), load(far.bottom, next));
    const Vector allowed = grip * hn::ShiftRight<voxel_bits>(opening);
    const Vector fine = rounded_share_of(drop, hn::Min(hn::ShiftLeft<pressure_bits>(weight), allowed));
    const Vector pressed = hn::ShiftRight<pressure_bits>(fine + half_away_from_zero<pressure_bits>(fine));
    const Vector filled = load_if_full(near, near.filled, cell, 0) | load_if_full(far, far.filled, next, 0);
    const Vector slowed = with_sign_of(flow, hn::ShiftRight<filling_bits>(hn::Abs(flow)));
    return hn::IfThenElse(filled == all(0), flow, slowed) +
           hn::IfThenElse(grip < all(no_grip), pressed, rounded_share_of(drop, weight));
}

/// Adds the push of the heads to last tick's flows, and takes friction off. `faces` comes with the weights, and leaves
/// with the flows.
template <bool AnyFull>
void push(const Rules& rules, const Layer& near, const Layer& far, int step, const Plane& before, Plane& faces) {
    const Vector friction = all(rules.friction);
    for (int cell = all_faces.first; cell < all_faces.end; cell += lanes) {
        const int next = cell + step;
        const Vector weight = load(faces, cell);
        // Most faces of the upper layers are closed, and most of the others are far from a full span.
        if (hn::AllTrue(tag, weight == all(closed))) {
            store(all(0), faces, cell);
            continue;
        }
        Vector grip = all(no_grip);
        if constexpr (AnyFull)
            grip = hn::Min(load_if_full(near, near.grip, cell, no_grip), load_if_full(far, far.grip, next, no_grip));
        Vector flow = load(before, cell);
        if (AnyFull && !hn::AllTrue(tag, grip == all(no_grip))) {
            flow = pressed_flow(near, far, cell, next, grip, weight, flow);
        } else {
            flow = flow + rounded_share_of(load(near.head, cell) - load(far.head, next), weight);
        }
        // Friction is rounded up, so that water comes to rest.
        const Vector size = hn::Min(hn::Abs(flow), all(flow_max));
        const Vector left = size - weighted(size, friction, all((1 << weight_bits) - 1));
        store(with_sign_of(hn::IfThenZeroElse(weight == all(closed), flow), left), faces, cell);
    }
}

/// A set of faces as the spans on one side see it: a span's face is `back` cells before it.
struct Flows {
    const std::int32_t* faces;
    int back;

    HWY_INLINE Vector at(int cell) const { return hn::LoadU(tag, faces + (cell - back)); }
};

template <class List>
HWY_INLINE Vector net_inflow(const List& leaving, const List& arriving, int cell) {
    Vector net = all(0);
    for (const Flows& flows : arriving) net = net + flows.at(cell);
    for (const Flows& flows : leaving) net = net - flows.at(cell);
    return net;
}

/// Lowers the factors of one vector to `limit / wanted` where that is less than one. Few lanes need it, and no
/// target has a vector division.
inline void divide(Vector limit, Vector wanted, Plane& factors, int cell) {
    alignas(lanes_max * sizeof(std::int32_t)) std::array<std::int32_t, lanes> limits;
    alignas(lanes_max * sizeof(std::int32_t)) std::array<std::int32_t, lanes> wants;
    hn::Store(limit, tag, limits.data());
    hn::Store(wanted, tag, wants.data());
    std::array<std::uint8_t, lanes_max> over{};
    hn::StoreMaskBits(tag, wanted > limit, over.data());
    for (unsigned bits = over[0]; bits != 0; bits &= bits - 1) {
        const int lane = std::countr_zero(bits);
        factors[cell + lane] = static_cast<std::int32_t>((std::int64_t{limits[lane]} << factor_bits) / wants[lane]);
    }
}

/// A flag for each vector of a plane.
using VectorFlags = std::array<bool, all_cells.end / lanes + 1>;

/// Sets a layer's `give` and `take`, and flags the vectors in which any is less than one.
template <class List>
bool find_factors(const List leaving, const List arriving, Layer& layer, VectorFlags& limited) {
    bool any_limited = false;
    for (int cell = limited_cells.first; cell < limited_cells.end; cell += lanes) {
        Vector out = all(0);
        for (const Flows& flows : leaving) out = out + hn::Max(flows.at(cell), all(0));
        for (const Flows& flows : arriving) out = out - hn::Min(flows.at(cell), all(0));
        const Vector in = out + net_inflow(leaving, arriving, cell);
        const Vector held = load(layer.volume, cell);
        const Vector room = load(layer.room, cell);
        store(all(1 << factor_bits), layer.give, cell);
        store(all(1 << factor_bits), layer.take, cell);
        if (HWY_LIKELY(hn::AllFalse(tag, hn::Or(out > held, in > room)))) continue;
        divide(hn::Max(held, all(0)), hn::Max(out, all(0)), layer.give, cell);
        divide(hn::Max(room, all(0)), hn::Max(in, all(0)), layer.take, cell);
        any_limited = limited[cell / lanes] = true;
    }
    return any_limited;
}

/// Scales each flow by the lesser of its source's and its destination's factor.
HWY_NOINLINE inline void scale(const Layer& near, const Layer& far, const VectorFlags& limited, Faces& faces) {
    const int step = axis_steps[faces.axis];
    for (int cell = tile_faces.first; cell < tile_faces.end; cell += lanes) {
        if (!limited[cell / lanes] && !limited[(cell + step + lanes - 1) / lanes]) continue;
        const Vector flow = load(faces.flow, cell);
        const Vector forwards = hn::Min(load(near.give, cell), load(far.take, cell + step));
        const Vector backwards = hn::Min(load(near.take, cell), load(far.give, cell + step));
        const Vector factor = hn::IfThenElse(flow < all(0), backwards, forwards);
        store(with_sign_of(flow, share_of<factor_bits>(hn::Abs(flow), factor, all(0))), faces.flow, cell);
    }
}

/// Moves the water of the tile's own spans, and leaves their rise in `head`.
template <class List>
void move_water(const List leaving, const List arriving, Layer& layer) {
    for (int y = 0; y < tile_side; ++y) {
        HWY_UNROLL(4)
        for (int x = 0; x < tile_side; x += lanes) {
            const int cell = index_of(x, y);
            const Vector gain = net_inflow(leaving, arriving, cell);
            store(gain, layer.head, cell);
            store(load(layer.volume, cell) + gain, layer.volume, cell);
        }
    }
}

}  // namespace retick::water::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
