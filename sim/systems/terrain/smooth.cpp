#include <algorithm>
#include <array>
#include <vector>

#include "sim/systems/terrain/commands.hpp"
#include "sim/systems/terrain/editor.hpp"

namespace retick::terrain {
namespace {

/// More than half of the 27 voxels of a neighbourhood.
constexpr int majority = 14;
constexpr std::size_t smoothed_leaves_per_task = 8;

/// Works out what the filter changes, from terrain that none of it has reached yet.
class Smoother {
public:
    Smoother(const View& view, const Materials& materials)
        : voxels_(view), materials_(&materials), world_(view.world().bounds()) {}

    std::vector<Patch> changes_in(const Box& cells) const {
        std::vector<Patch> patches;
        if (is_all_alike(cells.grown(1))) return patches;
        cells.for_each([&](Int3 cell) {
            int solids = 0;
            for_each_solid_around(cell, [&](Int3 /*at*/) { ++solids; });
            if ((solids >= majority) == is_solid(cell)) return;
            append_voxel(patches, cell, solids >= majority ? commonest_around(cell) : Voxel{});
        });
        return patches;
    }

private:
    bool is_solid(Int3 cell) const { return materials_->is_solid(voxels_.materials.at(cell)); }

    /// A short cut for the depths and the sky.
    bool is_all_alike(const Box& box) const {
        const bool solid = is_solid(box.clipped(world_).low);
        bool alike = true;
        voxels_.materials.layout().for_each_chunk(box, [&](ChunkId leaf) {
            const std::optional<MaterialId> id = voxels_.materials.uniform(leaf);
            alike = alike && id && materials_->is_solid(*id) == solid;
        });
        return alike;
    }

    /// The world's edge stands for what lies beyond it, so that level ground stays level up to the walls.
    template <class Visit>
    void for_each_solid_around(Int3 cell, Visit&& visit) const {
        Box{cell, cell}.grown(1).for_each([&](Int3 near) {
            const Int3 at = lowest(highest(near, world_.low), world_.high);
            if (is_solid(at)) visit(at);
        });
    }

    Voxel commonest_around(Int3 cell) const {
        std::array<std::uint8_t, Materials::id_count> votes{};
        for_each_solid_around(cell, [&](Int3 at) { ++votes[voxels_.materials.at(at)]; });
        // Of equal counts this finds the first, which is the lowest id.
        Voxel voxel{static_cast<MaterialId>(std::ranges::max_element(votes) - votes.begin())};
        for_each_solid_around(cell, [&](Int3 at) {
            if (voxels_.materials.at(at) == voxel.material) voxel.colour = voxels_.colours.at(at);
        });
        return voxel;
    }

    Voxels voxels_;
    const Materials* materials_;
    Box world_;
};

bool smooth(Tick& tick, const Box& box, const Materials& materials) {
    const Layout layout = tick.read(material).layout();
    std::vector<Box> parts;
    layout.for_each_chunk(box, [&](ChunkId leaf) { parts.push_back(layout.cells(leaf).clipped(box)); });
    const Smoother smoother(tick, materials);
    std::vector<std::vector<Patch>> changes(parts.size());
    tick.parallel_for(
        parts.size(), [&](std::size_t index) { changes[index] = smoother.changes_in(parts[index]); },
        smoothed_leaves_per_task);
    std::vector<Patch> patches;
    for (const std::vector<Patch>& some : changes) patches.insert(patches.end(), some.begin(), some.end());
    return Editor(tick, Cause::tool).apply(patches);
}

}  // namespace

Command smooth_command(const Materials& materials) {
    return {.name = "smooth",
            .about = "Makes each voxel of a box solid if at least 14 of the 27 around it are, and else not",
            .parameters = {Parameter::box("box", "what to smooth")},
            .apply = [&materials](Tick& tick, const Value& arguments) {
                if (!smooth(tick, arguments["box"].box(), materials)) tick.decline("the box is already smooth");
            }};
}

}  // namespace retick::terrain
