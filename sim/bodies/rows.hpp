#pragma once

#include "sim/bodies/stage.hpp"

namespace retick::bodies {

/// No impulse is larger, which bounds every sum in the solver.
inline constexpr Real impulse_limit = Real::whole(4096);

struct Motion {
    Vector velocity;
    Vector spin;
};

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

    /// How much an impulse of 1 along one row changes the speed along another.
    static Real coupling(const Row& a, const Row& b) {
        return Real::narrow(wide_dot(a.linear, b.linear) + wide_dot(a.angular[0], b.turns[0]) +
                            wide_dot(a.angular[1], b.turns[1]));
    }
    static Real mass_of(const Row& row) {
        constexpr Real coupling_least = one / (1 << 16);
        const Real own = coupling(row, row);
        // 2^64 over the raw value is the reciprocal, in one machine division.
        return own < coupling_least ? zero
                                    : Real{static_cast<std::int64_t>(UINT64_MAX / static_cast<std::uint64_t>(own.raw))};
    }

    Row row(const Vector& linear, const Vector& first_angular, const Vector& second_angular) const {
        Row made{linear, {first_angular, second_angular}};
        for (int end = 0; end < 2; ++end) {
            if (shares[end] != zero) made.turns[end] = movers[end]->inverse_inertia * made.angular[end] * shares[end];
        }
        made.mass = mass_of(made);
        return made;
    }
    /// For a push along a direction, at a point that is given from each centre of mass.
    Row row_at(const Vector& direction, const Vector& first_arm, const Vector& second_arm) const {
        return row(direction, cross(first_arm, direction), shares[1] == zero ? Vector{} : cross(second_arm, direction));
    }

    /// Takes from a row its part along an earlier one, so that an impulse along either leaves the other's speed as it
    /// is. Returns how much of the earlier row it took. The row's mass is then out of date.
    static Real separate(Row& row, const Row& earlier) {
        const Real part = coupling(row, earlier) * earlier.mass;
        add_to(row, earlier, -part);
        return part;
    }
    static void add_to(Row& row, const Row& other, Real times) {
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
constexpr Real rounded_down(Int128 wide) {
    return {static_cast<std::int64_t>(wide >> Real::fraction_bits)};
}
constexpr Vector scaled_down(const Vector& a, Real b) {
    return {rounded_down(wide_product(a.x, b)), rounded_down(wide_product(a.y, b)), rounded_down(wide_product(a.z, b))};
}

inline Real speed_along(const Row& row, const Motion& first, const Motion& second) {
    return rounded_down(wide_dot(row.linear, first.velocity - second.velocity) + wide_dot(row.angular[0], first.spin) -
                        wide_dot(row.angular[1], second.spin));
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

}  // namespace retick::bodies
