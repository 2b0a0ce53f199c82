#include "sim/systems/plants/sward.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "sim/engine/math/one.hpp"
#include "sim/space/voxels.hpp"
#include "sim/systems/plants/life.hpp"
#include "sim/systems/plants/stand.hpp"

namespace retick::plants {
namespace {

// In turns of stress.
constexpr int straw_stress = 6;
constexpr int dying_stress = 36;
/// Blades differ by up to this, so that a meadow does not change in squares.
constexpr int hardiness_max = 8;
constexpr int drowning_stress = 4;

/// A blade sprouts only beside fewer than this many, which leaves a meadow about half covered.
constexpr int crowd_blades = 4;
/// Of the chance of a blade from roots, that of one from a seed that the wind brought from afar.
constexpr Fixed stray_seeds = Fixed::ratio(1, 40);
constexpr int flower_bed_side = 12;
constexpr std::array<std::uint32_t, 3> straw{0xa89455, 0xb9a565, 0xc8b677};
constexpr std::array<std::uint32_t, 5> wildflowers{0xf4f0e2, 0xf2cc3a, 0xd8453a, 0x8f78d8, 0x5f8fe0};

/// One turn of one cell of the soil.
class Turn {
public:
    /// `vigour` is the chance that a blade in the open gains a voxel.
    Turn(Tick& tick, const space::Media& media, const Sward::Kinds& kinds, Fixed vigour, bool is_dry)
        : tick_(tick),
          media_(media),
          kinds_(kinds),
          flora_(tick.shared<Flora>()),
          voxels_(tick),
          members_(tick.read(member)),
          roots_(tick.write(roots)),
          lots_(tick.lasting_random("plants.sward")),
          chances_(tick.random("plants.sward")),
          vigour_(vigour),
          is_dry_(is_dry) {}

    void run(const Box& columns) {
        reach_ = {columns.low, {columns.high.x, columns.high.y, tick_.world().size.z - 1}};
        columns.for_each([&](Int3 at) {
            const std::optional<Int3> root = ground_at(tick_, at.x, at.y);
            if (!root) return;
            Roots kept = roots_.at(at.x, at.y);
            const Int3 foot = covered_blade(*root).value_or(*root);
            tend(foot, foot != *root, kept);
            roots_.set(at.x, at.y, kept);
        });
        if (edit_.patches.empty()) return;
        roots_.compact(roots_.layout().tile_of(columns.low.x, columns.low.y));
        tick_.send(std::move(edit_));
    }

private:
    bool is_on_earth(Int3 root) const {
        const MaterialId ground = voxels_.materials.at(root - Int3{0, 0, 1});
        return kinds_.soils[ground] || kinds_.turfs[ground] || kinds_.ashes[ground];
    }

    /// The foot of the highest blade under a bare deck or roof, whose top is at `root`.
    std::optional<Int3> covered_blade(Int3 root) const {
        if (is_on_earth(root) || is_soft(root)) return std::nullopt;
        Int3 at = root;
        while (at.z >= 0 && !flora_.is_herb(voxels_.materials.at(at))) --at.z;
        if (at.z < 0) return std::nullopt;
        while (is_soft(at - Int3{0, 0, 1})) --at.z;
        return at;
    }

    void tend(Int3 root, bool is_roofed, Roots& kept) {
        const bool is_earth = is_on_earth(root);
        int top = root.z;
        while (is_soft({root.x, root.y, top})) ++top;
        if (top == root.z && !is_earth) {
            kept = {};
            return;
        }
        const space::Pool pool = media_.water().pool_at(root);
        const bool is_flooded = pool.depth() >= Fixed::unit / 2;
        const bool is_bare = top == root.z;
        if (is_flooded && !is_bare && pool.surface > top * Fixed::unit - Fixed::unit / 4) {
            suffer(root, top, kept, drowning_stress);
        } else if (!is_earth ||
                   (is_bare ? is_flooded : !flora_.is_herb(voxels_.materials.at({root.x, root.y, top - 1})))) {
            kept = {};
        } else if (is_dry_) {
            if (top > root.z) suffer(root, top, kept, 1);
        } else if (!is_roofed && chances_.at(root).chance(vigour_ * light_at(tick_, media_, root))) {
            thrive(root, top, kept);
        } else if (kept.stress > 0 && kept.stress < straw_stress) {
            --kept.stress;
        }
    }

    bool is_soft(Int3 at) const { return kinds_.soft[voxels_.materials.at(at)] && slot_in(members_.at(at)) == 0; }
    void put(Int3 at, terrain::Voxel voxel) { terrain::append_voxel(edit_.patches, at, voxel); }

