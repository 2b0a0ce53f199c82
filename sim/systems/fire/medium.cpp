#include "sim/systems/fire/medium.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "sim/engine/state/draft.hpp"
#include "sim/space/flood_fill.hpp"
#include "sim/space/media.hpp"
#include "sim/systems/fire/plume.hpp"

namespace retick::fire {
namespace {

class MediumReader final : public space::FireMedium {
public:
    explicit MediumReader(const View& view)
        : flames_{view.read(flame), view.read(thing_flame)},
          heat_(view.read(heat)),
          smoke_(view.read(smoke)),
          cells_(view, smoke_cell) {}

    Fixed flame_at(Int3 voxel) const override {
        return Fixed::from_raw(std::max(flames_[0].at(voxel), flames_[1].at(voxel)) * Fixed::unit / full_flame);
    }
    Fixed heat_at(Int3 voxel) const override {
        Fixed most = std::max(flame_at(voxel), Fixed::ratio(heat_.at(voxel), ignition_heat));
        for (const Int3 step : space::face_steps) most = std::max(most, flame_at(voxel + step));
        return std::min(most, Fixed::whole(1));
    }
    Fixed smoke_at(Int3 voxel) const override { return thickness_at(smoke_, cells_, voxel); }
    std::vector<Int3> fires() const override {
        std::vector<Int3> found;
        for (const auto& grid : flames_) {
            for (const ChunkId leaf : grid.field().stored_chunks()) {
                if (&grid != flames_.data() && holds_any(flames_[0], leaf)) continue;
                const auto cells = grid.leaf(leaf);
                const auto first = std::ranges::find_if(cells, [](std::uint8_t strength) { return strength != 0; });
                if (first == cells.end()) continue;
                found.push_back(grid.layout().origin(leaf) +
                                Layout::offset_in_leaf(static_cast<int>(first - cells.begin())));
            }
        }
        return found;
    }

private:
    /// Of the terrain, and of things.
    std::array<Grid3<std::uint8_t>::Reader, 2> flames_;
    Grid3<std::uint16_t>::Reader heat_;
    Grid3<std::uint16_t>::Reader smoke_;
    space::AirCells cells_;
};

}  // namespace

void provide_medium(Setup& setup) {
    space::provide<space::FireMedium, MediumReader>(setup, {flame, thing_flame, heat, smoke});
}

}  // namespace retick::fire
