#include "sim/systems/fire/medium.hpp"

#include <algorithm>
#include <vector>

#include "sim/space/flood_fill.hpp"
#include "sim/space/media.hpp"
#include "sim/systems/fire/fields.hpp"

namespace retick::fire {
namespace {

class MediumReader final : public space::FireMedium {
public:
    explicit MediumReader(const View& view) : flames_(view), flame_(view.read(flame)), heat_(view.read(heat)) {}

    Fixed flame_at(Int3 voxel) const override { return flames_.strength(voxel); }
    Fixed heat_at(Int3 voxel) const override {
        Fixed most = std::max(flames_.strength(voxel), Fixed::ratio(heat_.at(voxel), ignition_heat));
        for (const Int3 step : space::face_steps) most = std::max(most, flames_.strength(voxel + step));
        return std::min(most, Fixed::whole(1));
    }
    Fixed smoke_at(Int3 voxel) const override {
        return flame_.layout().contains(voxel) ? flames_.smoke_at(voxel) : Fixed{};
    }
    std::vector<Int3> fires() const override {
        std::vector<Int3> found;
        for (const ChunkId leaf : flame_.field().stored_chunks()) {
            const auto cells = flame_.leaf(leaf);
            const auto first = std::ranges::find_if(cells, [](std::uint8_t strength) { return strength != 0; });
            if (first == cells.end()) continue;
            found.push_back(flame_.layout().origin(leaf) +
                            Layout::offset_in_leaf(static_cast<int>(first - cells.begin())));
        }
        return found;
    }

private:
    Flames flames_;
    Grid3<std::uint8_t>::Reader flame_;
    Grid3<std::uint16_t>::Reader heat_;
};

}  // namespace

void provide_medium(Setup& setup) {
    space::provide<space::FireMedium, MediumReader>(setup, {flame, heat, smoke});
}

}  // namespace retick::fire
