#pragma once

#include "sim/systems/bodies/stage.hpp"

namespace retick::bodies {

/// No impulse is larger, which bounds every sum in the solver.
inline constexpr Real impulse_limit = Real::whole(4096);
/// The same for friction, which may be several times the push.
inline constexpr Real friction_limit = impulse_limit * 2;

/// A product, rounded down, for `a` below 2^size_bits and `b` below 2^(30 - size_bits). With both shifted up beforehand
/// it is the high half of one multiplication, which takes a third of the instructions.
template <int size_bits>
[[gnu::always_inline]] constexpr Real small_product(Real a, Real b) {
    constexpr int shift = 31 - size_bits;
    return {static_cast<std::int64_t>(Int128{a.raw << shift} * (b.raw << (Real::fraction_bits - shift)) >> 64)};
}
template <int size_bits>
[[gnu::always_inline]] constexpr Vector small_scaled_down(const Vector& a, Real b) {
    return {small_product<size_bits>(a.x, b), small_product<size_bits>(a.y, b), small_product<size_bits>(a.z, b)};
}

/// One direction in which two bodies are kept from moving against each other.
struct Row {
    /// The relative speed is linear·(v₀ − v₁) + angular[0]·ω₀ − angular[1]·ω₁.
    Vector linear;
    std::array<Vector, 2> angular;
    /// The spin that each gains from an impulse of 1; the second loses it.
    std::array<Vector, 2> turns;
    /// The impulse that changes the relative speed by 1. It is 0 for a row that does nothing.
    Real mass;
    Real target;
    Real impulse;
};

/// Two bodies, and what each gains from an impulse between them.
struct Pair {
    Pair(const Mover& first, const Mover& second) : movers{&first, &second}, shares(impulse_shares(first, second)) {}
    Pair(const Mover& first, const Mover& second, Real share) : movers{&first, &second}, shares{share, one - share} {}

    /// How much an impulse of 1 along one row changes the speed along another.
    static Real coupling(const Row& a, const Row& b) {
        return Real::narrow(wide_dot(a.linear, b.linear) + wide_dot(a.angular[0], b.turns[0]) +
                            wide_dot(a.angular[1], b.turns[1]));
    }
    static Real mass_of(const Row& row) {
        constexpr Real coupling_least = one / (1 << 16);
        const Real own = coupling(row, row);
        return own < coupling_least ? zero : reciprocal_of(own);
    }

    /// It writes all of a row in its place, because copying one that was just written stalls the processor.
    void make(Row& row, const Vector& linear, const Vector& first_angular, const Vector& second_angular) const {
        row.linear = linear;
        row.angular[0] = first_angular;
        row.angular[1] = second_angular;
        row.turns[0] = turn_of(0, first_angular);
        row.turns[1] = turn_of(1, second_angular);
        row.mass = mass_of(row);
        row.target = row.impulse = zero;
    }
    /// For a push along a direction, at a point that is given from each centre of mass.
    void make_at(Row& row, const Vector& direction, const Vector& first_arm, const Vector& second_arm) const {
        make(row, direction, moment_of(first_arm, direction),
             shares[1] == zero ? Vector{} : moment_of(second_arm, direction));
    }

    /// The cross product with a unit vector.
    [[gnu::always_inline]] static Vector moment_of(const Vector& arm, const Vector& direction) {
        return {small_product<20>(arm.y, direction.z) - small_product<20>(arm.z, direction.y),
                small_product<20>(arm.z, direction.x) - small_product<20>(arm.x, direction.z),
                small_product<20>(arm.x, direction.y) - small_product<20>(arm.y, direction.x)};
    }
    /// No inverse inertia is above that of the smallest cell, which is 96.
    [[gnu::always_inline]] Vector turn_of(int end, const Vector& angular) const {
        if (shares[end] == zero) return {};
        const Matrix& inverse = movers[end]->inverse_inertia;
        const Vector turn = small_scaled_down<10>(inverse[0], angular.x) +
                            small_scaled_down<10>(inverse[1], angular.y) + small_scaled_down<10>(inverse[2], angular.z);
        return small_scaled_down<28>(turn, shares[end]);
    }

