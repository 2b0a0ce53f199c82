#include "sim/systems/fire/crumbling.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "sim/space/edit.hpp"
#include "sim/systems/fire/surroundings.hpp"

namespace retick::fire {
namespace {

/// In voxels: behind more timber than this, water does not press on the charred face.
constexpr int dam_thickness_max = 24;
/// A part of the terrain with more voxels than this is taken to be the ground.
constexpr std::size_t load_voxels_max = 1 << 18;
/// In voxels. Fire chars one from each side.
constexpr int sheet_thickness_max = 2;
constexpr Int3 downwards{0, 0, -1};

class Crumbling {
public:
    Crumbling(const View& view, const Rules& rules)
        : rules_(&rules), surroundings_(view), can_fall_(view.is_on("collapse")) {}

    void consider(Int3 voxel) {
        if (!is_weak(voxel)) return;
        if (holds_water(voxel)) crumbled_.insert(voxel);
        if (!can_fall_) return;
        if (!crumbled_.contains(voxel) && is_in_charred_sheet(voxel)) drop_sheet(voxel);
        for (const Int3 face : space::face_steps) {
            if (is_sound(voxel + face) && parts_[voxel + face] == 0) weigh(voxel + face);
        }
    }

    const std::set<Int3>& crumbled() const { return crumbled_; }

private:
    const space::Ground& ground() const { return surroundings_.ground(); }
    const Fuel& fuel_at(Int3 voxel) const { return rules_->fuels[ground().material(voxel)]; }
    bool is_weak(Int3 voxel) const { return fuel_at(voxel).bears > 0 && ground().is_solid(voxel); }
    bool is_sound(Int3 voxel) const { return fuel_at(voxel).bears == 0 && ground().is_solid(voxel); }

    /// Whether it is the dry face of a wall of fuel with water behind.
    bool holds_water(Int3 voxel) const {
        if (!surroundings_.media().water().may_reach(Box{voxel, voxel}.grown(dam_thickness_max))) return false;
        return std::ranges::any_of(space::face_steps, [&](Int3 way) {
            if (way.z != 0 || !ground().is_open(voxel - way) || surroundings_.is_flooded(voxel - way)) return false;
            Int3 behind = voxel + way;
            for (int left = dam_thickness_max; left > 1 && ground().is_solid(behind); --left) {
                if (!fuel_at(behind).can_burn() && !is_weak(behind)) return false;
                behind = behind + way;
            }
            return surroundings_.media().water().share_of(behind) >= Fixed::ratio(1, 2);
        });
    }

    /// Whether it is charred, and so is all between the open space above it and that below.
    bool is_charred_through(Int3 voxel) const {
        Int3 above = voxel;
        Int3 below = voxel;
        while (is_weak(above) && above.z - voxel.z <= sheet_thickness_max) ++above.z;
        while (is_weak(below) && voxel.z - below.z <= sheet_thickness_max) --below.z;
        return above != voxel && above.z - below.z - 1 <= sheet_thickness_max && !ground().blocks(above) &&
               !ground().blocks(below);
    }

    /// Whether it lies in three by three columns that are charred through, level or in steps. So does a floor or a
    /// roof, but no branch.
    bool is_in_charred_sheet(Int3 voxel) const {
        if (!is_charred_through(voxel)) return false;
        const Box around{{-1, -1, 0}, {1, 1, 0}};
        const auto is_sheet = [&](Int3 middle) {
            bool is_whole = true;
            around.for_each([&](Int3 way) {
                const Int3 at = middle + way;
                is_whole = is_whole && (is_charred_through(at) || is_charred_through(at + downwards) ||
                                        is_charred_through(at - downwards));
            });
            return is_whole;
        };
        bool found = false;
        around.for_each([&](Int3 way) { found = found || is_sheet(voxel + way); });
        return found;
    }

    /// All that is charred through and touches it goes too.
    void drop_sheet(Int3 seed) {
        std::vector<Int3> voxels{seed};
        crumbled_.insert(seed);
        space::flood_fill<space::FillOrder::depth_first>(voxels, [&](Int3 voxel) {
            Box{voxel, voxel}.grown(1).for_each([&](Int3 next) {
                if (is_charred_through(next) && crumbled_.insert(next).second) voxels.push_back(next);
            });
            return true;
        });
    }

    /// Finds the sound voxels that are joined to one. If only charred ones hold them, and too few, those give way.
    void weigh(Int3 seed) {
        const std::uint32_t part = parts_[seed] = ++part_count_;
        std::vector<Int3> voxels{seed};
        std::vector<Int3> under;
        std::vector<Int3> beside;
        const bool is_loose = space::flood_fill<space::FillOrder::depth_first>(voxels, [&](Int3 voxel) {
            for (const Int3 face : space::face_steps) {
                const Int3 next = voxel + face;
                if (is_weak(next)) (face == downwards ? under : beside).push_back(next);
                if (!is_sound(next) || parts_[next] == part) continue;
                // A search that left voxels of its part unmarked had found the ground.
                if (parts_[next] != 0) return false;
                parts_[next] = part;
                voxels.push_back(next);
            }
            return voxel.z > 0 && voxels.size() <= load_voxels_max;
        });
        if (!is_loose) return;
        const std::vector<Int3>& supports = under.empty() ? beside : under;
        std::int64_t borne = 0;
        for (const Int3 support : supports) borne += fuel_at(support).bears;
        if (std::ssize(voxels) * Fixed::unit <= borne) return;
        for (const Int3 support : supports) give_way(support);
    }

    /// The charred skin around a support goes with it, and so does all that is charred straight below.
    void give_way(Int3 support) {
        Box{support - Int3{1, 1, 0}, support + Int3{1, 1, 0}}.for_each([&](Int3 voxel) {
            while (is_weak(voxel) && crumbled_.insert(voxel).second) voxel = voxel + downwards;
        });
    }

    const Rules* rules_;
    Surroundings surroundings_;
    bool can_fall_;
    /// The number of the search that reached each voxel, from 1.
    space::VoxelMarks<std::uint32_t> parts_;
    std::uint32_t part_count_ = 0;
    std::set<Int3> crumbled_;
};

void crumble(Tick& tick, const Rules& rules, const terrain::Edited& edited) {
    if (edited.cause != terrain::Cause::burn) return;
    Crumbling crumbling(tick, rules);
    for (const terrain::Patch& patch : edited.replaced)
        patch.box.for_each([&](Int3 voxel) { crumbling.consider(voxel); });
    terrain::Edit edit{.cause = terrain::Cause::burn};
    for (const Int3 voxel : crumbling.crumbled()) edit.patches.push_back({{voxel, voxel}, {}});
    if (!edit.patches.empty()) tick.send(std::move(edit));
}

}  // namespace

void declare_crumbling(Setup& setup, const Rules& rules) {
    setup.on<terrain::Edited>([&rules](Tick& tick, const terrain::Edited& edited) { crumble(tick, rules, edited); });
}

}  // namespace retick::fire
