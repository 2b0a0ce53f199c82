// The rule of plain.hpp on vectors of 32-bit lanes.

#include "sim/systems/water/kernel.hpp"

#include "sim/systems/water/plain.hpp"

// Each further target would cost build time and gain little.
#define HWY_DISABLED_TARGETS (~(HWY_SCALAR | HWY_AVX2 | HWY_AVX3 | HWY_NEON))
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_BROKEN_EMU128 1  // makes HWY_SCALAR the fallback under every compiler
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/systems/water/kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace retick::water::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

Kernel best_kernel() {
    return plain_kernel();
}

#else

namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<std::int32_t, Strip::lanes>;
using Vector = hn::Vec<Tag>;
constexpr Tag tag;
constexpr hn::RebindToUnsigned<Tag> unsigned_tag;
constexpr hn::Repartition<std::uint16_t, Tag> narrow_tag;
constexpr hn::Repartition<std::uint64_t, Tag> wide_tag;
constexpr int lanes = static_cast<int>(hn::MaxLanes(tag));

HWY_INLINE Vector load(const std::int32_t* from) {
    return hn::LoadU(tag, from);
}
HWY_INLINE void store(Vector value, std::int32_t* to) {
    hn::StoreU(value, tag, to);
}
HWY_INLINE Vector all(std::int32_t value) {
    return hn::Set(tag, value);
}
HWY_INLINE Vector clamped(Vector value, std::int32_t low, std::int32_t high) {
    return hn::Min(hn::Max(value, all(low)), all(high));
}
HWY_INLINE Vector with_sign_of(Vector sign, Vector size) {
    const Vector mask = hn::BroadcastSignBit(sign);
    return (size ^ mask) - mask;
}

enum class Round : std::uint8_t { down, up };

/// `a * b / 2^Bits` through 64 bits. Neither is negative.
template <int Bits, Round Way>
HWY_INLINE Vector scaled(Vector a, Vector b) {
    const auto odd_of = [](Vector value) HWY_ATTR {
        return hn::BitCast(unsigned_tag, hn::ShiftRight<32>(hn::BitCast(wide_tag, value)));
    };
    auto even = hn::MulEven(hn::BitCast(unsigned_tag, a), hn::BitCast(unsigned_tag, b));
    auto odd = hn::MulEven(odd_of(a), odd_of(b));
    if constexpr (Way == Round::up) {
        const auto rest = hn::Set(wide_tag, (std::uint64_t{1} << Bits) - 1);
        even = even + rest;
        odd = odd + rest;
    }
    return hn::OddEven(hn::BitCast(tag, hn::ShiftLeft<32 - Bits>(odd)), hn::BitCast(tag, hn::ShiftRight<Bits>(even)));
}

/// The same for an `a` of either sign, which is rounded by its size.
template <int Bits, Round Way>
HWY_INLINE Vector signed_scaled(Vector a, Vector b) {
    return with_sign_of(a, scaled<Bits, Way>(hn::Abs(a), b));
}

/// `a * b / 2^16`, for both from 0 to 65,535. It is much quicker than a product of whole lanes.
HWY_INLINE Vector high_half(Vector a, Vector b) {
    return hn::BitCast(tag, hn::MulHigh(hn::BitCast(narrow_tag, a), hn::BitCast(narrow_tag, b)));
}

/// As `Shares`, whose reciprocal is under 2^15 at every step.
struct VectorShares {
    Vector shift;
    Vector twice_reciprocal;

    HWY_INLINE Vector of(Vector part) const { return high_half(hn::ShiftRight<15>(part << shift), twice_reciprocal); }
};

template <int Bits>
HWY_INLINE void normalise(Vector& whole, Vector& shift) {
    const Vector more = hn::IfThenZeroElse(whole > all((1 << (31 - Bits)) - 1), all(Bits));
    whole = whole << more;
    shift = shift + more;
    if constexpr (Bits > 1) normalise<Bits / 2>(whole, shift);
}

HWY_INLINE VectorShares shares_of(Vector whole) {
    Vector shift = all(0);
    normalise<16>(whole, shift);
    const Vector leading = hn::ShiftRight<15>(whole);
    const auto improved = [&](Vector guess) HWY_ATTR {
        const Vector factor = all(1 << 15) - high_half(leading, guess);
        return high_half(guess + guess, factor + factor);
    };
    const Vector reciprocal = improved(improved(all(reciprocal_guess) - hn::ShiftRight<1>(leading)));
    return {shift, reciprocal + reciprocal};
}

/// How deep the water stands on each side of some faces.
struct Depths {
    Vector near;
    Vector far;
};

