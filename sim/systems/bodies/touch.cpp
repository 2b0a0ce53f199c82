#include "sim/systems/bodies/touch.hpp"

#include <optional>

#include "sim/systems/bodies/polygon.hpp"

namespace retick::bodies {
namespace {

/// A face is this much smaller on each side, so that a box slides over the seam between two others.
constexpr Real skin = slop * 4;
/// Another axis must be better by this to be chosen, because faces give steadier contacts than edges.
constexpr Real face_preference = slop;
constexpr Real edge_preference = slop * 8;
/// The squared sine below which two edges count as parallel.
constexpr Real parallel_limit = one / 256;

/// A box as another sees it: the rows of `axes` are its own directions.
struct Placed {
    const Vector& centre;
    const Matrix& axes;
    const Vector& half;
};

/// Cuts the nearest face of a box to the face of another that looks at it along an axis.
void touch_face(const Vector& half, int axis, const Placed& box, Real gap_max, Touch& touch) {
    const int across = (axis + 1) % 3;
    const int along = (axis + 2) % 3;
    const Real side = box.centre[axis];
    const auto over_face = [&](const Vector& a) { return Vector{a[across], a[along], signed_as(a[axis], side)}; };
    int facing = 0;
    for (int other = 1; other < 3; ++other) {
        if (abs(box.axes[other][axis]) > abs(box.axes[facing][axis])) facing = other;
    }
    const auto edge = [&](int index) { return over_face(box.axes[index % 3]) * box.half[index % 3]; };
    const Vector out = edge(facing);
    Vector middle = over_face(box.centre) + (out.z > zero ? -out : out);
    middle.z -= half[axis];
    const Vector u = edge(facing + 1);
    const Vector v = edge(facing + 2);
    Polygon polygon{touch.outlines[0].data(), touch.outlines[1].data()};
    polygon.add(middle + u + v);
    polygon.add(middle - u + v);
    polygon.add(middle - u - v);
    polygon.add(middle + u - v);
    const Real width = half[across] - skin;
    const Real depth = half[along] - skin;
    cut(polygon, [&](const Vector& corner) { return corner.x - width; });
    cut(polygon, [&](const Vector& corner) { return -corner.x - width; });
    cut(polygon, [&](const Vector& corner) { return corner.y - depth; });
    cut(polygon, [&](const Vector& corner) { return -corner.y - depth; });
    for (const Vector& corner : polygon.take()) {
        if (corner.z <= gap_max) polygon.add(corner);
    }
    keep_four(polygon);

    touch.normal = Vector::along(axis, signed_as(one, side));
    touch.count = polygon.count;
    for (int index = 0; index < polygon.count; ++index) {
        const Vector& corner = polygon.corners[index];
        touch.points[index][across] = corner.x;
        touch.points[index][along] = corner.y;
        touch.points[index][axis] = signed_as(corner.z + half[axis], side);
        touch.gaps[index] = corner.z;
    }
}

struct EdgePair {
    int first = 0;
    int second = 0;
    Vector normal;
    Real gap;
};

/// The pair of edges that separates the boxes most, if it does so by more than `gap`.
std::optional<EdgePair> best_edges(const Encounter& encounter, const Vector& offset, const Vector& first_half,
                                   const Vector& second_half, Real gap) {
    std::optional<EdgePair> best;
    const Matrix& size = encounter.extent_in_second;
#pragma GCC unroll 3
    for (int second = 0; second < 3; ++second) {
        const int p = (second + 1) % 3;
        const int q = (second + 2) % 3;
#pragma GCC unroll 3
        for (int first = 0; first < 3; ++first) {
            const int r = (first + 1) % 3;
            const int s = (first + 2) % 3;
            const Vector& edge = encounter.to_first[first];
            const Real apart = Real::narrow(wide_product(offset[q], edge[p]) - wide_product(offset[p], edge[q]));
            const Real reach = Real::narrow(
                wide_product(second_half[p], size[q][first]) + wide_product(second_half[q], size[p][first]) +
                wide_product(first_half[r], size[second][s]) + wide_product(first_half[s], size[second][r]));
            // The axis is not of unit length, so signed squares are compared, and only a winner costs a root.
            const Real scaled = abs(apart) - reach;
            if (scaled <= smaller(gap, zero)) continue;
            const Real square = one - edge[second] * edge[second];
            if (square < parallel_limit || wide_product(scaled, abs(scaled)) <= wide_product(gap * square, abs(gap)))
                continue;
            const Real per_length = one / sqrt(square);
            gap = scaled * per_length;
            best = EdgePair{first, second, {}, gap};
            best->normal[p] = signed_as(-edge[q] * per_length, apart);
            best->normal[q] = signed_as(edge[p] * per_length, apart);
        }
    }
    return best;
}

void touch_edges(const EdgePair& edges, const Placed& box, const Vector& half, Touch& touch) {
    Vector on_first = box.centre;
    Vector on_second;
    for (int axis = 0; axis < 3; ++axis) {
        if (axis != edges.first)
            on_first -= box.axes[axis] * signed_as(box.half[axis], dot(box.axes[axis], edges.normal));
        if (axis != edges.second) on_second[axis] = signed_as(half[axis], edges.normal[axis]);
    }
    const Vector between = on_first - on_second;
    const Real cosine = box.axes[edges.first][edges.second];
    const Real along = (between[edges.second] - cosine * dot(between, box.axes[edges.first])) / (one - cosine * cosine);
    on_second[edges.second] = within(along, half[edges.second]);
    touch.normal = edges.normal;
    touch.points[0] = on_second;
    touch.gaps[0] = edges.gap;
    touch.count = 1;
}

/// The share of the travel after which the boxes are within half the margin on each of three axes.
Real entry_time(const Vector& offset, const Vector& reach, const Vector& travel, Real margin) {
    Real time;
    for (int axis = 0; axis < 3; ++axis) {
        const Real gap = abs(offset[axis]) - reach[axis];
        if (gap > margin) time = larger(time, (gap - margin / 2) / abs(travel[axis]));
    }
    return std::min(time, one);
}

int widest(const Vector& gaps, bool planar) {
    const int axis = gaps.z >= gaps.x ? 2 : 0;
    return !planar && gaps.y > gaps[axis] ? 1 : axis;
}

}  // namespace

bool touch_boxes(const Encounter& encounter, const Vector& offset, const Vector& first_half, const Vector& second_half,
                 Touch& touch) {
    const Real margin = encounter.margin;
    Vector in_first = encounter.to_first * offset;
    const Vector reach_in_first = first_half + encounter.extent_in_first * second_half;
    if (!may_meet(in_first, reach_in_first, encounter.travel_in_first, margin)) return false;
    const Vector reach_in_second = second_half + encounter.extent_in_second * first_half;

    // Boxes that are still apart are compared where they will meet, so that one that flies past is not caught.
    const Real time = std::max(entry_time(offset, reach_in_second, encounter.travel_in_second, margin),
                               entry_time(in_first, reach_in_first, encounter.travel_in_first, margin));
    touch.lead = time > zero ? encounter.travel_in_second * time : Vector{};
    const Vector in_second = offset + touch.lead;
    if (time > zero) in_first = encounter.to_first * in_second;
    const Vector rest = encounter.travel_in_second - touch.lead;
    const auto gap_max = [&](Real approach) { return margin + std::max(approach, zero); };

    const Vector first_gaps = abs(in_first) - reach_in_first;
    const Vector second_gaps = abs(in_second) - reach_in_second;
    const int first_axis = widest(first_gaps, encounter.planar);
    const int second_axis = widest(second_gaps, encounter.planar);
    const Real face_gap = std::max(first_gaps[first_axis], second_gaps[second_axis]);
    const Placed first{in_second, encounter.to_first, first_half};
    const std::optional<EdgePair> edges =
        encounter.planar ? std::nullopt
                         : best_edges(encounter, in_second, first_half, second_half, face_gap + edge_preference);
    if (edges) {
        if (edges->gap > gap_max(-dot(rest, edges->normal))) return false;
        touch_edges(*edges, first, second_half, touch);
    } else if (first_gaps[first_axis] > second_gaps[second_axis] + face_preference) {
        const Real approach = -signed_as(dot(rest, encounter.to_first[first_axis]), in_first[first_axis]);
        touch_face(first_half, first_axis, {-in_first, encounter.to_second, second_half}, gap_max(approach), touch);
        touch.normal = -(encounter.to_second * touch.normal);
        for (int index = 0; index < touch.count; ++index) {
            touch.points[index] = in_second + encounter.to_second * touch.points[index];
        }
    } else {
        touch_face(second_half, second_axis, first, gap_max(-signed_as(rest[second_axis], in_second[second_axis])),
                   touch);
    }
    const Real lead_gap = -dot(touch.lead, touch.normal);
    for (int index = 0; index < touch.count; ++index) touch.gaps[index] += lead_gap;
    return touch.count > 0;
}

}  // namespace retick::bodies