    /// Takes from a row its part along an earlier one, so that an impulse along either leaves the other's speed as it
    /// is. Returns how much of the earlier row it took. The row's mass is then out of date.
    static Real separate(Row& row, const Row& earlier) {
        const Real part = coupling(row, earlier) * earlier.mass;
        add_to(row, earlier, -part);
        return part;
    }
    template <class Factor>
    static void add_to(Row& row, const Row& other, Factor times) {
        row.linear += other.linear * times;
        row.target += other.target * times;
        for (int end = 0; end < 2; ++end) {
            row.angular[end] += other.angular[end] * times;
            row.turns[end] += other.turns[end] * times;
        }
    }

    std::array<const Mover*, 2> movers;
    std::array<Real, 2> shares;
};

/// The solver's passes round down, which is a tenth quicker than rounding to nearest. Each pass corrects what the last
/// one left, so the bias of 2^-33 does not add up.
[[gnu::always_inline]] constexpr Vector scaled_down(const Vector& a, Real b) {
    return {Real::narrow_down(wide_product(a.x, b)), Real::narrow_down(wide_product(a.y, b)),
            Real::narrow_down(wide_product(a.z, b))};
}

inline Real speed_along(const Row& row, const Motion& first, const Motion& second) {
    return Real::narrow_down(wide_dot(row.linear, first.velocity - second.velocity) +
                             wide_dot(row.angular[0], first.spin) - wide_dot(row.angular[1], second.spin));
}

/// The impulse that would bring a row to its target.
inline Real impulse_wanted(const Row& row, const Motion& first, const Motion& second) {
    return (row.target - speed_along(row, first, second)) * row.mass;
}

inline void give(const Row& row, Real impulse, const std::array<Real, 2>& shares, Motion& first, Motion& second) {
    if (impulse == zero) return;
    const Vector push = scaled_down(row.linear, impulse);
    const Vector gained = shares[1] == zero ? push : scaled_down(push, shares[0]);
    first.velocity += gained;
    first.spin += scaled_down(row.turns[0], impulse);
    if (shares[1] == zero) return;
    second.velocity -= push - gained;
    second.spin -= scaled_down(row.turns[1], impulse);
}

/// Two motions while the rows of one manifold act on them. It does what `impulse_wanted` and `give` do, but shares out
/// the linear impulse once for all rows, and spares the products that are known to be zero: those of a second body that
/// stands still, and a twist's linear ones.
template <bool both_move>
class VelocityPair {
public:
    VelocityPair(const Motion& first, const Motion& second)
        : closing_(both_move ? first.velocity - second.velocity : first.velocity),
          first_spin_(first.spin),
          second_spin_(second.spin) {}

    template <bool is_twist = false>
    [[gnu::always_inline]] Real wanted(const Row& row) const {
        Int128 speed = wide_dot(row.angular[0], first_spin_);
        if constexpr (both_move) speed -= wide_dot(row.angular[1], second_spin_);
        if constexpr (!is_twist) speed += wide_dot(row.linear, closing_);
        return (row.target - Real::narrow_down(speed)) * row.mass;
    }

    template <bool is_twist = false>
    [[gnu::always_inline]] void give(const Row& row, Real impulse) {
        // The impulse is within twice `friction_limit`. A contact lies at most two substeps' travel from its body,
        // which keeps the turns of the smallest body below 2^14.
        first_spin_ += small_scaled_down<15>(row.turns[0], impulse);
        if constexpr (both_move) second_spin_ -= small_scaled_down<15>(row.turns[1], impulse);
        if constexpr (!is_twist) closing_ += small_scaled_down<15>(row.linear, impulse);
    }

    /// The motions are still those that it was made from.
    [[gnu::always_inline]] void hand_back(Motion& first, Motion& second, Real first_share) const {
        first.spin = first_spin_;
        if constexpr (both_move) {
            first.velocity += small_scaled_down<28>(closing_ - (first.velocity - second.velocity), first_share);
            second.velocity = first.velocity - closing_;
            second.spin = second_spin_;
        } else {
            first.velocity = closing_;
        }
    }

private:
    /// The first's velocity less the second's.
    Vector closing_;
    Vector first_spin_;
    Vector second_spin_;
};

}  // namespace retick::bodies