HWY_INLINE Depths depths_at(const Arrays& arrays, const Pace& pace, int column, int along) {
    const Vector near = load(arrays.bottom + column);
    const Vector far = load(arrays.bottom + column + along);
    const Vector sill = hn::Max(near, far);
    return {clamped(near - sill + load(arrays.held + column), 0, pace.depth_limit),
            clamped(far - sill + load(arrays.held + column + along), 0, pace.depth_limit)};
}

template <class Visit>
HWY_INLINE void for_each_vector(const Arrays& arrays, const Strip& strip, const Visit& visit) {
    for (int row = 0; row < strip.rows; ++row) {
        const int first = strip.first + row * arrays.stride;
        for (int column = first, end = first + strip.width; column < end; column += lanes) visit(column);
    }
}

// The passes copy their arguments, which the compiler would otherwise read again after every store.

HWY_FLATTEN std::int32_t find_deepest(const Arrays& arrays, const Strip& strip) {
    Vector deepest = all(0);
    for_each_vector(arrays, strip,
                    [&](int column) HWY_ATTR { deepest = hn::Max(deepest, load(arrays.held + column)); });
    return hn::GetLane(hn::MaxOfLanes(tag, deepest));
}

HWY_FLATTEN Speeds find_speeds(const Arrays& arrays, const Strip& strip, std::int32_t deep) {
    Vector in_deep = all(0);
    Vector anywhere = all(0);
    for_each_vector(arrays, strip, [&](int column) HWY_ATTR {
        for (const int axis : {0, 1}) {
            const Vector speed = hn::Abs(load(arrays.velocity + axis * arrays.plane + column));
            const Vector least = hn::Min(load(arrays.held + column), load(arrays.held + column + arrays.step(axis)));
            in_deep = hn::Max(in_deep, hn::IfThenElseZero(least > all(deep), speed));
            anywhere = hn::Max(anywhere, speed);
        }
    });
    return {hn::GetLane(hn::MaxOfLanes(tag, in_deep)), hn::GetLane(hn::MaxOfLanes(tag, anywhere))};
}

HWY_FLATTEN bool find_fluxes(const Arrays& shared_arrays, const Pace& shared_pace, const Strip& strip) {
    const Arrays arrays = shared_arrays;
    const Pace pace = shared_pace;
    Vector fastest = all(0);
    for (const int axis : {0, 1}) {
        for_each_vector(arrays, strip, [&](int column) HWY_ATTR {
            const int id = axis * arrays.plane + column;
            const Vector velocity = load(arrays.velocity + id);
            if (hn::AllTrue(tag, velocity == all(0))) return store(velocity, arrays.flux + id);
            const Depths depths = depths_at(arrays, pace, column, arrays.step(axis));
            const Vector depth = hn::IfThenElse(velocity > all(0), depths.near, depths.far);
            const Vector speed = hn::Abs(velocity);
            fastest = hn::Max(fastest, speed);
            const Vector wanted =
                scaled<duration_bits, Round::up>(scaled<velocity_bits, Round::up>(speed, depth), all(pace.duration));
            const Vector flux = hn::IfThenZeroElse(depth < all(pace.film), hn::Min(wanted, depth));
            store(with_sign_of(velocity, flux), arrays.flux + id);
        });
    }
    return !hn::AllFalse(tag, fastest > all(slow_travel * pace.substeps));
}

HWY_FLATTEN void find_shortfalls(const Arrays& shared_arrays, const Strip& strip, std::vector<Shortfall>& found) {
    const Arrays arrays = shared_arrays;
    for_each_vector(arrays, strip, [&](int column) HWY_ATTR {
        const std::int32_t* east = arrays.flux + column;
        const std::int32_t* north = east + arrays.plane;
        const Vector wanted = load(arrays.extra + column) + hn::Max(load(east), all(0)) + hn::Max(load(north), all(0)) -
                              hn::Min(load(east - 1), all(0)) - hn::Min(load(north - arrays.stride), all(0));
        if (hn::AllFalse(tag, wanted > load(arrays.held + column))) return;
        for (int each = column; each < column + lanes; ++each) {
            if (const std::int32_t own = outflow_of(arrays, each); own > arrays.held[each])
                found.push_back({each, own});
        }
    });
}

