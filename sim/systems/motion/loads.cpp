#include "sim/systems/motion/loads.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "sim/space/loads.hpp"

namespace retick::motion {
namespace {

/// An entity feels the mean of what presses it over about this many ticks, which spreads a blow over 0.2 s.
constexpr std::int64_t press_ticks = ticks_per_second / 5;
/// A squeeze counts for at most this many times an entity's capacity, so it has to last: a thing that stops against a
/// pinned entity does not crush it.
constexpr std::int64_t squeeze_ratio_max = 2;

/// What an entity has yet to feel of each part of a `space::Press`, in grams of weight for a tick.
struct Pressure {
    std::int64_t down_g = 0;
    std::int64_t squeeze_g = 0;

    static void columns(Columns<Pressure>& add) {
        add("down_g", &Pressure::down_g);
        add("squeeze_g", &Pressure::squeeze_g);
    }
};
constexpr Blob<Pressure> pressures{"motion.pressures"};

Pressure pressure_on(const View& view, RowId id) {
    const std::span<const Pressure> noted = view.read(pressures).get(id);
    return noted.empty() ? Pressure{} : noted.front();
}

void note_pressure(Tick& tick, RowId id, const Pressure& pressure) {
    tick.write(pressures).set(id, std::span(&pressure, pressure.down_g > 0 || pressure.squeeze_g > 0 ? 1 : 0));
}

void press_entity(Tick& tick, const space::Press& press) {
    const Entity* entity = press.target.is_in(entities) ? tick.read(entities).find(press.target.row) : nullptr;
    if (entity == nullptr) return;
    // With no gravity at all, the lightest touch would weigh more than any capacity.
    const Decimal gravity = std::max(tick.world().gravity, Decimal(1));
    const auto grams = [&](std::int64_t force_mn) {
        constexpr std::int64_t force_max_mn = std::int64_t{1} << 40;
        return (Decimal(std::clamp<std::int64_t>(force_mn, 0, force_max_mn)) / gravity).scaled(1);
    };
    const std::int64_t capacity_g = tick.shared<Kinds>()[entity->kind].capacity_g;
    Pressure pressure = pressure_on(tick, press.target.row);
    // What stands on nothing gives way instead.
    if (entity->is_supported != 0) pressure.down_g += grams(press.down_mn);
    if (capacity_g != unlimited)
        pressure.squeeze_g += std::min(grams(press.squeeze_mn), capacity_g * squeeze_ratio_max + 1);
    note_pressure(tick, press.target.row, pressure);
}

/// Takes this tick's share of what has pressed a mover. Under a steady force that comes to the force itself.
void feel_pressure(Tick& tick, Mover& mover) {
    const Pressure left = pressure_on(tick, mover.id);
    const Pressure felt{divide_up(left.down_g, press_ticks), divide_up(left.squeeze_g, press_ticks)};
    if (felt.down_g == 0 && felt.squeeze_g == 0) return;
    note_pressure(tick, mover.id, {left.down_g - felt.down_g, left.squeeze_g - felt.squeeze_g});
    mover.pressed_g = felt.down_g;
    mover.is_flattened = mover.is_flattened || exceeds(felt.squeeze_g, mover.kind->capacity_g);
}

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
        feel_pressure(tick, mover);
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
    // What lies flat on it is in both, and so for a moment is one who has stepped on to it from a plank.
    for (Mover& mover : movers) mover.entity.load_g = std::max(mover.entity.load_g, mover.pressed_g);
    break_terrain(tick, scales.overloaded());
}

void listen_for_loads(Setup& setup) {
    const auto& kinds = setup.shared<Kinds>();
    Materials::Set& weak = setup.registry<space::WeakGround>().materials;
    for (std::size_t id = 0; id < Materials::id_count; ++id)
        weak[id] = weak[id] || kinds.capacity_g(static_cast<MaterialId>(id)) != unlimited;
    setup.on<space::Load>(load_terrain);
    setup.owns(pressures, "What each entity has yet to feel of the things that pressed it", {.rows_of = entities});
    setup.on<space::Press>(press_entity);
}

}  // namespace retick::motion
