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
/// Where `sign` is 0 the result may be 0 too, so it must not matter there.
HWY_INLINE Vector with_sign_of(Vector sign, Vector size) {
#if HWY_TARGET == HWY_AVX2
    return Vector{_mm256_sign_epi32(size.raw, sign.raw)};
#else
    const Vector mask = hn::BroadcastSignBit(sign);
    return (size ^ mask) - mask;
#endif
}
HWY_INLINE unsigned bits_of(hn::Mask<Tag> mask) {
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(tag, mask, bytes.data());
    return bytes[0] | unsigned{bytes[1]} << 8;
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

/// As `wanted_flux`, for the depth upstream and the part of that which is open.
HWY_INLINE Vector flux_of(const Pace& pace, Vector velocity, Vector depth, Vector open) {
    const Vector wanted =
        scaled<duration_bits, Round::up>(scaled<velocity_bits, Round::up>(hn::Abs(velocity), open), all(pace.duration));
    return with_sign_of(velocity, hn::IfThenZeroElse(depth < all(pace.film), hn::Min(wanted, open)));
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
            fastest = hn::Max(fastest, hn::Abs(velocity));
            store(flux_of(pace, velocity, depth, depth), arrays.flux + id);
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

/// A vector of faces in the planes. It reads their values in an array of faces, and those of the faces around them.
struct InPlanes {
    /// Which faces a pass is over.
    using Set = int;

    HWY_INLINE InPlanes(const Arrays& arrays, Set axis, int first)
        : column(first),
          id(axis * arrays.plane + first),
          other((1 - axis) * arrays.plane + first),
          step(arrays.step(axis)),
          side(arrays.step(1 - axis)) {}

    HWY_INLINE Vector own(const std::int32_t* of) const { return load(of + id); }
    HWY_INLINE Vector in_line(const std::int32_t* of, int end) const { return load(of + id + (2 * end - 1) * step); }
    HWY_INLINE Vector across(const std::int32_t* of, int high, int end) const {
        return load(of + other + (high - 1) * side + end * step);
    }
    /// Of the face that an inflow comes from.
    HWY_INLINE Vector upwind_in_line(const std::int32_t* of, Vector inflow) const {
        return hn::IfThenElse(inflow > all(0), in_line(of, 0), in_line(of, 1));
    }
    HWY_INLINE Vector upwind_beside(const std::int32_t* of, Vector inflow) const {
        return hn::IfThenElse(inflow > all(0), load(of + id - side), load(of + id + side));
    }
    HWY_INLINE Vector flux(const Arrays& arrays) const { return own(arrays.flux); }
    /// The fluxes that cross on one side, through both spans.
    HWY_INLINE Vector crossing(const Arrays& arrays, int high, Vector /*velocity*/) const {
        return across(arrays.flux, high, 0) + across(arrays.flux, high, 1);
    }
    HWY_INLINE static Vector mass(const Pace& pace, Vector depths) {
        return pace.stride > 1 ? scaled<share_bits, Round::down>(depths, all(pace.per_stride)) : depths;
    }
    HWY_INLINE Vector rise(const Arrays& arrays) const {
        return load(arrays.bottom + column) - load(arrays.bottom + column + step);
    }
    HWY_INLINE Vector push(const Arrays& arrays) const {
        return load(arrays.head + column) - load(arrays.head + column + step);
    }
    HWY_INLINE void set_next(const Arrays& arrays, const Pace&, Vector velocity) const {
        store(velocity, arrays.next_velocity + id);
    }

    int column;
    int id;
    int other;
    int step;
    int side;
};

HWY_INLINE Vector gather(const std::int32_t* from, Vector indices) {
    return hn::GatherIndex(tag, from, indices);
}

static_assert(FaceBlock::size % lanes == 0);
constexpr unsigned all_lanes = (1U << lanes) - 1;

/// The same for a vector of listed faces.
struct InBlock {
    using Set = const FaceBlock*;

    HWY_INLINE InBlock(const Arrays&, Set blocks, int first)
        : block(blocks + static_cast<unsigned>(first) / FaceBlock::size), lane(first & (FaceBlock::size - 1)) {}

    HWY_INLINE Vector at(const FaceBlock::Lanes& member) const { return load(member.data() + lane); }
    HWY_INLINE unsigned wet() const { return block->wet >> lane & all_lanes; }
    HWY_INLINE Depths depths(const Pace& pace) const {
        const Vector limit = all(pace.depth_limit);
        return {hn::Min(at(block->near_depth), limit), hn::Min(at(block->far_depth), limit)};
    }

    HWY_INLINE Vector own(const std::int32_t* of) const { return gather(of, at(block->id)); }
    HWY_INLINE Vector in_line(const std::int32_t* of, int end) const { return gather(of, at(block->in_line[end])); }
    HWY_INLINE Vector across(const std::int32_t* of, int high, int end) const {
        return gather(of, at(block->across[high][end]));
    }
    HWY_INLINE Vector upwind_in_line(const std::int32_t* of, Vector inflow) const {
        return gather(of, hn::IfThenElse(inflow > all(0), at(block->in_line[0]), at(block->in_line[1])));
    }
    HWY_INLINE Vector upwind_beside(const std::int32_t* of, Vector inflow) const {
        return gather(of, hn::IfThenElse(inflow > all(0), at(block->beside[0]), at(block->beside[1])));
    }
    HWY_INLINE Vector flux(const Arrays& arrays) const { return own(arrays.flux) + at(block->flown); }
    HWY_INLINE Vector crossing(const Arrays& arrays, int high, Vector velocity) const {
        return hn::AndNot(at(block->drowned[0]) & hn::BroadcastSignBit(velocity), across(arrays.flux, high, 0)) +
               hn::AndNot(at(block->drowned[1]) & hn::BroadcastSignBit(hn::Neg(velocity)),
                          across(arrays.flux, high, 1));
    }
    HWY_INLINE Vector mass(const Pace&, Vector depths) const {
        return hn::Min(depths, hn::ShiftLeft<1>(hn::Min(at(block->throat), all(face_depth_max))));
    }
    HWY_INLINE Vector rise(const Arrays&) const { return at(block->rise); }
    HWY_INLINE Vector push(const Arrays& arrays) const {
        const Vector brink = at(block->brink);
        return hn::IfThenElse(brink < all(0), at(block->sill), gather(arrays.head, at(block->near))) -
               hn::IfThenElse(brink > all(0), at(block->sill), gather(arrays.head, at(block->far)));
    }
    HWY_INLINE void set_next(const Arrays& arrays, const Pace& pace, Vector velocity) const {
        Lanes next;
        store(velocity, next);
        for_each_lane(wet(), [&](int each) { arrays.next_velocity[block->id[lane + each]] = next[each]; });
        // The few at the foot of a shaft need a division.
        for_each_lane(wet() & bits_of(at(block->inertia) > all(inertia_unit)), [&](int each) {
            arrays.next_velocity[block->id[lane + each]] = next_listed_velocity(arrays, pace, block->face(lane + each));
        });
    }

    const FaceBlock* block;
    int lane;
};

/// A vector of wet faces on its way through `next_velocity`. That is one long chain of results, each of which waits
/// for the last. So each stage is run on a batch of vectors, and the processor works on several at once.
struct alignas(sizeof(Vector)) WetFaces {
    /// As `Depths`.
    Lanes near;
    Lanes far;
    Lanes velocity;
    /// What flows in, along the axis and from aside, and what that is a share of.
    Lanes along;
    Lanes aside;
    Lanes whole;
    Lanes along_share;
    Lanes aside_share;
    Lanes carried;
    /// For the constructor of InPlanes or InBlock.
    int first;
};

constexpr std::size_t batch_vectors = 16;

template <class Place>
HWY_INLINE void find_inflows(const Arrays& arrays, const Pace& pace, const Place& place, Depths depths,
                             WetFaces& faces) {
    const std::int32_t* fluxes = arrays.flux;
    const auto inflow = [](Vector low, Vector high) HWY_ATTR { return hn::Max(low, all(0)) + hn::Min(high, all(0)); };
    const Vector own = place.flux(arrays);
    const Vector along = inflow(place.in_line(fluxes, 0) + own, place.in_line(fluxes, 1) + own);
    const Vector velocity = place.own(arrays.velocity);
    const Vector aside = inflow(place.crossing(arrays, 0, velocity), place.crossing(arrays, 1, velocity));
    const auto is_front = hn::And(velocity == all(0), hn::Min(depths.near, depths.far) < all(pace.film));
    const Vector mass = place.mass(pace, hn::IfThenZeroElse(is_front, depths.near + depths.far));
    store(depths.near, faces.near);
    store(depths.far, faces.far);
    store(velocity, faces.velocity);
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
template <class Place>
HWY_INLINE Vector carry(const Arrays& arrays, const Pace& pace, const Place& place, const WetFaces& faces) {
    const Vector velocity = load(faces.velocity);
    const Vector speed = hn::Abs(velocity);
    const Vector along = load(faces.along);
    const Vector aside = load(faces.aside);
    Vector from_along = place.upwind_in_line(arrays.velocity, along);
    Vector from_aside = place.upwind_beside(arrays.velocity, aside);
    if (!hn::AllFalse(tag, hn::Or(hn::AndNot(along == all(0), from_along == all(0)),
                                  hn::AndNot(aside == all(0), from_aside == all(0))))) {
        const Vector low_near = place.across(arrays.velocity, 0, 0);
        const Vector low_far = place.across(arrays.velocity, 0, 1);
        const Vector high_near = hn::Neg(place.across(arrays.velocity, 1, 0));
        const Vector high_far = hn::Neg(place.across(arrays.velocity, 1, 1));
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
template <class Place>
HWY_INLINE Vector held_by_steps(const Arrays& arrays, const Pace& pace, const Place& place, const WetFaces& faces,
                                Vector velocity) {
    const Vector speed = hn::Abs(velocity);
    if (hn::AllFalse(tag, speed > all(pace.sheet_speed))) return velocity;
    const Vector step = with_sign_of(velocity, place.rise(arrays));
    const Vector depth =
        hn::Min(hn::IfThenElse(velocity > all(0), load(faces.near), load(faces.far)), all(sheet_depth_max));
    const Vector limit = all(pace.sheet_speed) + scaled<sheet_depth_bits, Round::down>(depth, all(pace.sheet_speed));
    const auto is_step = hn::And(step > all(voxel_units - 1), step < all(step_max + 1));
    return hn::IfThenElse(is_step, with_sign_of(velocity, hn::Min(speed, limit)), velocity);
}

template <class Place>
HWY_INLINE Vector pushed_velocity(const Arrays& arrays, const Pace& pace, const Place& place, const WetFaces& faces) {
    const Vector push = clamped(place.push(arrays), -pace.push_limit, pace.push_limit);
    const auto pushed = [&](std::int32_t friction) HWY_ATTR {
        return load(faces.carried) + signed_scaled<gravity_bits, Round::up>(push + all(friction), all(pace.gravity));
    };
    const Vector film = all(pace.film);
    // At most one of the two is not zero.
    const Vector velocity =
        hn::IfThenZeroElse(load(faces.near) < film, clamped(pushed(-friction_head), 0, pace.speed_limit)) +
        hn::IfThenZeroElse(load(faces.far) < film, clamped(pushed(friction_head), -pace.speed_limit, 0));
    return held_by_steps(arrays, pace, place, faces, velocity);
}

template <class Place>
HWY_FLATTEN HWY_NOINLINE void accelerate_batch(const Arrays& shared_arrays, const Pace& shared_pace,
                                               typename Place::Set set, std::span<WetFaces> batch) {
    const Arrays arrays = shared_arrays;
    const Pace pace = shared_pace;
    for (WetFaces& faces : batch) find_shares(faces);
    for (WetFaces& faces : batch) store(carry(arrays, pace, Place(arrays, set, faces.first), faces), faces.carried);
    for (const WetFaces& faces : batch) {
        const Place place(arrays, set, faces.first);
        place.set_next(arrays, shared_pace, pushed_velocity(arrays, pace, place, faces));
    }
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
            faces.first = column;
            find_inflows(arrays, pace, InPlanes(arrays, axis, column), depths, faces);
            if (count < batch.size()) return;
            accelerate_batch<InPlanes>(shared_arrays, shared_pace, axis, batch);
            count = 0;
        });
        accelerate_batch<InPlanes>(shared_arrays, shared_pace, axis, {batch.data(), count});
    }
}

HWY_FLATTEN void sound_faces(const Arrays& shared_arrays, std::int32_t film, std::span<FaceBlock> blocks) {
    const Arrays arrays = shared_arrays;
    for (FaceBlock& block : blocks) {
        const ReadAhead ahead(blocks, block);
        ahead.members(&FaceBlock::near, &FaceBlock::far, &FaceBlock::sill, &FaceBlock::lintel, &FaceBlock::near_depth,
                      &FaceBlock::far_depth, &FaceBlock::rise, &FaceBlock::brink, &FaceBlock::drowned);
        ahead.values(arrays.bottom, &FaceBlock::near);
        ahead.values(arrays.bottom, &FaceBlock::far);
        ahead.values(arrays.held, &FaceBlock::near);
        ahead.values(arrays.held, &FaceBlock::far);
        unsigned wet = 0;
        for (int lane = 0; lane < FaceBlock::size; lane += lanes) {
            const InBlock place(arrays, &block, lane);
            const Vector sill = place.at(block.sill);
            const Vector lintel = place.at(block.lintel);
            const Vector near_bottom = gather(arrays.bottom, place.at(block.near));
            const Vector far_bottom = gather(arrays.bottom, place.at(block.far));
            // Returns the level above the sill.
            const auto sound = [&](const FaceBlock::Lanes& spans, Vector bottom, FaceBlock::Lanes& depths) HWY_ATTR {
                const Vector held = gather(arrays.held, place.at(spans));
                store(hn::Max(hn::Min(hn::Min(bottom + held, lintel) - sill, held), all(0)), depths.data() + lane);
                return bottom + held - sill;
            };
            const Vector near = sound(block.near, near_bottom, block.near_depth);
            const Vector far = sound(block.far, far_bottom, block.far_depth);
            const Vector opening = lintel - sill + all(voxel_units);
            store(hn::VecFromMask(tag, near > opening), block.drowned[0].data() + lane);
            store(hn::VecFromMask(tag, far > opening), block.drowned[1].data() + lane);
            store(hn::IfThenElseZero(lintel == all(wall), near_bottom - far_bottom), block.rise.data() + lane);
            store(hn::BroadcastSignBit(near + all(step_max)) - hn::BroadcastSignBit(far + all(step_max)),
                  block.brink.data() + lane);
            wet |= bits_of(hn::Max(near, far) > all(film - 1)) << lane;
        }
        block.wet = wet;
    }
}

HWY_FLATTEN void find_listed_fluxes(const Arrays& shared_arrays, const Pace& shared_pace, std::span<FaceBlock> blocks) {
    const Arrays arrays = shared_arrays;
    const Pace pace = shared_pace;
    for (FaceBlock& block : blocks) {
        const ReadAhead ahead(blocks, block);
        ahead.members(&FaceBlock::id, &FaceBlock::throat, &FaceBlock::near_depth, &FaceBlock::far_depth,
                      &FaceBlock::moved);
        ahead.values(arrays.velocity, &FaceBlock::id);
        unsigned moving = 0;
        for (int lane = 0; block.wet != 0 && lane < FaceBlock::size; lane += lanes) {
            const InBlock place(arrays, &block, lane);
            const Vector velocity = place.own(arrays.velocity);
            const Depths depths = place.depths(pace);
            const Vector depth = hn::IfThenElse(velocity > all(0), depths.near, depths.far);
            const Vector flux = flux_of(pace, velocity, depth, hn::Min(depth, place.at(block.throat)));
            store(flux, block.moved.data() + lane);
            moving |= bits_of(hn::Abs(flux) > all(0)) << lane;
        }
        block.moving = moving & block.wet;
    }
}

HWY_FLATTEN void accelerate_listed(const Arrays& shared_arrays, const Pace& shared_pace,
                                   std::span<const FaceBlock> blocks) {
    const Arrays arrays = shared_arrays;
    const Pace pace = shared_pace;
    std::array<WetFaces, batch_vectors> batch;
    std::size_t count = 0;
    for (int first = 0; first < std::ssize(blocks) * FaceBlock::size; first += lanes) {
        const InBlock place(arrays, blocks.data(), first);
        if (place.lane == 0) {
            const ReadAhead ahead(blocks, *place.block);
            ahead.members(&FaceBlock::id, &FaceBlock::near, &FaceBlock::far, &FaceBlock::sill, &FaceBlock::throat,
                          &FaceBlock::inertia, &FaceBlock::flown, &FaceBlock::in_line, &FaceBlock::beside,
                          &FaceBlock::across, &FaceBlock::near_depth, &FaceBlock::far_depth, &FaceBlock::brink,
                          &FaceBlock::drowned);
            ahead.values(arrays.velocity, &FaceBlock::id);
            ahead.values(arrays.flux, &FaceBlock::id);
            ahead.values(arrays.next_velocity, &FaceBlock::id);
            ahead.values(arrays.head, &FaceBlock::near);
        }
        if (place.wet() == 0) continue;
        WetFaces& faces = batch[count++];
        faces.first = first;
        find_inflows(arrays, pace, place, place.depths(pace), faces);
        if (count < batch.size()) continue;
        accelerate_batch<InBlock>(shared_arrays, shared_pace, blocks.data(), batch);
        count = 0;
    }
    accelerate_batch<InBlock>(shared_arrays, shared_pace, blocks.data(), {batch.data(), count});
}

}  // namespace

Kernel best_kernel() {
    return {find_deepest, find_speeds, find_fluxes,        find_shortfalls,  move_water,
            accelerate,   sound_faces, find_listed_fluxes, accelerate_listed};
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
