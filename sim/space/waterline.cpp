#include "sim/space/waterline.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace retick::space {
namespace {

using precise::Real;
using precise::Vector;

constexpr int soundings_per_side_max = 6;
/// In voxels.
constexpr int sounding_spacing = 5;
constexpr Real slope_max = Real::whole(16);

/// The water in one column beside a thing.
struct Sounding {
    Int3 voxel;
    Pool pool;
    /// West, east, south or north, from 0.
    int side = 0;
    /// Whether its water reaches the thing.
    bool is_joined = false;
};

class Soundings {
public:
    Soundings(const WaterMedium& water, const Box& world, const Aabb& bounds)
        : water_(water), cells_(bounds.cells()), keel_(std::max(bounds.low.z.raw, 0)) {
        cells_.low.z = std::max(cells_.low.z, 0);
        cells_.high = highest(cells_.low, cells_.high);
        // A film of rain floats nothing.
        film_ = std::min(Fixed::unit / 16, bounds.size().z.raw / 64);
        sound_sides(world);
        join(keel_ + Fixed::unit);
        if (top_ > 0) return;
        // It may lie in a pit of its own size.
        const Int3 middle{bounds.middle().x.floor(), bounds.middle().y.floor(), cells_.low.z};
        const Pool own = world.contains(Int3{middle.x, middle.y, 0}) ? water.pool_at(middle) : Pool{};
        if (own.depth() <= film_ || own.bottom > keel_ + Fixed::unit) return;
        join(own.surface);
        if (top_ > 0 || std::ranges::any_of(all(), [&](const Sounding& each) { return each.pool.bottom <= keel_; }))
            return;
        soundings_[0] = {middle, own};
        count_ = 1;
        join(own.surface);
    }

    bool reach_it() const { return top_ > keel_ + film_; }
    /// Whether the thing stands on the bed, and so can hold water back.
    bool is_aground() const { return keel_ <= bed_ + Fixed::unit / 2; }

    /// The mean level on one side, if it is known. Dry ground that lies under the water's level is behind a dam.
    std::optional<Real> level_on(int side) const {
        std::int64_t sum = 0;
        std::int64_t known = 0;
        for (const Sounding& each : all()) {
            if (each.side != side || !(each.is_joined || (is_aground() && each.pool.bottom < top_))) continue;
            sum += std::max(each.pool.surface, keel_);
            ++known;
        }
        return known > 0 ? std::optional(Real::ratio(sum, known * Fixed::unit)) : std::nullopt;
    }

    /// It asks the deepest column of each side, or just the deepest of all for a chip that lies in two by two columns.
    Vector current() const {
        const bool is_chip = cells_.size().x <= 2 && cells_.size().y <= 2;
        std::array<const Sounding*, 4> deepest{};
        for (const Sounding& each : all()) {
            const Sounding*& best = deepest[is_chip ? 0 : each.side];
            if (each.is_joined && (best == nullptr || each.pool.depth() > best->pool.depth())) best = &each;
        }
        Vector sum;
        std::int64_t asked = 0;
        for (const Sounding* each : deepest) {
            if (each == nullptr) continue;
            const int z = std::clamp(keel_, each->pool.bottom, each->pool.surface - 1) / Fixed::unit;
            sum += Vector::of(water_.velocity_at({each->voxel.x, each->voxel.y, z}));
            ++asked;
        }
        return sum / std::max<std::int64_t>(asked, 1);
    }

    /// From the columns on one side to those on the other, in voxels.
    int span(int axis) const { return (axis == 0 ? cells_.size().x : cells_.size().y) + 1; }

private:
    std::span<const Sounding> all() const { return std::span(soundings_).first(count_); }

    void sound_sides(const Box& world) {
        for (int side = 0; side < 4; ++side) {
            const auto out = side < 2 ? &Int3::x : &Int3::y;
            const auto along = side < 2 ? &Int3::y : &Int3::x;
            const int width = cells_.size().*along;
            const int count = std::min(width / sounding_spacing + 1, soundings_per_side_max);
            Int3 voxel = cells_.low;
            voxel.*out = side % 2 == 0 ? cells_.low.*out - 1 : cells_.high.*out + 1;
            for (int index = 0; index < count; ++index) {
                voxel.*along = cells_.low.*along + (2 * index + 1) * width / (2 * count);
                if (world.contains(Int3{voxel.x, voxel.y, 0}))
                    soundings_[count_++] = {voxel, water_.pool_at(voxel), side};
            }
        }
    }

    /// Joins the pools whose floors lie under a height, and then those whose floors lie under their surfaces. A puddle
    /// on the bank is left out.
    void join(std::int32_t height) {
        for (bool has_grown = true; has_grown;) {
            has_grown = false;
            for (Sounding& each : std::span(soundings_).first(count_)) {
                if (each.is_joined || each.pool.depth() <= film_ || each.pool.bottom >= std::max(height, top_))
                    continue;
                each.is_joined = has_grown = true;
                top_ = std::max(top_, each.pool.surface);
                bed_ = std::min(bed_, each.pool.bottom);
            }
        }
    }

    const WaterMedium& water_;
    Box cells_;
    // Heights count as those of a Pool do: of the thing's underside, and of the joined water's surface and floor.
    std::int32_t keel_;
    std::int32_t top_ = 0;
    std::int32_t bed_ = INT32_MAX / 2;
    std::int32_t film_ = 0;
    std::array<Sounding, std::size_t{4} * soundings_per_side_max> soundings_;
    std::size_t count_ = 0;
};

}  // namespace

std::optional<Waterline> Waterline::around(const WaterMedium& water, const Box& world, const Aabb& bounds) {
    const Soundings soundings(water, world, bounds);
    if (!soundings.reach_it()) return std::nullopt;
    Waterline line{.middle = Vector::of(bounds.middle()), .current = soundings.current()};
    Real sum;
    int weights = 0;
    for (int axis = 0; axis < 2; ++axis) {
        const std::optional<Real> before = soundings.level_on(2 * axis);
        const std::optional<Real> after = soundings.level_on(2 * axis + 1);
        // A side without its opposite is off the middle of a slope, so it counts for little beside a pair.
        const int weight = before && after ? 64 : 1;
        for (const std::optional<Real>& level : {before, after}) {
            if (level) sum += *level * weight;
            if (level) weights += weight;
        }
        if (!before || !after) continue;
        // The whole step in level lies across a thing that holds water back.
        const Real thickness = Real::of(bounds.size()[axis]);
        const bool dams = soundings.is_aground() && thickness >= precise::one;
        line.slope[axis] =
            within((*after - *before) / (dams ? thickness : Real::whole(soundings.span(axis))), slope_max);
    }
    line.middle.z = sum / weights;
    return line;
}

}  // namespace retick::space
