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

#include "sim/water/window.hpp"

HWY_BEFORE_NAMESPACE();
namespace retick::water::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using namespace window;

using Tag = hn::CappedTag<std::int32_t, lanes_max>;
using Vector = hn::Vec<Tag>;
inline constexpr Tag tag;
inline constexpr int lanes = static_cast<int>(hn::MaxLanes(tag));

template <class Cell>
const Cell* cells_of(const Field& field, ChunkId chunk) {
    return reinterpret_cast<const Cell*>(field.data(chunk));
}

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
/// Rounding sizes and then restoring the sign keeps a mirrored world mirrored.
HWY_INLINE Vector with_sign_of(Vector sign, Vector size) {
    const Vector negative = hn::BroadcastSignBit(sign);
    return (size ^ negative) - negative;
}
/// (size * share + bias) >> Bits, taking the size in two parts so that no product passes 32 bits.
template <int Bits>
HWY_INLINE Vector share_of(Vector size, Vector share, std::int32_t bias) {
    return hn::ShiftRight<Bits>(size) * share + hn::ShiftRight<Bits>((size & all((1 << Bits) - 1)) * share + all(bias));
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
    layer.any_full = false;
    for (int cell = all_cells.first; cell < all_cells.end; cell += lanes) {
        const Vector bottom = load_height(floors, cell);
        const Vector top = load_height(ceilings, cell);
        const Vector held = load(layer.volume, cell);
        const Vector level = hn::Min(bottom + held, top);
        Vector change = load(layer.head, cell);
        Vector head = level;
        wet = wet | held;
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
}

HWY_INLINE Vector load_if_full(const Layer& layer, const Plane& plane, int cell, std::int32_t otherwise) {
    return layer.any_full ? load(plane, cell) : all(otherwise);
}

/// Finds the flows that the heads ask for, and returns whether there are any.
template <bool AnyFull>
bool push(const Rules& rules, const Layer& near, const Layer& far, const Plane& before, Faces& faces) {
    const int step = axis_steps[faces.axis];
    const Vector too_thin = all(rules.film - 1);
    const Vector depth_max = all(rules.weighted_depth_max);
    const Vector weight_per_voxel = all(rules.weight_per_voxel);
    const Vector friction = all(rules.friction);
    Vector flowing = all(0);
    for (int cell = all_faces.first; cell < all_faces.end; cell += lanes) {
        const int next = cell + step;
        const Vector sill = hn::Max(load(near.bottom, cell), load(far.bottom, next));
        const Vector lintel = hn::Min(load(near.top, cell), load(far.top, next));
        const Vector depth = hn::Min(hn::Max(load(near.level, cell), load(far.level, next)), lintel) - sill;
        const auto open = depth > too_thin;
        if (hn::AllFalse(tag, open)) {
            store(all(0), faces.flow, cell);
            continue;
        }
        Vector weight = hn::ShiftRight<voxel_bits>(hn::Min(depth, depth_max) * weight_per_voxel);
        Vector flow = load(before, cell);
        auto pressed = hn::FirstN(tag, 0);
        if constexpr (AnyFull) {
            const Vector grip =
                hn::Min(load_if_full(near, near.grip, cell, no_grip), load_if_full(far, far.grip, next, no_grip));
            const Vector filled = load_if_full(near, near.filled, cell, 0) | load_if_full(far, far.filled, next, 0);
            const Vector allowed = grip * hn::ShiftRight<voxel_bits>(lintel - sill);
            pressed = grip < all(no_grip);
            weight = hn::IfThenElse(pressed, hn::Min(hn::ShiftLeft<pressure_bits>(weight), allowed), weight);
            flow =
                hn::IfThenElse(filled == all(0), flow, with_sign_of(flow, hn::ShiftRight<filling_bits>(hn::Abs(flow))));
        }
        const Vector drop = load(near.head, cell) - load(far.head, next);
        Vector gain = share_of<weight_bits>(hn::Abs(drop), weight, 1 << (weight_bits - 1));
        if constexpr (AnyFull) {
            gain = hn::IfThenElse(pressed, hn::ShiftRight<pressure_bits>(gain + all(1 << (pressure_bits - 1))), gain);
        }
        flow = flow + with_sign_of(drop, gain);
        const Vector size = hn::Min(hn::Abs(flow), all(flow_max));
        const Vector loss = share_of<weight_bits>(size, friction, (1 << weight_bits) - 1);
        flow = hn::IfThenElseZero(open, with_sign_of(flow, size - loss));
        flowing = flowing | flow;
        store(flow, faces.flow, cell);
    }
    return any(flowing);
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

/// Sets a layer's `give` and `take`, and returns whether any is less than one.
template <class List>
bool find_factors(const List leaving, const List arriving, Layer& layer) {
    bool limited = false;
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
        limited = true;
    }
    return limited;
}

/// Scales each flow by the lesser of its source's and its destination's factor.
inline void scale(const Layer& near, const Layer& far, Faces& faces) {
    const int step = axis_steps[faces.axis];
    for (int cell = tile_faces.first; cell < tile_faces.end; cell += lanes) {
        const Vector flow = load(faces.flow, cell);
        const Vector forwards = hn::Min(load(near.give, cell), load(far.take, cell + step));
        const Vector backwards = hn::Min(load(near.take, cell), load(far.give, cell + step));
        const Vector factor = hn::IfThenElse(flow < all(0), backwards, forwards);
        store(with_sign_of(flow, share_of<factor_bits>(hn::Abs(flow), factor, 0)), faces.flow, cell);
    }
}

}  // namespace retick::water::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
