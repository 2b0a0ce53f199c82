#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "sim/engine/math/box.hpp"
#include "sim/engine/math/fixed.hpp"

namespace retick {

/// A position or a direction: x east, y north, z up. `Scalar` is a fixed-point number or a built-in one. Products of
/// two vectors round as their scalar needs, so they are with each instance: see vec3.hpp and real_vector.hpp.
template <class Scalar>
struct BasicVec3 {
    /// The integers by which it can be multiplied exactly.
    using Whole = std::conditional_t<std::is_class_v<Scalar> && sizeof(Scalar) == 8, std::int64_t, std::int32_t>;

    /// East.
    Scalar x{};
    /// North.
    Scalar y{};
    /// Up.
    Scalar z{};

    /// The parts by axis, from 0 to 2.
    static constexpr std::array parts{&BasicVec3::x, &BasicVec3::y, &BasicVec3::z};

    /// An integer as a scalar.
    static constexpr Scalar whole(std::int32_t number) {
        if constexpr (std::is_class_v<Scalar>) {
            return Scalar::whole(number);
        } else {
            return static_cast<Scalar>(number);
        }
    }
    /// The same on every axis.
    static constexpr BasicVec3 all(Scalar part) { return {part, part, part}; }
    /// `size` on one axis, from 0 to 2, and nothing on the others.
    static constexpr BasicVec3 along(int axis, Scalar size = whole(1)) {
        return {axis == 0 ? size : Scalar{}, axis == 1 ? size : Scalar{}, axis == 2 ? size : Scalar{}};
    }
    /// The low corner of a cell.
    static constexpr BasicVec3 corner_of(Int3 cell) { return {whole(cell.x), whole(cell.y), whole(cell.z)}; }
    /// The middle of a cell.
    static constexpr BasicVec3 centre_of(Int3 cell) { return corner_of(cell) + all(whole(1) / 2); }
    /// The middle of the space that a box of cells fills.
    static constexpr BasicVec3 middle_of(const Box& box) { return corner_of(box.low) + corner_of(box.size()) / 2; }
    /// A size or an offset in cells.
    static constexpr BasicVec3 of(Int3 cells) { return corner_of(cells); }
    /// From a coarser fixed-point vector, exactly.
    template <class Coarser>
    static constexpr BasicVec3 of(const BasicVec3<Coarser>& a) {
        return {Scalar::of(a.x), Scalar::of(a.y), Scalar::of(a.z)};
    }

    /// The part on an axis, from 0 to 2.
    constexpr Scalar operator[](int axis) const { return this->*parts[axis]; }
    /// The same, for writing.
    constexpr Scalar& operator[](int axis) { return this->*parts[axis]; }
    /// The cell that holds this position. It is for fixed-point scalars.
    constexpr Int3 cell() const { return {x.floor(), y.floor(), z.floor()}; }
    /// A finer fixed-point vector in 16.16. Each part stops at the ends of that range.
    constexpr BasicVec3<Fixed> fixed() const { return {x.fixed(), y.fixed(), z.fixed()}; }

    friend constexpr bool operator==(const BasicVec3&, const BasicVec3&) = default;
    friend constexpr BasicVec3 operator-(const BasicVec3& a) { return {-a.x, -a.y, -a.z}; }
    friend constexpr BasicVec3 operator+(const BasicVec3& a, const BasicVec3& b) {
        return {a.x + b.x, a.y + b.y, a.z + b.z};
    }
    friend constexpr BasicVec3 operator-(const BasicVec3& a, const BasicVec3& b) {
        return {a.x - b.x, a.y - b.y, a.z - b.z};
    }
    friend constexpr BasicVec3 operator*(const BasicVec3& a, Scalar b) { return {a.x * b, a.y * b, a.z * b}; }
    friend constexpr BasicVec3 operator*(const BasicVec3& a, Whole b) { return {a.x * b, a.y * b, a.z * b}; }
    friend constexpr BasicVec3 operator/(const BasicVec3& a, Scalar b) { return {a.x / b, a.y / b, a.z / b}; }
    friend constexpr BasicVec3 operator/(const BasicVec3& a, Whole b) { return {a.x / b, a.y / b, a.z / b}; }
    constexpr BasicVec3& operator+=(const BasicVec3& other) { return *this = *this + other; }
    constexpr BasicVec3& operator-=(const BasicVec3& other) { return *this = *this - other; }

    /// Names its parts when it is stored in a field: see Columns.
    template <class Add>
    static void columns(Add& add) {
        add("x", &BasicVec3::x);
        add("y", &BasicVec3::y);
        add("z", &BasicVec3::z);
    }
};

/// Built-in scalars need no care in rounding, so one product serves them all.
template <class Scalar>
requires std::is_arithmetic_v<Scalar>
constexpr Scalar dot(const BasicVec3<Scalar>& a, const BasicVec3<Scalar>& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/// The cross product, by the right hand.
template <class Scalar>
requires std::is_arithmetic_v<Scalar>
constexpr BasicVec3<Scalar> cross(const BasicVec3<Scalar>& a, const BasicVec3<Scalar>& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

}  // namespace retick
