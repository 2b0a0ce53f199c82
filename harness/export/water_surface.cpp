#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/export/surface.hpp"
#include "render/scene/water_patch.hpp"
#include "sim/engine/math/functions.hpp"

namespace retick::surface {
namespace {

constexpr std::uint32_t clear_white = 0xffffff;
/// A film still shows its sheen, and the deepest water still lets some sun reach its bed.
constexpr float least_opacity = 0.1F;
constexpr float most_opacity = 0.8F;
constexpr float wall_opacity = 0.5F;

class WaterMesher {
public:
    explicit WaterMesher(const render::Scene& scene)
        : water_(scene.water.get()), terrain_(&scene.terrain), absorption_(scene.water_look.absorption) {}

    void add_column(int x, int y) {
        int bed = 0;
        for (Int3 cell{x, y, 0}; cell.z < water_->size().z; ++cell.z) {
            if (!is_wet(cell) || is_solid(cell)) bed = cell.z + 1;
            if (!is_wet(cell)) continue;
            const render::WaterPatch patch = render::WaterPatch::in(*water_, cell);
            if (!is_wet(cell + Int3{0, 0, 1})) add_top(cell, patch, bed);
            if (is_solid(cell)) continue;
            for (int side = 0; side < 5; ++side) add_wall(cell, patch, side / 2, side % 2 == 1);
        }
    }

    std::vector<Face> faces;

private:
    bool is_wet(Int3 cell) const { return water_->kind_at(cell) != render::CellKind::empty; }
    bool is_solid(Int3 cell) const { return cell.z < 0 || terrain_->kind_at(cell) == render::CellKind::filled; }

    static const render::WaterPatch::Corner& corner_over(const render::WaterPatch& patch, Int3 cell, Point point) {
        return patch.corners.at((point.x > static_cast<float>(cell.x) ? 1 : 0) +
                                (point.y > static_cast<float>(cell.y) ? 2 : 0));
    }

    /// By the Beer-Lambert law, for light that goes down so many voxels and up again.
    float opacity_of(Fixed depth) const {
        const Fixed per_voxel = (absorption_.red + absorption_.green + absorption_.blue) / 3;
        // Whole voxels keep level water in long strips.
        return std::clamp(1 - float_of(exp(per_voxel * (-2 * std::max(depth.round(), 0)))), least_opacity,
                          most_opacity);
    }

    void add_top(Int3 cell, const render::WaterPatch& patch, int bed) {
        if (water_->kind_at(cell) == render::CellKind::filled && is_solid(cell + Int3{0, 0, 1})) return;
        Face face{side_of(Point::of(cell), Point::of(cell) + Point::all(1), 2, true), clear_white};
        face.opacity = opacity_of(patch.middle() - Fixed::whole(bed));
        for (std::size_t index = 0; index < face.corners.size(); ++index) {
            Point& point = face.corners.at(index);
            const render::WaterPatch::Corner& corner = corner_over(patch, cell, point);
            point.z = std::min(point.z, float_of(corner.height));
            const Point up{-float_of(corner.slope_x), -float_of(corner.slope_y), 1};
            face.normals.at(index) = up / std::sqrt(dot(up, up));
        }
        if (!extends_last(face)) faces.push_back(face);
    }

    /// Level water is one strip for each row of columns.
    bool extends_last(const Face& face) {
        const auto is_level = [](const Face& each) {
            return std::ranges::count(each.normals, Point{0, 0, 1}) == 4 &&
                   std::ranges::count(each.corners, each.corners[0].z, &Point::z) == 4;
        };
        if (faces.empty() || faces.back().corners[3] != face.corners[0] || faces.back().opacity != face.opacity ||
            !is_level(faces.back()) || !is_level(face))
            return false;
        faces.back().corners[2] = face.corners[2];
        faces.back().corners[3] = face.corners[3];
        return true;
    }

    void add_wall(Int3 cell, const render::WaterPatch& patch, int axis, bool looks_along) {
        const Point normal = Point::along(axis, looks_along ? 1 : -1);
        const Int3 beside =
            cell + Int3{static_cast<int>(normal.x), static_cast<int>(normal.y), static_cast<int>(normal.z)};
        if (is_wet(beside) || is_solid(beside)) return;
        const Point low = Point::of(cell);
        Face face{side_of(low, low + Point::all(1), axis, looks_along),
                  clear_white,
                  {normal, normal, normal, normal},
                  wall_opacity};
        for (Point& point : face.corners)
            point.z = std::clamp(float_of(corner_over(patch, cell, point).height), low.z, point.z);
        if (axis == 2 || std::ranges::count(face.corners, low.z, &Point::z) < 4) faces.push_back(face);
    }

    const render::Volume* water_;
    const render::Volume* terrain_;
    render::Rgb absorption_;
};

}  // namespace

Surface of_water(const render::Scene& scene, const Box& cells) {
    if (!scene.water) return {};
    WaterMesher mesher(scene);
    for (int x = cells.low.x; x <= cells.high.x; ++x) {
        for (int y = cells.low.y; y <= cells.high.y; ++y) mesher.add_column(x, y);
    }
    if (mesher.faces.empty()) return {};
    return {{Coat{Coat::Kind::water}, std::move(mesher.faces)}};
}

}  // namespace retick::surface
