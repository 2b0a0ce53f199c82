#include "sim/systems/water/footprint.hpp"

#include <algorithm>
#include <array>

namespace retick::water {
namespace {

/// A film of rain is not displaced.
constexpr std::int32_t displaced_depth_least = voxel_units / 16;
constexpr int soundings_per_side = 4;

/// The volume of some grams of water, in `voxel_units`.
std::int64_t volume_of_grams(std::int64_t grams, const World& world) {
    // A gram fills a cube of 1 cm.
    const Int128 centimetres = (world.voxel * 100).scaled(voxel_units);
    const Int128 units = (Int128{grams} << (4 * voxel_bits - 8)) / (centimetres * centimetres * centimetres >> 8);
    return static_cast<std::int64_t>(std::min<Int128>(units, Int128{1} << 56));
}

}  // namespace

std::optional<std::int32_t> level_around(const Reservoirs& reservoirs, const space::Aabb& bounds) {
    const Box cells = bounds.cells();
    const Int3 size = cells.size();
    std::int64_t sum = 0;
    int count = 0;
    const auto sound = [&](int x, int y, int weight) {
        const Reservoir there = reservoirs.at(reservoirs.place_of({x, y, std::max(cells.low.z, 0)}));
        const Pool pool = there.pool();
        if (there.held < displaced_depth_least || pool.bottom >= bounds.high.z.raw) return;
        sum += std::int64_t{pool.surface} * weight;
        count += weight;
    };
    // Along a short side, several soundings fall in one column.
    const auto along = [](int low, int length, const auto& visit) {
        const auto at = [&](int index) { return low + length * (2 * index + 1) / (2 * soundings_per_side); };
        for (int first = 0, end = 1; first < soundings_per_side; first = end++) {
            while (end < soundings_per_side && at(end) == at(first)) ++end;
            visit(at(first), end - first);
        }
    };
    along(cells.low.y, size.y, [&](int y, int weight) {
        for (const int x : {cells.low.x - 1, cells.high.x + 1}) sound(x, y, weight);
    });
    along(cells.low.x, size.x, [&](int x, int weight) {
        for (const int y : {cells.low.y - 1, cells.high.y + 1}) sound(x, y, weight);
    });
    // It may lie in a pit of its own size.
    if (count == 0) sound(bounds.middle().x.floor(), bounds.middle().y.floor(), 1);
    if (count == 0 || sum / count <= bounds.low.z.raw) return std::nullopt;
    return static_cast<std::int32_t>(std::min<std::int64_t>(sum / count, bounds.high.z.raw));
}

void KnownShape::follow(const std::shared_ptr<const space::VoxelShape>& shape) {
    if (shape == shape_) return;
    std::vector<Int3> solid;
    solid.reserve(cells_.size());
    shape->cells.for_each([&](Int3 cell) {
        if (shape->at(cell).material != air) solid.push_back(cell);
    });
    const bool is_same = shape_ && shape_->cell_side == shape->cell_side && solid == cells_;
    shape_ = shape;
    if (is_same) return;
    cells_ = std::move(solid);
    const bool has_air = !cells_.empty() && std::ssize(cells_) < shape->cells.volume();
    hull_ = has_air ? space::Hull::of_cells(cells_, precise::Real::of(shape->cell_side)) : space::Hull{};
}

Footprint::Footprint(const Reservoirs& reservoirs, const World& world, const space::Occupant& thing, std::int32_t level,
                     KnownShape& known)
    : level_(level), weight_(volume_of_grams(thing.mass_g, world)) {
    const Box cells = thing.bounds.cells().grown(1);
    box_ = Box{{cells.low.x, cells.low.y, 0}, {cells.high.x, cells.high.y, 0}}.clipped(world.bounds());
    if (!box_.empty()) columns_.reserve(box_.volume());
    box_.for_each([&](Int3 at) {
        at.z = (level - 1) >> voxel_bits;
        const Span span = reservoirs.span_at(reservoirs.place_of(at));
        columns_.push_back({span, at});
    });
    if (columns_.empty()) return;
    if (thing.shape) {
        known.follow(thing.shape);
        add_shape(thing, known.cells());
        add_hollows(thing, known.hull());
    } else {
        add_box(thing.bounds);
    }
    // A person or an animal fills only a part of its bounds.
    if (thing.density == Fixed{} && (thing.material != air || weight_ == 0)) return;
    const std::int64_t own =
        thing.density > Fixed{} ? multiply_divide(weight_, Fixed::unit, thing.density.raw) : weight_;
    if (own >= whole_) return;
    submerged_ = multiply_divide(submerged_, own, whole_);
    under_level_ = multiply_divide(under_level_, own, whole_);
}

Footprint::Column& Footprint::column_at(int x, int y) {
    x = std::clamp(x, box_.low.x, box_.high.x);
    y = std::clamp(y, box_.low.y, box_.high.y);
    return columns_[(x - box_.low.x) * box_.size().y + y - box_.low.y];
}

void Footprint::add(Vec3 middle, Fixed side, std::int64_t matter) {
    const std::int32_t low = middle.z.raw - side.raw / 2;
    const std::int64_t wet = matter * std::clamp(level_ - low, 0, side.raw) / side.raw;
    whole_ += matter;
    under_level_ += wet;
    const Span& span = column_at(middle.x.floor(), middle.y.floor()).span;
    if (middle.z.raw < span.bottom() || middle.z.raw >= span.top()) return;
    submerged_ += wet;
    share_out(middle, low, matter, 1);
}

void Footprint::add_stack(Vec3 middle, Fixed side, std::int64_t matter, int count) {
    // How many of the cubes have their middles under a height.
    const auto under = [&](std::int64_t height) {
        return std::min<std::int64_t>(
            count, divide_up<std::int64_t>(std::max<std::int64_t>(height - middle.z.raw, 0), side.raw));
    };
    const std::int32_t low = middle.z.raw - side.raw / 2;
    // What is wet of the lowest so many.
    const auto wet = [&](std::int64_t cubes) {
        const std::int64_t depth = std::clamp<std::int64_t>(level_ - low, 0, cubes * side.raw);
        return matter * (depth / side.raw) + matter * (depth % side.raw) / side.raw;
    };
    whole_ += matter * count;
    under_level_ += wet(count);
    const Span& span = column_at(middle.x.floor(), middle.y.floor()).span;
    const std::int64_t first = under(span.bottom());
    const std::int64_t end = under(span.top());
    if (first >= end) return;
    submerged_ += wet(end) - wet(first);
    share_out(middle, static_cast<std::int32_t>(low + first * side.raw), matter, end - first);
}

void Footprint::share_out(Vec3 middle, std::int32_t low, std::int64_t matter, std::int64_t cubes) {
    // Four columns share it, so that a thing that drifts makes no steps.
    const Vec3 corner = middle - Vec3::all(Fixed::ratio(1, 2));
    const std::int64_t east = corner.x.raw & (Fixed::unit - 1);
    const std::int64_t north = corner.y.raw & (Fixed::unit - 1);
    for (int index = 0; index < 4; ++index) {
        const std::int64_t share =
            (index % 2 != 0 ? east : Fixed::unit - east) * (index / 2 != 0 ? north : Fixed::unit - north);
        Column& column = column_at(corner.x.floor() + index % 2, corner.y.floor() + index / 2);
        column.matter += cubes * (matter * share >> (2 * voxel_bits));
        if (share > 0) column.keel = std::min(column.keel, low);
    }
}

void Footprint::add_shape(const space::Occupant& thing, std::span<const Int3> cells) {
    const space::VoxelShape& shape = *thing.shape;
    const int cuts = divide_up(shape.cell_side.raw, Fixed::unit);
    const Fixed side = shape.cell_side / cuts;
    const std::int64_t matter =
        std::max<std::int64_t>(1, std::int64_t{side.raw} * side.raw * side.raw >> (2 * voxel_bits));
    const std::array<Vec3, 3> steps{thing.pose.x * side, thing.pose.y * side, thing.pose.z * side};
    const Vec3 first = thing.pose.point(Vec3::all(side / 2));
    for (const Int3 cell : cells) {
        Box{cell * cuts, cell * cuts + Int3{cuts - 1, cuts - 1, cuts - 1}}.for_each(
            [&](Int3 part) { add(first + steps[0] * part.x + steps[1] * part.y + steps[2] * part.z, side, matter); });
    }
}

/// The air in a boat displaces water too, until that comes over the rim.
void Footprint::add_hollows(const space::Occupant& thing, const space::Hull& hull) {
    const auto is_awash = [&](const precise::Vector& corner) {
        return thing.pose.point(corner.fixed()).z.raw < level_;
    };
    if (std::ranges::any_of(hull.rim, is_awash)) return;
    for (const space::Hull::Block& block : hull.hollows) {
        const Vec3 size = block.size.fixed();
        const Int3 cuts = highest((size + Vec3::all(Fixed{Fixed::unit - 1})).cell(), {1, 1, 1});
        const Vec3 step{size.x / cuts.x, size.y / cuts.y, size.z / cuts.z};
        const Vec3 first = block.centre.fixed() - size / 2 + step / 2;
        const std::int64_t matter = (block.share * hull.volume).raw / Fixed::unit / Box::of_size(cuts).volume();
        Box::of_size(cuts).for_each([&](Int3 part) {
            add(thing.pose.point(first + Vec3{step.x * part.x, step.y * part.y, step.z * part.z}), Fixed::whole(1),
                matter);
        });
    }
}

void Footprint::add_box(const space::Aabb& bounds) {
    const Vec3 size = bounds.size();
    if (std::min({size.x, size.y, size.z}) <= Fixed{}) return;
    const Int3 cuts = (size + Vec3::all(Fixed{Fixed::unit - 1})).cell();
    const Vec3 step{size.x / cuts.x, size.y / cuts.y, size.z / cuts.z};
    const std::int64_t matter = std::int64_t{step.x.raw} * step.y.raw * step.z.raw >> (2 * voxel_bits);
    Box::of_size({cuts.x, cuts.y, 1}).for_each([&](Int3 part) {
        add_stack(bounds.low + step / 2 + Vec3{step.x * part.x, step.y * part.y, {}}, step.z, matter, cuts.z);
    });
}

std::int64_t Footprint::wet_matter(const Column& column) const {
    if (column.matter == 0 || column.span.bottom() >= level_) return 0;
    return column.matter *
               std::clamp(4 * std::int64_t{level_ - column.keel}, std::int64_t{0}, std::int64_t{voxel_units}) >>
           voxel_bits;
}

std::int64_t Footprint::area() const {
    return std::ranges::count_if(columns_, [&](const Column& column) { return wet_matter(column) > 0; });
}

std::vector<Imprint> Footprint::spread(std::int64_t amount) const {
    std::int64_t total = 0;
    for (const Column& column : columns_) total += wet_matter(column);
    std::vector<Imprint> parts;
    for (const Column& column : columns_) {
        const std::int64_t part = total > 0 ? multiply_divide(amount, wet_matter(column), total) : 0;
        if (part > 0)
            parts.push_back({column.voxel, static_cast<std::int32_t>(std::min<std::int64_t>(part, face_depth_max))});
    }
    return parts;
}

}  // namespace retick::water
