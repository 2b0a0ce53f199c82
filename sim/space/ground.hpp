#pragma once

#include <cstdint>
#include <optional>

#include "sim/space/materials.hpp"
#include "sim/space/ramp.hpp"
#include "sim/space/ray.hpp"

namespace retick::space {

/// The world has no lid, but no box is swept above this height, in voxels.
inline constexpr Fixed height_max = Fixed::whole(4096);

/// Which voxels a query is about.
enum class VoxelFilter : std::uint8_t {
    /// Those that stop things.
    solid,
    /// Grass, leaves and the like as well: all but air.
    filled,
};

/// Where a ray meets the terrain.
struct GroundHit {
    /// The voxel that was met. Its z is -1 for the bedrock under the world.
    Int3 voxel;
    /// Out of the side of that voxel that was met, so that `voxel + face` lies before it. It is up for the slope of a
    /// ramp, and zero if the ray began inside.
    Int3 face;
    /// In voxels.
    Vec3 point;
    /// Of length 1, out of the surface, sloping on a ramp; zero if the ray began inside.
    Vec3 normal;
    /// From the ray's start, in voxels.
    Fixed distance;
};

/// The terrain, with its ramps, as things meet it. The world's sides are walls and its floor is bedrock. All lengths
/// are in voxels. It reads the present state, from any thread; make it before a loop, not inside it.
class Ground {
public:
    /// It must not outlive the simulation.
    explicit Ground(const View& view);

    /// The world's voxels.
    const Box& bounds() const { return bounds_; }
    /// Air outside the world.
    MaterialId material(Int3 voxel) const { return material_.at(voxel); }
    /// Whether a voxel holds solid terrain. A ramp counts, and nothing outside the world does.
    bool is_solid(Int3 voxel) const { return materials_->is_solid(material(voxel)); }
    /// Whether a voxel is one of those that `which` names.
    bool holds(Int3 voxel, VoxelFilter which) const {
        return which == VoxelFilter::solid ? is_solid(voxel) : material(voxel) != air;
    }
    /// Whether a voxel lies within the walls, at any height.
    bool has_column(Int3 voxel) const { return bounds_.contains(Int3{voxel.x, voxel.y, 0}); }
    /// Whether a voxel is solid terrain, wall or bedrock. The sky above the world is not.
    bool blocks(Int3 voxel) const { return voxel.z < 0 || !has_column(voxel) || is_solid(voxel); }
    /// Whether a voxel lies in the world, and is not solid.
    bool is_open(Int3 voxel) const { return bounds_.contains(voxel) && !is_solid(voxel); }
    /// Whether nothing `blocks` a column from the voxel `from` up to, but not including, the height `top`.
    bool is_clear(Int3 from, int top) const;

    /// Whether a point lies in solid terrain, wall or bedrock. The space above a ramp's slope is free.
    bool contains(Vec3 point) const;
    /// Whether a box reaches into solid terrain, wall or bedrock.
    bool overlaps(const Aabb& box) const;

    /// The voxel just above the first one of `which` that is met on the way down from `from`, or above the bedrock.
    Int3 floor_below(Int3 from, VoxelFilter which = VoxelFilter::solid) const;
    /// The height of the top of the voxel at height `z`, under a place whose own z is ignored. It slopes on a ramp.
    Fixed top_height(Vec3 place, int z) const { return terrain::top_height(ramp_, place.x, place.y, z); }
    /// The height of the first solid surface at or below a point. For one inside the terrain, that of its voxel's top.
    Fixed height_below(Vec3 point) const;
    /// The height of the highest solid surface at a place; 0 where there is only bedrock.
    Fixed height_at(Fixed x, Fixed y) const { return height_below({x, y, Fixed::whole(bounds_.size().z)}); }

    /// Where a ray first meets a voxel of `which`, or the bedrock from above. It passes through the walls.
    std::optional<GroundHit> raycast(const Ray& ray, VoxelFilter which = VoxelFilter::solid) const;

    /// Whether a footprint lies between the world's walls.
    bool is_within_walls(const Aabb& box) const;
    /// The nearest position of its middle at which a box of some size does. The box is no wider than the world.
    Vec3 within_walls(Vec3 position, Vec3 size) const;
    /// The highest point of a voxel under a footprint; nothing if the voxel is not solid.
    std::optional<Fixed> top_of(Int3 voxel, const Aabb& footprint) const;
    /// The highest such point of all the voxels that a box reaches into. Bedrock counts.
    std::optional<Fixed> highest_top(const Aabb& box) const;
    /// The underside of the lowest solid voxel that a box reaches into.
    std::optional<Fixed> lowest_bottom(const Aabb& box) const;
    /// The lowest height of its underside, from its own upwards, at which a box is clear of the terrain.
    Fixed clear_height(Aabb box) const;

private:
    std::optional<Fixed> top_of_layer(const Aabb& footprint, int z) const;

    const Materials* materials_;
    Grid3<MaterialId>::Reader material_;
    Grid3<terrain::Ramp>::Reader ramp_;
    Box bounds_;
};

}  // namespace retick::space
