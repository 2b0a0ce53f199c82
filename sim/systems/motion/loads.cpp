#include "sim/systems/motion/loads.hpp"

#include <algorithm>
#include <functional>
#include <map>

namespace retick::motion {
namespace {

struct Contact {
    std::int64_t area = 0;
    /// The load of what is touched; null for terrain that bears any.
    std::int64_t* load_g = nullptr;
};

class Scales {
public:
    Scales(const View& view, const Ground& ground)
        : ground_(&ground), kinds_(&view.shared<Kinds>()), material_(view.read(terrain::material)) {}

    void pass_down(const Mover& mover) {
        find_contacts(mover);
        std::int64_t area_left = 0;
        for (const Contact& contact : contacts_) area_left += contact.area;
        // Each takes its share of what is left, so the shares add up exactly.
        std::int64_t mass_left_g = mover.kind->mass_g + mover.entity.load_g;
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

std::vector<Int3> weigh(const View& view, const Ground& ground, std::vector<Mover>& movers) {
    std::vector<const Mover*> standing;
    for (Mover& mover : movers) {
        mover.entity.load_g = 0;
        if (mover.is_solid() && mover.entity.is_supported != 0) standing.push_back(&mover);
    }
    std::ranges::stable_sort(standing, std::greater<>(), [](const Mover* mover) { return mover->entity.position.z; });
    Scales scales(view, ground);
    for (const Mover* mover : standing) scales.pass_down(*mover);
    return scales.overloaded();
}

}  // namespace retick::motion
