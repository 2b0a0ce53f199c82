#include "sim/systems/bodies/slopes.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "sim/systems/bodies/polygon.hpp"

namespace retick::bodies {
namespace {

/// Another face must be better than the slope by this to be chosen.
constexpr Real slope_preference = slop * 4;
/// The slope reaches this far beyond its edges, so that a box that comes up to its foot meets it in time.
constexpr Real slope_lip = one / 16;

/// Its corners run anticlockwise, as seen from outside.
struct Facet {
    std::array<Vector, 4> corners;
    int count = 0;
    Vector normal;
    /// The side of a wedge along its foot has no area. It can show that there is no touch, but gives none.
    bool is_solid = true;

    std::span<const Vector> outline() const { return std::span(corners).first(count); }
};

/// A convex solid. A wedge's first facet is its top.
struct Hull {
    std::array<Facet, 6> facets;
    int count = 0;

    std::span<const Facet> all() const { return std::span(facets).first(count); }
    const Facet& facing(const Vector& direction) const {
        return *std::ranges::max_element(all(), {}, [&](const Facet& facet) { return dot(facet.normal, direction); });
    }
};

/// Corners are numbered anticlockwise from the south-west.
int height_of_corner(terrain::Ramp ramp, int corner) {
    return terrain::corner_height(ramp, corner == 1 || corner == 2 ? 1 : 0, corner / 2);
}

/// Empty if all of its top lies on its floor.
Hull wedge_of(const CollisionBox& ramp, int wedge) {
    const auto height = [&](int corner) { return height_of_corner(ramp.ramp, corner); };
    // The fold is that of `terrain::ramp_height`.
    const bool is_ridge = height(0) == height(2) && height(1) == height(3);
    const int first = ((is_ridge ? height(0) == 1 : height(0) != height(2)) ? 0 : 1) + 2 * wedge;
    const int count = wedge_count(ramp.ramp) == 1 ? 4 : 3;
    Facet top{.count = count};
    Facet bottom{.count = count, .normal = Vector::along(2, -one)};
    int raised = 0;
    for (int index = 0; index < count; ++index) {
        const int corner = (first + index) % 4;
        const Vector foot{corner == 1 || corner == 2 ? ramp.half.x : -ramp.half.x,
                          corner >= 2 ? ramp.half.y : -ramp.half.y, -ramp.half.z};
        bottom.corners[count - 1 - index] = foot;
        top.corners[index] = foot + Vector::along(2, Real::whole(height(corner)));
        raised += height(corner);
    }
    if (raised == 0) return {};
    top.normal = normalised(cross(top.corners[1] - top.corners[0], top.corners[2] - top.corners[0]));
    Hull hull{{top, bottom}, 2};
    for (int index = 0; index < count; ++index) {
        const Vector& from = top.corners[index];
        const Vector& to = top.corners[(index + 1) % count];
        const Real floor = -ramp.half.z;
        hull.facets[hull.count++] = {{{{from.x, from.y, floor}, {to.x, to.y, floor}, to, from}},
                                     4,
                                     normalised({to.y - from.y, from.x - to.x, zero}),
                                     from.z > floor || to.z > floor};
    }
    return hull;
}

/// The rows of `axes` are the box's own directions.
Hull hull_of_box(const Vector& centre, const Matrix& axes, const Vector& half) {
    Hull hull;
    for (int axis = 0; axis < 3; ++axis) {
        for (const int side : {1, -1}) {
            const Vector middle = centre + axes[axis] * (half[axis] * side);
            const Vector u = axes[(axis + 1) % 3] * half[(axis + 1) % 3];
            const Vector v = axes[(axis + 2) % 3] * (half[(axis + 2) % 3] * side);
            hull.facets[hull.count++] = {
                {middle + u + v, middle - u + v, middle - u - v, middle + u - v}, 4, axes[axis] * side};
        }
    }
    return hull;
}

/// How far one hull lies in front of a facet of the other. Its first two facets hold all its corners.
Real gap_before(const Facet& facet, const Hull& other) {
    Real gap = huge;
    for (const Facet& end : other.all().first(2)) {
        for (const Vector& corner : end.outline()) gap = smaller(gap, dot(corner - facet.corners[0], facet.normal));
    }
    return gap;
}

/// Cuts the nearest facet of a hull to one of the other, grown by `lip`. The touch's normal is that facet's.
void touch_facet(const Facet& facet, const Hull& other, Real lip, Real gap_max, Touch& touch) {
    Polygon polygon{touch.outlines[0].data(), touch.outlines[1].data()};
    for (const Vector& corner : other.facing(-facet.normal).outline()) polygon.add(corner);
    for (int index = 0; index < facet.count; ++index) {
        const Vector& from = facet.corners[index];
        const Vector outward = normalised(cross(facet.corners[(index + 1) % facet.count] - from, facet.normal));
        cut(polygon, [&](const Vector& corner) { return dot(corner - from, outward) - lip; });
    }
    const Vector across = perpendicular(facet.normal);
    const Matrix to_facet{{across, cross(facet.normal, across), facet.normal}};
    for (const Vector& corner : polygon.take()) {
        const Vector over = to_facet * (corner - facet.corners[0]);
        // A wedge's facets have corners twice over.
        if (over.z <= gap_max &&
            (polygon.count == 0 || (over != polygon.corners[0] && over != polygon.corners[polygon.count - 1])))
            polygon.add(over);
    }
    keep_four(polygon);
    touch.normal = facet.normal;
    touch.count = polygon.count;
    for (int index = 0; index < polygon.count; ++index) {
        touch.points[index] = facet.corners[0] + transposed(to_facet) * polygon.corners[index];
        touch.gaps[index] = polygon.corners[index].z;
    }
}

/// Whether a touch lies where more terrain continues the wedge. Such a contact would trip whatever slides over the
/// seam.
bool is_on_seam(const Ground& ground, const CollisionBox& ramp, const Facet& top, bool is_on_box, const Touch& touch) {
    Vector middle;
    for (const Vector& corner : top.outline()) middle += corner / top.count;
    for (int index = 0; index < touch.count; ++index) {
        const Vector point = touch.points[index] - (is_on_box ? touch.normal * touch.gaps[index] : Vector{});
        const Vector inward{within(middle.x - point.x, one / 64), within(middle.y - point.y, one / 64), -one / 32};
        if (!ground.contains((ramp.centre + point + inward + touch.normal / 16).fixed())) return false;
    }
    return true;
}

/// A direction in which the box and the wedge may be apart.
struct Parting {
    /// Which of the twelve facets it is: the wedge's, and from 6 the box's.
    int facet = 0;
    Real gap;
    /// By how much the travel closes it.
    Real approach;
    bool can_touch = false;
};

/// Finds the points of contact on one facet: from 0 to 5 the wedge's, with its slope first, and then the box's.
void touch_along(int facet, const Hull& solid, const Hull& box, Real gap_max, Touch& touch) {
    if (facet < 6) {
        touch_facet(solid.facets[facet], box, facet == 0 ? slope_lip : -slop, gap_max, touch);
    } else {
        touch_facet(box.facets[facet - 6], solid, -slop, gap_max, touch);
        touch.normal = -touch.normal;
    }
}

}  // namespace

int wedge_count(terrain::Ramp ramp) {
    return height_of_corner(ramp, 0) + height_of_corner(ramp, 2) ==
                   height_of_corner(ramp, 1) + height_of_corner(ramp, 3)
               ? 1
               : 2;
}

bool touch_wedge(const Encounter& encounter, const Vector& offset, const Vector& half, const Ground& ground,
                 const CollisionBox& ramp, int wedge, Touch& touch) {
    const Hull solid = wedge_of(ramp, wedge);
    if (solid.count == 0) return false;
    Hull box = hull_of_box(offset, encounter.to_first, half);
    const Real margin = encounter.margin;
    std::array<Parting, 12> partings;
    std::size_t count = 0;
    Real time;
    for (int index = 0; index < 12; ++index) {
        const bool is_wedge = index < 6;
        if (is_wedge && index >= solid.count) continue;
        const Facet& facet = is_wedge ? solid.facets[index] : box.facets[index - 6];
        const Real gap = gap_before(facet, is_wedge ? box : solid);
        const Real approach = dot(encounter.travel_in_second, is_wedge ? -facet.normal : facet.normal);
        if (gap - larger(approach, zero) > margin) return false;
        if (gap > margin) time = larger(time, smaller((gap - margin / 2) / approach, one));
        partings[count++] = {index, gap, approach,
                             facet.is_solid && !(encounter.planar && abs(facet.normal.y) > one * 3 / 4)};
    }
    touch.lead = encounter.travel_in_second * time;
    if (time > zero) box = hull_of_box(offset + touch.lead, encounter.to_first, half);

    const auto gap_then = [&](const Parting& parting) { return parting.gap - parting.approach * time; };
    const auto touch_by = [&](const Parting& parting) {
        const Real gap_max = margin + larger(parting.approach * (one - time), zero);
        touch_along(parting.facet, solid, box, gap_max, touch);
    };
    const Parting& best = *std::ranges::max_element(std::span(partings).first(count), {}, [&](const Parting& parting) {
        return parting.facet == 0  ? gap_then(parting) + slope_preference
               : parting.can_touch ? gap_then(parting)
                                   : -huge;
    });
    touch_by(best);
    if (best.facet != 0 && is_on_seam(ground, ramp, solid.facets[0], best.facet < 6, touch)) {
        if (gap_then(partings[0]) < gap_then(best) - one / 4) return false;
        touch_by(partings[0]);
    }
    const Real lead_gap = -dot(touch.lead, touch.normal);
    for (int index = 0; index < touch.count; ++index) touch.gaps[index] += lead_gap;
    return touch.count > 0;
}

}  // namespace retick::bodies
