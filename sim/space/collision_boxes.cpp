#include "sim/space/collision_boxes.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "sim/space/box_tree.hpp"
#include "sim/space/ground.hpp"

namespace retick::space {
namespace {

constexpr std::array int3_parts{&Int3::x, &Int3::y, &Int3::z};
/// Far more than anything travels in a step, so that it is always pushed back into the world.
constexpr int wall_thickness = 512;

Int3 region_of(Int3 voxel) {
    return {voxel.x / box_side, voxel.y / box_side, voxel.z / box_side};
}

std::vector<CollisionBox> walls_around(const Box& world) {
    std::vector<CollisionBox> walls;
    for (const auto along : int3_parts) {
        Box before = world.grown(wall_thickness);
        Box after = before;
        before.high.*along = world.low.*along - 1;
        after.low.*along = world.high.*along + 1;
        for (const Box& wall : {before, after}) {
            const auto key = static_cast<std::uint32_t>(walls.size());
            walls.push_back({wall, air, precise::Vector::middle_of(wall), precise::Vector::of(wall.size()) / 2, key});
        }
    }
    return walls;
}

std::vector<CollisionBox> merged_terrain(const View& view, const Box& voxels) {
    const Ground ground(view);
    const auto ramps = view.read(terrain::ramp);
    std::vector<CollisionBox> boxes;
    Box{voxels.low, {voxels.high.x, voxels.high.y, voxels.low.z}}.for_each([&](Int3 foot) {
        MaterialId below = air;
        for (Int3 at = foot; at.z <= voxels.high.z; ++at.z) {
            const MaterialId material = ground.material(at);
            const terrain::Ramp ramp = ground.is_solid(at) ? ramps.at(at) : terrain::cube;
            if (ground.is_solid(at) && material == below && ramp == terrain::cube) {
                boxes.back().cells.high = at;
            } else if (ground.is_solid(at)) {
                boxes.push_back({.cells = {at, at}, .material = material, .ramp = ramp});
            }
            below = ramp == terrain::cube ? material : air;
        }
    });
    merge_boxes(boxes, precise::one, {});
    boxes.shrink_to_fit();
    return boxes;
}

/// Whether a shape is the same all along x or y.
bool is_level_along(terrain::Ramp ramp, int axis) {
    using namespace terrain;
    return ramp == cube ||
           (axis == 0 ? ramp == ramp_north || ramp == ramp_south : ramp == ramp_east || ramp == ramp_west);
}

void merge_along(std::vector<CollisionBox>& boxes, int axis) {
    const auto along = int3_parts[axis];
    const auto first = int3_parts[(axis + 1) % 3];
    const auto second = int3_parts[(axis + 2) % 3];
    const auto section = [&](const CollisionBox& box) {
        const Box& cells = box.cells;
        return std::tuple(cells.low.*first, cells.high.*first, cells.low.*second, cells.high.*second, box.material,
                          box.ramp);
    };
    std::ranges::stable_sort(boxes, {},
                             [&](const CollisionBox& box) { return std::pair(section(box), box.cells.low.*along); });
    std::size_t kept = 0;
    for (const CollisionBox& box : boxes) {
        if (kept > 0 && is_level_along(box.ramp, axis) && section(boxes[kept - 1]) == section(box) &&
            boxes[kept - 1].cells.high.*along + 1 == box.cells.low.*along) {
            boxes[kept - 1].cells.high = box.cells.high;
        } else {
            boxes[kept++] = box;
        }
    }
    boxes.resize(kept);
}

}  // namespace

void merge_boxes(std::vector<CollisionBox>& boxes, precise::Real side, const precise::Vector& origin) {
    merge_along(boxes, 1);
    merge_along(boxes, 0);
    for (CollisionBox& box : boxes) {
        box.centre = precise::Vector::middle_of(box.cells) * side - origin;
        box.half = precise::Vector::of(box.cells.size()) * side / 2;
        box.key = static_cast<std::uint32_t>(Random(0, "slab").at(box.cells.low).bits());
    }
}

void TerrainBoxes::refresh(const View& view) {
    world_ = view.world().bounds();
    if (walls_.empty()) walls_ = walls_around(world_);
    const auto materials = view.read(terrain::material);
    for (const ChunkId leaf : materials.field().changed_since(seen_)) {
        regions_.erase(region_of(materials.layout().origin(leaf)));
    }
    const auto ramps = view.read(terrain::ramp);
    for (const ChunkId leaf : ramps.field().changed_since(seen_ramps_)) {
        regions_.erase(region_of(ramps.layout().origin(leaf)));
    }
}

Box TerrainBoxes::regions_of(const Box& voxels) const {
    const Box inside = voxels.clipped(world_);
    return inside.empty() ? Box{} : Box{region_of(inside.low), region_of(inside.high)};
}

void TerrainBoxes::prepare(const View& view, const Box& voxels) {
    regions_of(voxels).for_each([&](Int3 region) {
        if (regions_.contains(region)) return;
        const Box whole{region * box_side, region * box_side + Int3{box_side - 1, box_side - 1, box_side - 1}};
        regions_.emplace(region, merged_terrain(view, whole.clipped(world_)));
    });
}

void TerrainBoxes::gather(const Box& voxels, std::vector<const CollisionBox*>& boxes) const {
    boxes.clear();
    const auto add_from = [&](const std::vector<CollisionBox>& candidates) {
        for (const CollisionBox& box : candidates) {
            if (overlap(box.cells, voxels)) boxes.push_back(&box);
        }
    };
    if (!world_.contains(voxels)) add_from(walls_);
    regions_of(voxels).for_each([&](Int3 region) { add_from(regions_.at(region)); });
}

}  // namespace retick::space