    void suffer(Int3 root, int top, Roots& kept, int stress) {
        if (kept.stress == 0 && kept.tip == 0) {
            const terrain::Voxel tip = voxels_.at({root.x, root.y, top - 1});
            const bool has_flower = tip.material == kinds_.flowers;
            kept = {.blade_paint = voxels_.colours.at(root),
                    .flower_paint = has_flower ? tip.colour : 0,
                    .turf_paint = voxels_.colours.at(root - Int3{0, 0, 1}),
                    .tip = static_cast<std::int16_t>(top),
                    .has_flower = has_flower};
        }
        const Random lot = lots_.at(root.x, root.y);
        const int hardiness = lot.below(hardiness_max);
        kept.stress = static_cast<std::uint8_t>(std::min(kept.stress + stress, dying_stress + hardiness_max));
        if (kept.stress < straw_stress + hardiness) return;
        const bool dies = kept.stress >= dying_stress + hardiness;
        const std::uint32_t paint = terrain::painted | straw[lot.with(0).below(straw.size())];
        for (Int3 at = root; at.z < top; ++at.z) {
            const terrain::Voxel now = voxels_.at(at);
            if (dies || now.colour != paint) put(at, dies ? terrain::Voxel{} : terrain::Voxel{now.material, paint});
        }
        const terrain::Voxel ground = voxels_.at(root - Int3{0, 0, 1});
        if (stress == 1 && kinds_.turfs[ground.material] && ground.colour != paint)
            put(root - Int3{0, 0, 1}, {ground.material, paint, ground.ramp});
    }

    void thrive(Int3 root, int top, Roots& kept) {
        const Int3 under = root - Int3{0, 0, 1};
        const terrain::Voxel ground = voxels_.at(under);
        if (kinds_.ashes[ground.material]) {
            put(under, {kinds_.turf, kept.turf_paint, ground.ramp});
            kept.stress = 0;
        } else if (kept.stress >= straw_stress) {
            if (kinds_.turfs[ground.material]) put(under, {ground.material, kept.turf_paint, ground.ramp});
            for (Int3 at = root; at.z < top; ++at.z) put(at, blade_at(at, kept));
        } else if (kept.tip <= root.z && top == root.z && ground.ramp == terrain::cube) {
            kept = seedling_at(root, ground);
        }
        kept.stress = 0;
        // Ground that was dug away does not make a blade of the whole depth.
        constexpr int blade_max = 33;
        const Int3 next{root.x, root.y, top};
        const bool grows = top < kept.tip && kept.tip - root.z <= blade_max && is_open(next);
        if (grows) put(next, blade_at(next, kept));
        if (grows && top + 1 == kept.tip && kinds_.soils[ground.material])
            put(under, {kinds_.turf, kept.turf_paint, ground.ramp});
        if (!grows || top + 1 == kept.tip) kept = {};
    }

    terrain::Voxel blade_at(Int3 at, const Roots& kept) const {
        const bool is_flower = kept.has_flower != 0 && at.z + 1 == kept.tip;
        return is_flower ? terrain::Voxel{kinds_.flowers, kept.flower_paint}
                         : terrain::Voxel{kinds_.grass, kept.blade_paint};
    }

    bool is_open(Int3 at) {
        if (!reach_.contains(at) || voxels_.materials.at(at) != air || slot_in(members_.at(at)) != 0) return false;
        if (!room_) room_.emplace(tick_, reach_);
        return room_->is_clear(at, false);
    }

    /// The lowest voxel of the blade in a column, if it is about level with `near`.
    std::optional<Int3> blade_near(Int3 near, int rise) const {
        for (int z = near.z - rise; z <= near.z + rise; ++z) {
            if (flora_.is_herb(voxels_.materials.at({near.x, near.y, z}))) return Int3{near.x, near.y, z};
        }
        return std::nullopt;
    }

    /// Roots for a bare column, or zeros. Turf has its own, and soil needs a seed.
    Roots seedling_at(Int3 root, terrain::Voxel ground) const {
        int neighbours = 0;
        Box{root - Int3{1, 1, 0}, root + Int3{1, 1, 0}}.for_each(
            [&](Int3 at) { neighbours += roots_.at(at.x, at.y).tip != 0 || blade_near(at, 1) ? 1 : 0; });
        if (neighbours >= crowd_blades) return {};

        const Random chance = chances_.at(root).with(1);
        const int spread = std::clamp(tick_.world().voxels("0.3").round(), 1, soil_cell);
        const Int3 way{chance.with(0).between(-spread, spread), chance.with(1).between(-spread, spread), 0};
        const std::optional<Int3> parent = blade_near(root + way, spread);
        const bool is_turf = kinds_.turfs[ground.material];
        if (!parent && !is_turf && !chance.with(2).chance(stray_seeds)) return {};

        const int tallest = std::clamp(tick_.world().voxels("0.15").round(), 1, 4);
        const Random lot = lots_.at(root.x, root.y);
        const Random bed = lots_.with(1).at(root.x / flower_bed_side, root.y / flower_bed_side);
        const bool has_flower = bed.chance(one / 4) && lot.with(1).chance(one / 6);
        const bool takes_paint =
            parent && voxels_.materials.at(*parent) == kinds_.grass && roots_.at(parent->x, parent->y).stress == 0;
        const std::uint32_t paint = takes_paint ? voxels_.colours.at(*parent) : is_turf ? ground.colour : 0;
        const int tall = has_flower ? tallest : lot.with(2).between(1, tallest);
        return {.blade_paint = paint,
                .flower_paint = has_flower ? terrain::painted | wildflowers[bed.with(0).below(wildflowers.size())] : 0,
                .turf_paint = is_turf ? ground.colour : paint,
                .tip = static_cast<std::int16_t>(root.z + tall),
                .has_flower = has_flower};
    }

