#include "sim/systems/bodies/bearing.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "sim/systems/motion/motion.hpp"

namespace retick::bodies {
namespace {

bool stands_by(const Manifold& manifold) {
    return manifold.other == world_slot && manifold.normal.z > one / 2 && manifold.total_normal_impulse() > zero;
}

/// The voxel under one of a manifold's points, or rather a little towards their middle.
Int3 voxel_under(const Mover& mover, const Manifold& manifold, int point) {
    const Vector& arm = manifold.arms[point];
    return (mover.body.position + arm + within(manifold.mean_arm() - arm, one / 4) - manifold.normal / 4).cell();
}

void add_footprint(const Ground& ground, const Mover& mover, const Manifold& manifold, std::vector<Int3>& voxels) {
    Box around;
    for (int point = 0; point < manifold.count; ++point) {
        voxels.push_back(voxel_under(mover, manifold, point));
        around = around.joined({voxels.back(), voxels.back()});
    }
    around.for_each([&](Int3 voxel) {
        const Vector above = Vector::centre_of(voxel) + Vector::along(2, (one + mover.shape->side) / 2);
        if (!ground.is_open(voxel) && mover.shape->find(mover.place_of(above)) != Shape::none) voxels.push_back(voxel);
    });
}

}  // namespace

void load_terrain(const Store& store, const Stage& stage) {
    const Rules& rules = store.rules;
    if (rules.gravity <= zero) return;
    const Ground ground(store.tick);
    const auto& kinds = store.tick.shared<motion::Kinds>();
    const auto capacity_g = [&](Int3 voxel) { return kinds.capacity_g(ground.material(voxel)); };
    std::map<Int3, std::int64_t> loads_g;
    for (const Mover& mover : stage.movers) {
        const auto is_on_weak_ground = [&](const Manifold& manifold) {
            return stands_by(manifold) && capacity_g(voxel_under(mover, manifold, 0)) != motion::unlimited;
        };
        if (!mover.moves() || std::ranges::none_of(mover.manifolds, is_on_weak_ground)) continue;
        const Real blow = rules.gravity * std::max(mover.shape->gravity_scale, one) * 5 / 4;
        if (std::ranges::any_of(mover.manifolds, [&](const Manifold& manifold) { return manifold.approach > blow; }))
            continue;
        Real lift;
        std::vector<Int3> voxels;
        for (const Manifold& manifold : mover.manifolds) {
            if (!stands_by(manifold)) continue;
            lift += manifold.total_normal_impulse() * manifold.normal.z + manifold.contact.friction.z;
            add_footprint(ground, mover, manifold, voxels);
        }
        std::ranges::stable_sort(voxels);
        voxels.erase(std::ranges::unique(voxels).begin(), voxels.end());
        const Real mass = capped_product(mover.shape->mass, lift / rules.gravity) / std::ssize(voxels);
        const std::int64_t load_g = rules.kilograms(mass).scaled(1000);
        for (const Int3 voxel : voxels) {
            if (capacity_g(voxel) != motion::unlimited) loads_g[voxel] += load_g;
        }
    }
    terrain::Edit edit{.cause = terrain::Cause::impact};
    for (const auto& [voxel, load_g] : loads_g) {
        if (load_g > capacity_g(voxel)) edit.patches.push_back({.box = {voxel, voxel}});
    }
    if (!edit.patches.empty()) store.tick.send(std::move(edit));
}

}  // namespace retick::bodies
