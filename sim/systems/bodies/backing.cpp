#include "sim/systems/bodies/backing.hpp"

#include <algorithm>
#include <set>

#include "sim/space/sweep.hpp"
#include "sim/systems/bodies/fields.hpp"

namespace retick::bodies {
namespace {

/// In voxels: a thing that its travel in a tick leaves no further from another is backed by it.
constexpr Fixed backing_gap = Fixed::ratio(1, 16);
/// A kerb that is lower than a thing's height over this may be stepped on to, and is no wall.
constexpr int kerb_ratio = 8;

/// Looks for a wall along one way, through the things that stand in it.
class WallSearch {
public:
    WallSearch(const View& view, const space::Occupants& others, int axis, int sign)
        : materials_(&view.shared<Materials>()),
          ground_(view),
          others_(&others),
          bodies_(view, body_table),
          axis_(axis),
          sign_(sign) {}

    std::vector<space::OccupantId> row_from(const space::Occupant& thing) {
        visited_.insert(thing.id);
        const space::Aabb beyond = space_beyond(thing);
        if (has_wall(beyond)) return {thing.id};
        for (const space::Occupant* next : others_->in(beyond)) {
            if (visited_.contains(next->id) || !yields(*next) || !reaches_into(*next, beyond)) continue;
            std::vector<space::OccupantId> row = row_from(*next);
            if (row.empty()) continue;
            row.push_back(thing.id);
            return row;
        }
        return {};
    }

private:
    bool yields(const space::Occupant& thing) const { return thing.mass_g > 0 && others_->can_be_pushed(thing.id); }

    /// The slab in front of a thing. It is a little narrower, so that what the thing slides along is not in it.
    space::Aabb space_beyond(const space::Occupant& thing) const {
        const Fixed reach = backing_gap + std::max(thing.velocity[axis_] * sign_, Fixed{});
        space::Aabb slab = thing.bounds;
        for (int axis = 0; axis < 3; ++axis) {
            const Fixed inset = std::min(backing_gap, slab.size()[axis] / 4);
            slab.low[axis] += inset;
            slab.high[axis] -= inset;
        }
        slab.low[axis_] = sign_ > 0 ? thing.bounds.high[axis_] : thing.bounds.low[axis_] - reach;
        slab.high[axis_] = slab.low[axis_] + reach;
        return slab;
    }

    bool reaches_into(const space::Occupant& thing, const space::Aabb& region) const {
        std::vector<space::Obstacle> parts;
        space::add_obstacles(*materials_, thing, region, parts);
        return !parts.empty();
    }

    bool has_wall(space::Aabb slab) const {
        // A ramp rises by no more than the slab is thick.
        if (axis_ != 2) slab.low.z += slab.size()[axis_] + slab.size().z / kerb_ratio;
        if (slab.low.z >= slab.high.z) return false;
        const auto is_fixed_body = [&](const space::Occupant* body) {
            return body->mass_g == 0 && reaches_into(*body, slab);
        };
        const auto is_fixed_thing = [&](const space::Occupant* thing) {
            return !yields(*thing) && thing->velocity == Vec3{} && reaches_into(*thing, slab);
        };
        return ground_.overlaps(slab) || std::ranges::any_of(bodies_.in(slab), is_fixed_body) ||
               std::ranges::any_of(others_->in(slab), is_fixed_thing);
    }

    const Materials* materials_;
    space::Ground ground_;
    const space::Occupants* others_;
    space::Occupants bodies_;
    int axis_;
    int sign_;
    std::set<space::OccupantId> visited_;
};

}  // namespace

std::vector<space::OccupantId> row_to_wall(const View& view, const space::Occupants& others,
                                           const space::Occupant& thing, int axis, int sign) {
    return WallSearch(view, others, axis, sign).row_from(thing);
}

}  // namespace retick::bodies
