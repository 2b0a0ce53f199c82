#include "harness/export/surface.hpp"

#include <xxhash.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "sim/engine/math/random.hpp"
#include "sim/space/ramp.hpp"

namespace retick::surface {
namespace {

using render::Paint;
namespace form = render::form;

constexpr std::array<Int3, 3> unit_steps{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

bool is_ramp(std::uint8_t shape) {
    return shape > form::cube && shape < form::glass;
}

/// Turns the paints of one volume into faces.
class Mesher {
public:
    Mesher(const render::Scene& scene, const render::Volume& volume, bool is_flame)
        : scene_(&scene), volume_(&volume), is_flame_(is_flame), is_on_floor_(&volume == &scene.terrain) {}

    Surface run(const Box& cells) && {
        const Box inside = cells.clipped(Box::of_size(volume_->size()));
        Box{render::brick_holding(inside.low), render::brick_holding(inside.high)}.for_each([&](Int3 brick) {
            if (volume_->is_empty(brick)) return;
            const Int3 corner = brick * render::brick_side;
            Box{corner, corner + Int3{7, 7, 7}}.clipped(inside).for_each([&](Int3 cell) { add_cell(cell); });
        });
        for (auto& [plane, squares] : planes_) merge(plane.first / 2, plane.first % 2 == 1, plane.second, squares);
        return std::move(surface_);
    }

private:
    /// By their places along the two axes that follow the plane's.
    using Squares = std::map<std::pair<int, int>, Paint>;

    void add(Paint paint, const std::array<Point, 4>& corners) {
        const bool glows = is_flame_ || scene_->finishes.at(paint.finish()).glow.raw > 0;
        const Coat::Kind solid = paint.form == form::glass ? Coat::Kind::glass : Coat::Kind::solid;
        const Coat coat{is_flame_ ? Coat::Kind::flame : solid, paint.finish(), (paint.word & Paint::own_colour) != 0,
                        glows ? paint.rgb() : 0};
        surface_[coat].push_back({corners, paint.rgb()});
    }

    bool hides(Int3 cell, Paint paint) const {
        if (cell.z < 0) return is_on_floor_;
        const render::CellKind kind = volume_->kind_at(cell);
        if (kind != render::CellKind::partial) return kind == render::CellKind::filled;
        return paint.form == form::glass && volume_->paint_at(cell)->form == form::glass;
    }

    void add_cell(Int3 cell) {
        const std::optional<Paint> paint = volume_->paint_at(cell);
        if (!paint) return;
        if (is_ramp(paint->form)) return add_ramp(cell, *paint);
        if (paint->form > form::glass) return add_foliage(cell, *paint);
        for (int side = 0; side < 6; ++side) {
            const int axis = side / 2;
            if (hides(cell + unit_steps.at(axis) * (side % 2 * 2 - 1), *paint)) continue;
            const std::array place{cell.x, cell.y, cell.z};
            planes_[{side, place.at(axis)}][{place.at((axis + 1) % 3), place.at((axis + 2) % 3)}] = *paint;
        }
    }

    /// Greedy meshing: each rectangle grows as far as it can one way, and then the other.
    void merge(int axis, bool looks_along, int layer, Squares& squares) {
        while (!squares.empty()) {
            const auto [u, v] = squares.begin()->first;
            const Paint paint = squares.begin()->second;
            const auto alike_in_row = [&, first = v, wanted = paint](int row, int most) {
                int count = 0;
                for (auto at = squares.find({row, first});
                     count < most && at != squares.end() && at->first == std::pair(row, first + count) &&
                     at->second == wanted;
                     ++at)
                    ++count;
                return count;
            };
            const int along_v = alike_in_row(u, INT32_MAX);
            int along_u = 0;
            for (; alike_in_row(u + along_u, along_v) == along_v; ++along_u)
                squares.erase(squares.find({u + along_u, v}), squares.lower_bound({u + along_u, v + along_v}));
            const auto point = [axis](int across, int first, int second) {
                return Point::of(unit_steps.at(axis) * across + unit_steps.at((axis + 1) % 3) * first +
                                 unit_steps.at((axis + 2) % 3) * second);
            };
            add(paint, side_of(point(layer, u, v), point(layer + 1, u + along_u, v + along_v), axis, looks_along));
        }
    }

    /// A cube with some of its top corners lowered to its floor: see sim/space/ramp.hpp.
    void add_ramp(Int3 cell, Paint paint) {
        const Point low = Point::of(cell);
        for (int side = 0; side < 6; ++side) {
            const bool is_top = side == 5;
            if (!is_top && hides(cell + unit_steps.at(side / 2) * (side % 2 * 2 - 1), paint)) continue;
            std::array corners = side_of(low, low + Point::all(1), side / 2, side % 2 == 1);
            for (Point& corner : corners) {
                if (terrain::corner_height(paint.form, corner.x > low.x, corner.y > low.y) == 0) corner.z = low.z;
            }
            const float middle =
                low.z + float_of(terrain::ramp_height(paint.form, Fixed::ratio(1, 2), Fixed::ratio(1, 2)));
            // The fold of the top is the diagonal whose middle is at the height of the top's.
            if (is_top && corners[0].z + corners[2].z != 2 * middle) std::ranges::rotate(corners, corners.begin() + 1);
            add(paint, corners);
        }
    }

    /// A smaller box, a little off the middle of its cell, with the sizes of render/shaders/forms.glsl.
    void add_foliage(Int3 cell, Paint paint) {
        const bool is_blade = paint.form >= form::blade(0, false);
        const Random own = Random(0, "foliage").at({cell.x, cell.y, is_blade ? 0 : cell.z});
        const auto scatter = [&](int axis) { return static_cast<float>(own.with(axis).between(-128, 128)) / 128; };
        const float stray = paint.form == form::twig ? 0 : is_blade ? 0.1875F : 0.125F;
        const float half = is_blade ? 0.21F : paint.form == form::leaf ? 0.41F : 0.44F;
        Point low;
        Point high;
        for (int axis = 0; axis < 3; ++axis) {
            // Boxes of neighbouring cells never share a face, which would flicker.
            low[axis] = std::max(0.5F + stray * scatter(axis) - half, 0.002F);
            high[axis] = std::min(0.5F + stray * scatter(axis) + half, 0.998F);
        }
        const bool is_tip = paint.form % 2 == 1;
        if (is_blade) {
            low.z = 0;
            high.z = is_tip ? 0.72F + scatter(2) / 4 : 1;
        }
        for (int side = 0; side < 6; ++side) {
            if (is_blade && (side == 4 || (side == 5 && !is_tip))) continue;
            add(paint, side_of(Point::of(cell) + low, Point::of(cell) + high, side / 2, side % 2 == 1));
        }
    }

    const render::Scene* scene_;
    const render::Volume* volume_;
    bool is_flame_;
    bool is_on_floor_;
    /// By side, from 0 to 5, and by the cells' place along its axis.
    std::map<std::pair<int, int>, Squares> planes_;
    Surface surface_;
};

}  // namespace

std::array<Point, 4> side_of(Point low, Point high, int axis, bool looks_along) {
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    Point first = low;
    first[axis] = looks_along ? high[axis] : low[axis];
    std::array corners{first, first, first, first};
    corners[1][u] = corners[2][u] = high[u];
    corners[2][v] = corners[3][v] = high[v];
    if (!looks_along) std::swap(corners[1], corners[3]);
    return corners;
}

Surface of_solids(const render::Scene& scene, const render::Volume& volume, const Box& cells) {
    return Mesher(scene, volume, false).run(cells);
}

Surface of_flames(const render::Scene& scene, const Box& cells) {
    return scene.flames ? Mesher(scene, *scene.flames, true).run(cells) : Surface();
}

Surface of_floor(const render::Scene& scene) {
    const Int3 size = scene.terrain.size();
    return {{Coat{}, {{side_of({}, Point::of({size.x, size.y, 0}), 2, true), scene.floor.bedrock.rgb()}}}};
}

std::uint64_t digest_of(const Surface& surface) {
    static_assert(sizeof(Face) == 26 * sizeof(float), "a face has no padding");
    std::uint64_t digest = 0;
    for (const auto& [coat, faces] : surface) {
        const Random key =
            Random(digest, "coat").with(static_cast<int>(coat.kind)).with(coat.finish).with(coat.is_painted);
        digest = XXH3_64bits_withSeed(faces.data(), faces.size() * sizeof(Face), key.bits());
    }
    return digest;
}

}  // namespace retick::surface
