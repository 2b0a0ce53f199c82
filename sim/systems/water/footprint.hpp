#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/space/hull.hpp"
#include "sim/space/occupant.hpp"
#include "sim/systems/water/reservoirs.hpp"

namespace retick::water {

/// The room that a thing takes up in one span.
struct Imprint {
    /// A voxel of the span.
    Int3 at;
    /// In `voxel_units`.
    std::int32_t amount = 0;

    static void columns(Columns<Imprint>& add) {
        add("at", &Imprint::at);
        add("amount", &Imprint::amount);
    }
};

/// The mean level of the water around some bounds, in `voxel_units`; nothing if none reaches them. The columns under a
/// thing would not do, as it lifts the water there itself.
std::optional<std::int32_t> level_around(const Reservoirs& reservoirs, const space::Aabb& bounds);

/// What has been worked out about a thing's shape. It is a cache.
class KnownShape {
public:
    /// Looks at the cells only if the shape is another object, and for hollows only if those differ.
    void follow(const std::shared_ptr<const space::VoxelShape>& shape);

    /// Those that are not air.
    const std::vector<Int3>& cells() const { return cells_; }
    /// It has no blocks if the cells fill their box.
    const space::Hull& hull() const { return hull_; }

private:
    std::shared_ptr<const space::VoxelShape> shape_;
    std::vector<Int3> cells_;
    space::Hull hull_;
};

/// How a thing lies in water of some level, column by column. Volumes are in `voxel_units`.
class Footprint {
public:
    Footprint(const Reservoirs& reservoirs, const World& world, const space::Occupant& thing, std::int32_t level,
              KnownShape& known);

    /// What is under water, and not in voxels that the water takes for solid.
    std::int64_t submerged() const { return submerged_; }
    /// Whether at most a fifth of what is under the level is in free voxels.
    bool is_mostly_solid() const { return 5 * submerged_ <= under_level_; }
    /// The volume of water that weighs as much as the thing; 0 if nothing can move it.
    std::int64_t weight() const { return weight_; }
    /// The number of columns in which it is wet.
    std::int64_t area() const;
    /// Shares a volume among those columns by the thing's whole thickness in each, which does not change as it rocks.
    std::vector<Imprint> spread(std::int64_t amount) const;

private:
    struct Column {
        /// The span that the thing meets here, and a voxel of it.
        Span span;
        Int3 voxel;
        std::int64_t matter = 0;
        /// The height of the thing's lowest part.
        std::int32_t keel = INT32_MAX;
    };

    /// Adds a cube of the thing, which is no larger than a voxel.
    void add(Vec3 middle, Fixed side, std::int64_t matter);
    /// The same for that cube and those on top of it, `count` in all, at the cost of one.
    void add_stack(Vec3 middle, Fixed side, std::int64_t matter, int count);
    /// Gives the matter of some cubes of a stack to the columns around it. `low` is their underside.
    void share_out(Vec3 middle, std::int32_t low, std::int64_t matter, std::int64_t cubes);
    void add_shape(const space::Occupant& thing, std::span<const Int3> cells);
    void add_hollows(const space::Occupant& thing, const space::Hull& hull);
    void add_box(const space::Aabb& bounds);
    Column& column_at(int x, int y);
    /// Its matter, or less if that is only just wet.
    std::int64_t wet_matter(const Column& column) const;

    std::int32_t level_;
    Box box_;
    /// In the order of `Box::for_each`.
    std::vector<Column> columns_;
    std::int64_t whole_ = 0;
    std::int64_t under_level_ = 0;
    std::int64_t submerged_ = 0;
    std::int64_t weight_ = 0;
};

}  // namespace retick::water
