#pragma once

#include <array>

#include "sim/systems/bodies/fields.hpp"

namespace retick::bodies {

/// How far two things may overlap before they are pushed apart, in voxels.
inline constexpr Real slop = one / 256;

/// How one body lies and moves as another sees it. All boxes of a body share its axes, so this serves every pair of
/// them.
struct Encounter {
    /// `turn` takes the first body's directions to the second's. `travel` is the first's motion in this substep.
    Encounter(const Matrix& turn, const Vector& travel, Real margin_voxels, bool is_planar)
        : to_second(turn),
          to_first(transposed(turn)),
          extent_in_second(abs(turn)),
          extent_in_first(abs(to_first)),
          travel_in_second(travel),
          travel_in_first(to_first * travel),
          margin(margin_voxels),
          planar(is_planar) {}

    Matrix to_second;
    Matrix to_first;
    /// The same with no signs, for finding how far a turned box extends.
    Matrix extent_in_second;
    Matrix extent_in_first;
    Vector travel_in_second;
    Vector travel_in_first;
    /// Boxes touch if their travel brings them this close.
    Real margin;
    bool planar;
};

/// The corners of a quadrilateral that is cut by four planes.
using Outline = std::array<Vector, 8>;

/// Where two boxes touch or are about to, along the second's axes.
struct Touch {
    /// Towards the first box.
    Vector normal;
    /// How far the first box travels before they meet; zero if they are close already.
    Vector lead;
    /// From the second box's centre, once the first has travelled its lead. They are in order around a face.
    std::array<Vector, contact_points_max> points;
    /// Along the normal, now. An overlap is negative.
    std::array<Real, contact_points_max> gaps;
    int count = 0;
    /// Room for cutting a face, which spares each test the clearing of its own.
    std::array<Outline, 2> outlines;
};

/// Whether boxes that are `offset` apart, and whose half sizes add up to `reach`, come within the margin on all axes.
inline bool may_meet(const Vector& offset, const Vector& reach, const Vector& travel, Real margin) {
    const auto room = [&](Real apart, Real size, Real step) {
        return (size + margin - smaller(apart, apart + step)).raw | (size + margin + larger(apart, apart + step)).raw;
    };
    // One test of six signs, as no branch could foresee which of them fails.
    return (room(offset.x, reach.x, travel.x) | room(offset.y, reach.y, travel.y) |
            room(offset.z, reach.z, travel.z)) >= 0;
}

/// Tests two boxes on their fifteen separating axes. `offset` leads from the second's centre to the first's. False when
/// they do not touch in this substep.
bool touch_boxes(const Encounter& encounter, const Vector& offset, const Vector& first_half, const Vector& second_half,
                 Touch& touch);

}  // namespace retick::bodies
