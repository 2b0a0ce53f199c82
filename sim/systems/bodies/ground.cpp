#include "sim/systems/bodies/ground.hpp"

namespace retick::bodies {
namespace {

/// Far more than a body can travel in a substep, so that it is always pushed back into the world.
constexpr int wall_thickness = 512;

Int3 region_of(Int3 voxel) {
    return {voxel.x / box_side, voxel.y / box_side, voxel.z / box_side};
}

std::vector<Slab> walls_around(const Box& world) {
    std::vector<Slab> walls;
    for (const auto along : int3_parts) {
        Box before = world.grown(wall_thickness);
        Box after = before;
        before.high.*along = world.low.*along - 1;
        after.low.*along = world.high.*along + 1;
        for (const Box& wall : {before, after}) {
            const auto key = static_cast<std::uint32_t>(walls.size());
            walls.push_back({wall, air, Vector::middle_of(wall), Vector::of(wall.size()) / 2, key});
        }
    }
    return walls;
}

std::vector<Slab> merged_terrain(const View& view, const Box& voxels) {
    const auto materials = view.read(terrain::material);
    const auto& rules = view.shared<Rules>();
    std::vector<Slab> slabs;
    Box{voxels.low, {voxels.high.x, voxels.high.y, voxels.low.z}}.for_each([&](Int3 foot) {
        MaterialId below = air;
        for (Int3 at = foot; at.z <= voxels.high.z; ++at.z) {
            const MaterialId material = materials.at(at);
            if (rules[material].solid && material == below) {
                slabs.back().cells.high = at;
            } else if (rules[material].solid) {
                slabs.push_back({{at, at}, material});
            }
            below = material;
        }
    });
    merge_slabs(slabs, one, {});
    slabs.shrink_to_fit();
    return slabs;
}

}  // namespace

void Ground::refresh(const View& view) {
    world_ = view.world().bounds();
    if (walls_.empty()) walls_ = walls_around(world_);
    const auto materials = view.read(terrain::material);
    for (const ChunkId leaf : materials.field().changed_since(seen_)) {
        regions_.erase(region_of(materials.layout().origin(leaf)));
    }
}

Box Ground::regions_of(const Box& voxels) const {
    const Box inside = voxels.clipped(world_);
    return inside.empty() ? Box{} : Box{region_of(inside.low), region_of(inside.high)};
}

void Ground::prepare(const View& view, const Box& voxels) {
    regions_of(voxels).for_each([&](Int3 region) {
        if (regions_.contains(region)) return;
        const Box whole{region * box_side, region * box_side + Int3{box_side - 1, box_side - 1, box_side - 1}};
        regions_.emplace(region, merged_terrain(view, whole.clipped(world_)));
    });
}

void Ground::gather(const Box& voxels, std::vector<const Slab*>& slabs) const {
    slabs.clear();
    const auto add_from = [&](const std::vector<Slab>& candidates) {
        for (const Slab& slab : candidates) {
            if (overlap(slab.cells, voxels)) slabs.push_back(&slab);
        }
    };
    if (!world_.contains(voxels)) add_from(walls_);
    regions_of(voxels).for_each([&](Int3 region) { add_from(regions_.at(region)); });
}

}  // namespace retick::bodies
