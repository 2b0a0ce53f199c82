#include "sim/systems/motion/crowd.hpp"

#include <algorithm>

#include "sim/space/box_tree.hpp"

namespace retick::motion {

Vec3 momentum_of(Vec3 velocity, std::int64_t mass_g) {
    constexpr std::int64_t most = Fixed::whole(32'000).raw;
    for (int axis = 0; axis < 3; ++axis)
        velocity[axis] = Fixed::from_raw(std::clamp(multiply_divide(velocity[axis].raw, mass_g, 1000), -most, most));
    return velocity;
}

Fixed joint_velocity(Fixed first, std::int64_t first_g, Fixed second, std::int64_t second_g) {
    const Int128 momentum = Int128{first.raw} * first_g + Int128{second.raw} * second_g;
    return Fixed::from_raw(static_cast<std::int64_t>(divide_rounded(momentum, Int128{first_g} + second_g)));
}

space::Obstacle obstacle_of(const Mover& mover, const Mover& other) {
    using Role = space::Obstacle::Role;
    // One that a floor has lifted into it from below bears it from now on.
    const bool has_risen = other.rides && other.entity.velocity.z.raw > 0 &&
                           other.bounds().middle().z < mover.entity.position.z &&
                           other.bounds().overlaps(mover.bounds());
    // Those that stand on it are lifted in their own turn.
    const Role role = other.entity.support == mover.id                ? Role::rider
                      : other.id == mover.entity.support || has_risen ? Role::bearer
                                                                      : Role::peer;
    return {.box = other.bounds(), .occupant = space::OccupantId::of(entities, other.id), .role = role};
}

std::vector<Mover> gather(const View& view) {
    const auto& kinds = view.shared<Kinds>();
    std::vector<Mover> movers;
    view.read(entities).for_each([&](RowId id, const Entity& entity) {
        movers.push_back({.id = id, .kind = &kinds[entity.kind], .entity = entity});
    });
    std::ranges::stable_sort(movers, {}, [](const Mover& mover) { return mover.entity.position.z; });
    return movers;
}

void find_neighbours(std::vector<Mover>& movers) {
    struct Reach {
        Aabb footprint;
        Mover* mover = nullptr;
    };
    std::vector<Reach> reaches;
    for (Mover& mover : movers) {
        const Vec3 margin{abs(mover.travel.x), abs(mover.travel.y), {}};
        const Aabb flat = mover.bounds().between({}, Fixed::whole(1));
        if (mover.is_solid()) reaches.push_back({{flat.low - margin, flat.high + margin}, &mover});
    }
    // Neighbours are listed from west to east, which settles ties between them.
    std::ranges::stable_sort(reaches, {}, [](const Reach& reach) { return reach.footprint.low.x; });
    std::vector<Box> cells;
    for (const Reach& reach : reaches) cells.push_back({reach.footprint.low.cell(), reach.footprint.high.cell()});
    std::vector<space::BoxTree::Pair> pairs = space::BoxTree(cells).pairs();
    for (space::BoxTree::Pair& pair : pairs) pair = {std::min(pair[0], pair[1]), std::max(pair[0], pair[1])};
    std::ranges::sort(pairs);  // hazard-ok: the pairs are unique
    for (const auto& [first, second] : pairs) {
        if (!reaches[first].footprint.overlaps(reaches[second].footprint)) continue;
        reaches[first].mover->neighbours.push_back(reaches[second].mover);
        reaches[second].mover->neighbours.push_back(reaches[first].mover);
    }
}

}  // namespace retick::motion
