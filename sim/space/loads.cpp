#include "sim/space/loads.hpp"

#include <algorithm>
#include <map>

namespace retick::space {
namespace {

/// In voxels: two things that are no further apart, or no deeper in each other, touch.
constexpr Fixed touching_gap = Fixed::ratio(1, 4);

/// Weighs each thing of a pile once, however many it lies on.
class Pile {
public:
    Pile(const Occupants& things, const Ground& ground, const Fluids& fluids)
        : things_(things), ground_(ground), fluids_(fluids) {}

    std::int64_t mass_on(const Occupant& bearer, bool counts_own_kind) {
        const Aabb& bounds = bearer.bounds;
        std::int64_t sum_g = 0;
        for (const Occupant* above : things_.in(bounds.between(bounds.high.z, bounds.high.z + touching_gap))) {
            if (above->mass_g == 0 || !lies_on(*above, bearer)) continue;
            if (!counts_own_kind && above->id.kind == bearer.id.kind) continue;
            const Weighed& weighed = weigh(*above);
            sum_g += multiply_divide(weighed.mass_g, above->bounds.common_area(bounds), weighed.area);
        }
        return sum_g;
    }

private:
    struct Weighed {
        /// With all that lies on it.
        std::int64_t mass_g = 0;
        /// Of all its supports, as `Aabb::common_area` counts.
        std::int64_t area = 0;
    };

    static bool lies_on(const Occupant& upper, const Occupant& lower) {
        return upper.is_solid && lower.is_solid && upper.bounds.low.z > lower.bounds.low.z &&
               abs(upper.bounds.low.z - lower.bounds.high.z) < touching_gap;
    }

    const Weighed& weigh(const Occupant& thing) {
        if (const auto known = weighed_.find(thing.id); known != weighed_.end()) return known->second;
        const Aabb under = thing.bounds.between(thing.bounds.low.z - touching_gap, thing.bounds.low.z);
        const precise::Real lift = fluids_.on(thing.bounds, {}, thing.mass_g, thing.density).lift;
        const std::int64_t floated_g = multiply_shift(thing.mass_g, lift.raw, precise::Real::fraction_bits);
        Weighed weighed{std::max<std::int64_t>(thing.mass_g + mass_on(thing, true) - floated_g, 0)};
        for (const Occupant* below : things_.in(under)) {
            if (lies_on(thing, *below)) weighed.area += under.common_area(below->bounds);
        }
        Box layer = under.cells();
        layer.high.z = layer.low.z;
        layer.for_each([&](Int3 voxel) {
            if (ground_.is_solid(voxel)) weighed.area += under.common_area(Aabb::of_voxel(voxel));
        });
        weighed.area = std::max<std::int64_t>(weighed.area, 1);
        return weighed_[thing.id] = weighed;
    }

    const Occupants& things_;
    const Ground& ground_;
    const Fluids& fluids_;
    std::map<OccupantId, Weighed> weighed_;
};

}  // namespace

Aabb footprint_of(const Aabb& bounds) {
    return bounds.between(bounds.low.z - touching_gap, bounds.low.z);
}

std::int64_t mass_on(const Occupants& things, const Ground& ground, const Fluids& fluids, const Occupant& bearer) {
    return Pile(things, ground, fluids).mass_on(bearer, false);
}

}  // namespace retick::space