HWY_FLATTEN void move_water(const Arrays& shared_arrays, const Pace& pace, const Strip& strip, bool is_first) {
    const Arrays arrays = shared_arrays;
    const Vector smoothing = all(pace.smoothing);
    for_each_vector(arrays, strip, [&](int column) HWY_ATTR {
        Vector gain = load(arrays.extra + column);
        const auto cross = [&](int id, int along) HWY_ATTR {
            const Vector flux = load(arrays.flux + id);
            gain = gain + load(arrays.flux + id - along) - flux;
            if (!is_first) store(flux + load(arrays.total + id), arrays.total + id);
        };
        cross(column, 1);
        cross(arrays.plane + column, arrays.stride);
        const Vector held = load(arrays.held + column) + gain;
        const Vector surge = hn::ShiftRight<smoothing_bits>(hn::Min(hn::Abs(gain), all(surge_max)) * smoothing);
        store(held, arrays.held + column);
        store(load(arrays.bottom + column) + held + with_sign_of(gain, surge), arrays.head + column);
    });
}

/// A vector in memory. On NEON, GCC cannot make the default constructor of a struct that holds a `Vector`.
using Lanes = std::int32_t[lanes];

/// A vector of wet faces on its way through `next_velocity`. That is one long chain of results, each of which waits
/// for the last. So each stage is run on a batch of vectors, and the processor works on several at once.
struct alignas(sizeof(Vector)) WetFaces {
    /// As `Depths`.
    Lanes near;
    Lanes far;
    /// What flows in, along the axis and from aside, and what that is a share of.
    Lanes along;
    Lanes aside;
    Lanes whole;
    Lanes along_share;
    Lanes aside_share;
    Lanes carried;
    int column;
};

constexpr std::size_t batch_vectors = 16;

HWY_INLINE void find_inflows(const Arrays& arrays, const Pace& pace, int axis, WetFaces& faces) {
    const int step = arrays.step(axis);
    const int side = arrays.step(1 - axis);
    const int id = axis * arrays.plane + faces.column;
    const std::int32_t* fluxes = arrays.flux + id;
    const std::int32_t* others = arrays.flux + (1 - axis) * arrays.plane + faces.column;
    const auto inflow = [](Vector low, Vector high) HWY_ATTR { return hn::Max(low, all(0)) + hn::Min(high, all(0)); };
    const Vector along = inflow(load(fluxes - step) + load(fluxes), load(fluxes + step) + load(fluxes));
    const Vector aside = inflow(load(others - side) + load(others - side + step), load(others) + load(others + step));
    const Vector near = load(faces.near);
    const Vector far = load(faces.far);
    const auto is_front = hn::And(load(arrays.velocity + id) == all(0), hn::Min(near, far) < all(pace.film));
    Vector mass = hn::IfThenZeroElse(is_front, near + far);
    if (pace.stride > 1) mass = scaled<share_bits, Round::down>(mass, all(pace.per_stride));
    store(along, faces.along);
    store(aside, faces.aside);
    store(hn::Max(hn::Max(mass, all(1)), hn::Abs(along) + hn::Abs(aside)), faces.whole);
}

HWY_INLINE void find_shares(WetFaces& faces) {
    const VectorShares shares = shares_of(load(faces.whole));
    store(shares.of(hn::Abs(load(faces.along))), faces.along_share);
    store(shares.of(hn::Abs(load(faces.aside))), faces.aside_share);
}

/// As `carried_velocity`.
HWY_INLINE Vector carry(const Arrays& arrays, const Pace& pace, int axis, const WetFaces& faces) {
    const int step = arrays.step(axis);
    const int side = arrays.step(1 - axis);
    const std::int32_t* velocities = arrays.velocity + axis * arrays.plane + faces.column;
    const Vector velocity = load(velocities);
    const Vector speed = hn::Abs(velocity);
    const Vector along = load(faces.along);
    const Vector aside = load(faces.aside);
    Vector from_along = hn::IfThenElse(along > all(0), load(velocities - step), load(velocities + step));
    Vector from_aside = hn::IfThenElse(aside > all(0), load(velocities - side), load(velocities + side));
    if (!hn::AllFalse(tag, hn::Or(hn::AndNot(along == all(0), from_along == all(0)),
                                  hn::AndNot(aside == all(0), from_aside == all(0))))) {
        const std::int32_t* across = arrays.velocity + (1 - axis) * arrays.plane + faces.column;
        const Vector low_near = load(across - side);
        const Vector low_far = load(across - side + step);
        const Vector high_near = hn::Neg(load(across));
        const Vector high_far = hn::Neg(load(across + step));
        const auto turned = [&](Vector from, Vector amount, Vector if_low, Vector if_high) HWY_ATTR {
            const Vector turning = hn::Max(hn::IfThenElse(amount > all(0), if_low, if_high), all(0));
            return hn::IfThenElse(from == all(0), with_sign_of(velocity, hn::Min(speed, turning)), from);
        };
        from_along = turned(from_along, along, hn::Max(low_near, high_near), hn::Max(low_far, high_far));
        from_aside = turned(from_aside, aside, hn::Max(low_near, low_far), hn::Max(high_near, high_far));
    }
    const auto mixed = [&](Vector share, Vector from)
                           HWY_ATTR { return signed_scaled<share_bits, Round::down>(from - velocity, share); };
    return velocity + mixed(load(faces.along_share), from_along) + mixed(load(faces.aside_share), from_aside) -
           with_sign_of(velocity,
                        scaled<damping_bits, Round::up>(hn::Min(speed, all(pace.damped_speed)), all(pace.damping)));
}

