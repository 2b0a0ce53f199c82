#include "sim/systems/motion/loads.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "sim/space/loads.hpp"

namespace retick::motion {
namespace {

struct Contact {
    std::int64_t area = 0;
    /// The load of what is touched; null for terrain that bears any.
    std::int64_t* load_g = nullptr;
};

/// What a mover presses its supports with, in grams.
std::int64_t weight_g(const Mover& mover) {
    const std::int64_t floated_g = multiply_shift(mover.kind->mass_g, mover.lift.raw, Fixed::fraction_bits);
    return std::max<std::int64_t>(mover.kind->mass_g + mover.entity.load_g - floated_g, 0);
}

void break_terrain(Tick& tick, const std::vector<Int3>& voxels) {
    if (voxels.empty()) return;
    terrain::Edit edit{.cause = terrain::Cause::impact};
    for (const Int3 voxel : voxels) edit.patches.push_back({.box = {voxel, voxel}});
    tick.send(std::move(edit));
}

void load_terrain(Tick& tick, const space::Load& load) {
    if (load.target != space::OccupantId{}) return;
    const Ground ground(tick);
    std::vector<Int3> voxels;
    load.footprint.cells().clipped(ground.bounds()).for_each([&](Int3 voxel) {
        if (ground.is_solid(voxel)) voxels.push_back(voxel);
    });
    const std::int64_t each_g = load.mass_g / std::max<std::int64_t>(std::ssize(voxels), 1);
    const auto& kinds = tick.shared<Kinds>();
    std::erase_if(voxels, [&](Int3 voxel) { return !exceeds(each_g, kinds.capacity_g(ground.material(voxel))); });
    break_terrain(tick, voxels);
}

class Scales {
public:
    Scales(const View& view, const Ground& ground)
        : ground_(&ground), kinds_(&view.shared<Kinds>()), material_(view.read(terrain::material)) {}

    void pass_down(const Mover& mover) {
        find_contacts(mover);
        std::int64_t area_left = 0;
        for (const Contact& contact : contacts_) area_left += contact.area;
        // Each takes its share of what is left, so the shares add up exactly.
        std::int64_t mass_left_g = weight_g(mover);
        for (const Contact& contact : contacts_) {
            const std::int64_t share_g = multiply_divide(mass_left_g, contact.area, area_left);
            if (contact.load_g != nullptr) *contact.load_g += share_g;
            mass_left_g -= share_g;
            area_left -= contact.area;
        }
    }

    std::vector<Int3> overloaded() const {
        std::vector<Int3> voxels;
        for (const auto& [voxel, load_g] : terrain_load_g_) {
            if (exceeds(load_g, capacity_g(voxel))) voxels.push_back(voxel);
        }
        return voxels;
    }

private:
    std::int64_t capacity_g(Int3 voxel) const { return kinds_->capacity_g(material_.at(voxel)); }

    void find_contacts(const Mover& mover) {
        const Aabb bounds = mover.bounds();
        const Fixed feet = bounds.low.z;
        contacts_.clear();
        for (Mover* other : mover.neighbours) {
            const std::int64_t area = bounds.common_area(other->bounds());
            if (area > 0 && other->bounds().high.z == feet && other->kind->can_stack)
                contacts_.push_back({area, &other->entity.load_g});
        }
        std::int64_t firm_area = 0;
        bounds.between(feet - smallest_step, feet).cells().for_each([&](Int3 voxel) {
            if (ground_->top_of(voxel, bounds) != feet) return;
            const std::int64_t area = bounds.common_area(Aabb::of_voxel(voxel));
            if (capacity_g(voxel) == unlimited) {
                firm_area += area;
            } else {
                contacts_.push_back({area, &terrain_load_g_[voxel]});
            }
        });
        if (firm_area > 0) contacts_.push_back({firm_area, nullptr});
    }

    const Ground* ground_;
    const Kinds* kinds_;
    Grid3<MaterialId>::Reader material_;
    std::vector<Contact> contacts_;
    std::map<Int3, std::int64_t> terrain_load_g_;
};

}  // namespace

void weigh(Tick& tick, const Surroundings& surroundings, std::vector<Mover>& movers) {
    const Ground& ground = surroundings.ground();
    std::optional<space::Occupants> solids;
    if (surroundings.has_solids())
        solids.emplace(tick, [](const space::OccupantKind& kind) { return kind.can_be_solid; });
    std::vector<Mover*> standing;
    for (Mover& mover : movers) {
        const space::Occupant* itself = solids ? solids->find(space::OccupantId::of(entities, mover.id)) : nullptr;
        mover.entity.load_g = itself != nullptr ? space::mass_on(*solids, ground, surroundings.fluids(), *itself) : 0;
        if (mover.entity.footing == space::OccupantId{}) mover.entity.landing_g = 0;
        if (mover.is_solid() && mover.entity.is_supported != 0) standing.push_back(&mover);
    }
    std::ranges::stable_sort(standing, std::greater<>(), [](const Mover* mover) { return mover->entity.position.z; });
    Scales scales(tick, ground);
    for (Mover* mover : standing) {
        if (mover->entity.footing == space::OccupantId{}) {
            scales.pass_down(*mover);
        } else {
            const std::int64_t landing_g = std::min(mover->entity.landing_g, mover->kind->mass_g);
            mover->entity.landing_g -= landing_g;
            tick.send(
                space::Load{mover->entity.footing, space::footprint_of(mover->bounds()), weight_g(*mover) + landing_g});
        }
    }
    break_terrain(tick, scales.overloaded());
}

void listen_for_loads(Setup& setup) {
    const auto& kinds = setup.shared<Kinds>();
    Materials::Set& weak = setup.registry<space::WeakGround>().materials;
    for (std::size_t id = 0; id < Materials::id_count; ++id)
        weak[id] = weak[id] || kinds.capacity_g(static_cast<MaterialId>(id)) != unlimited;
    setup.on<space::Load>(load_terrain);
}

}  // namespace retick::motion
