#include "sim/systems/water/medium.hpp"

#include "sim/space/media.hpp"
#include "sim/systems/water/fields.hpp"

namespace retick::water {
namespace {

class MediumReader final : public space::WaterMedium {
public:
    explicit MediumReader(const View& view) : pools_(view), currents_(view), tiles_(view.read(volume).layout()) {}

    Pool pool_at(Int3 voxel) const override { return pools_.at(voxel.x, voxel.y, pools_.layer_of(voxel)); }
    Pool top_pool(int x, int y) const override { return pools_.top(x, y); }
    Fixed share_of(Int3 voxel) const override { return {pools_.depth_in(voxel)}; }
    Vec3 velocity_at(Int3 voxel) const override { return currents_.velocity(voxel); }
    bool may_reach(const Box& voxels) const override {
        bool found = false;
        tiles_.for_each_chunk({{voxels.low.x, voxels.low.y, 0}, {voxels.high.x, voxels.high.y, 0}}, [&](ChunkId tile) {
            const Int3 corner = tiles_.origin(tile);
            found = found || pools_.is_in_tile_of(corner.x, corner.y);
        });
        return found;
    }

private:
    Pools pools_;
    Currents currents_;
    Layout tiles_;
};

}  // namespace

void provide_medium(Setup& setup) {
    space::provide<space::WaterMedium, MediumReader>(setup,
                                                     {volume, floor, ceiling, flow_x, flow_y, velocity_x, velocity_y});
}

}  // namespace retick::water