/// As `speed_limit_of`.
HWY_INLINE Vector held_by_steps(const Arrays& arrays, const Pace& pace, int axis, const WetFaces& faces,
                                Vector velocity) {
    const Vector speed = hn::Abs(velocity);
    if (hn::AllFalse(tag, speed > all(pace.sheet_speed))) return velocity;
    const std::int32_t* bottoms = arrays.bottom + faces.column;
    const Vector step = with_sign_of(velocity, load(bottoms) - load(bottoms + arrays.step(axis)));
    const Vector depth =
        hn::Min(hn::IfThenElse(velocity > all(0), load(faces.near), load(faces.far)), all(sheet_depth_max));
    const Vector limit = all(pace.sheet_speed) + scaled<sheet_depth_bits, Round::down>(depth, all(pace.sheet_speed));
    const auto is_step = hn::And(step > all(voxel_units - 1), step < all(step_max + 1));
    return hn::IfThenElse(is_step, with_sign_of(velocity, hn::Min(speed, limit)), velocity);
}

HWY_INLINE Vector pushed_velocity(const Arrays& arrays, const Pace& pace, int axis, const WetFaces& faces) {
    const std::int32_t* heads = arrays.head + faces.column;
    const Vector push = clamped(load(heads) - load(heads + arrays.step(axis)), -pace.push_limit, pace.push_limit);
    const auto pushed = [&](std::int32_t friction) HWY_ATTR {
        return load(faces.carried) + signed_scaled<gravity_bits, Round::up>(push + all(friction), all(pace.gravity));
    };
    const Vector film = all(pace.film);
    // At most one of the two is not zero.
    const Vector velocity =
        hn::IfThenZeroElse(load(faces.near) < film, clamped(pushed(-friction_head), 0, pace.speed_limit)) +
        hn::IfThenZeroElse(load(faces.far) < film, clamped(pushed(friction_head), -pace.speed_limit, 0));
    return held_by_steps(arrays, pace, axis, faces, velocity);
}

HWY_FLATTEN HWY_NOINLINE void accelerate_batch(const Arrays& shared_arrays, const Pace& shared_pace, int axis,
                                               std::span<WetFaces> batch) {
    const Arrays arrays = shared_arrays;
    const Pace pace = shared_pace;
    for (WetFaces& faces : batch) find_shares(faces);
    for (WetFaces& faces : batch) store(carry(arrays, pace, axis, faces), faces.carried);
    for (const WetFaces& faces : batch)
        store(pushed_velocity(arrays, pace, axis, faces), arrays.next_velocity + axis * arrays.plane + faces.column);
}

HWY_FLATTEN void accelerate(const Arrays& shared_arrays, const Pace& shared_pace, const Strip& strip) {
    const Arrays arrays = shared_arrays;
    const Pace pace = shared_pace;
    std::array<WetFaces, batch_vectors> batch;
    for (const int axis : {0, 1}) {
        std::size_t count = 0;
        for_each_vector(arrays, strip, [&](int column) HWY_ATTR {
            const Depths depths = depths_at(arrays, pace, column, arrays.step(axis));
            if (hn::AllTrue(tag, hn::Max(depths.near, depths.far) < all(pace.film)))
                return store(all(0), arrays.next_velocity + axis * arrays.plane + column);
            WetFaces& faces = batch[count++];
            faces.column = column;
            store(depths.near, faces.near);
            store(depths.far, faces.far);
            find_inflows(arrays, pace, axis, faces);
            if (count < batch.size()) return;
            accelerate_batch(shared_arrays, shared_pace, axis, batch);
            count = 0;
        });
        accelerate_batch(shared_arrays, shared_pace, axis, {batch.data(), count});
    }
}

}  // namespace

Kernel best_kernel() {
    return {find_deepest, find_speeds, find_fluxes, find_shortfalls, move_water, accelerate};
}

#endif

}  // namespace retick::water::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace retick::water {

HWY_EXPORT(best_kernel);

Kernel tuned_kernel() {
    return HWY_DYNAMIC_DISPATCH(best_kernel)();
}

}  // namespace retick::water
#endif