    Tick& tick_;
    const space::Media& media_;
    const Sward::Kinds& kinds_;
    const Flora& flora_;
    terrain::Voxels voxels_;
    Grid3<std::uint16_t>::Reader members_;
    Grid2<Roots>::Writer roots_;
    Random lots_;
    Random chances_;
    Fixed vigour_;
    bool is_dry_;
    Box reach_;
    /// Made when a blade first grows.
    std::optional<Room> room_;
    terrain::Edit edit_{.cause = terrain::Cause::growth};
};

}  // namespace

Sward::Sward(Setup& setup, const Soil& soil)
    : soil_(&soil),
      turn_hours_(static_cast<int>(setup
                                       .setting(Parameter::integer("grass_turn", 1, 1000, "game hours",
                                                                   "how often grass may grow, wither or drown a step")
                                                    .otherwise(17))
                                       .integer())) {
    const auto& materials = setup.shared<Materials>();
    kinds_ = {.grass = materials.named("grass").id,
              .flowers = materials.named("flowers").id,
              .turf = materials.named("turf").id,
              .soils = materials.all_like("soil"),
              .turfs = materials.all_like("turf"),
              .ashes = materials.all_like("scorched_earth"),
              .soft = materials.all_like("grass") | materials.all_like("flowers") | materials.all_like("leaves")};
    setup.owns(roots, "The blade that each column's roots are growing back to, and its stress");
    setup.on<terrain::Edited>([this](Tick& tick, const terrain::Edited& edited) { remember(tick, edited); });
}

void Sward::step(Tick& tick, const Clock& clock) const {
    const Int3 cells = tick.read(soil_water).layout().extent();
    const std::int64_t count = std::int64_t{cells.x} * cells.y;
    const Clock::Turns turns = clock.turns(count, turn_hours_);
    if (turns.first == turns.last) return;
    const Fixed sun = clock.insolation(hours_per_day);
    const Fixed warmth = clock.warmth();
    for (std::int64_t turn = turns.first; turn < turns.last; ++turn) {
        const Int3 cell{static_cast<int>(turn % count % cells.x), static_cast<int>(turn % count / cells.x), 0};
        soil_->dry(tick, clock.media(), cell, sun * turn_hours_ / hours_per_day);
        const Box columns = soil_columns(tick.world(), cell);
        const Fixed moisture = soil_->moisture_near(tick, columns.low, soil_cell);
        const bool is_dry = moisture < Soil::wilting_point;
        const Fixed vigour =
            clock.is_fire_near(columns) ? Fixed{} : std::min(sun, one / 3) * warmth * Soil::plenty(moisture);
        Turn(tick, clock.media(), kinds_, vigour, is_dry).run(columns);
    }
    tick.count("sward_cells", turns.last - turns.first);
}

void Sward::remember(Tick& tick, const terrain::Edited& edited) const {
    if (edited.cause != terrain::Cause::burn) return;
    const auto kept = tick.write(roots);
    for (const terrain::Patch& patch : edited.replaced) {
        const terrain::Voxel voxel = patch.voxel;
        const bool is_herb = voxel.material == kinds_.grass || voxel.material == kinds_.flowers;
        if (!is_herb && voxel.material != kinds_.turf) continue;
        patch.box.for_each([&](Int3 at) {
            Roots column = kept.at(at.x, at.y);
            // Straw has its green on record already.
            if (column.stress > 0) return;
            if (is_herb) column.tip = std::max(column.tip, static_cast<std::int16_t>(at.z + 1));
            if (voxel.material == kinds_.flowers) column.has_flower = 1;
            (voxel.material == kinds_.turf    ? column.turf_paint
             : voxel.material == kinds_.grass ? column.blade_paint
                                              : column.flower_paint) = voxel.colour;
            kept.set(at.x, at.y, column);
        });
    }
}

}  // namespace retick::plants
