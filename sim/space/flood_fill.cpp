#include "sim/space/flood_fill.hpp"

#include <utility>

namespace retick::space {

std::vector<Int3> connected_voxels(Int3 seed, const std::function<bool(Int3)>& belongs, std::size_t limit) {
    std::vector<Int3> reached;
    VoxelMarks<bool> seen;
    const auto reach = [&](Int3 voxel) {
        if (reached.size() < limit && !std::exchange(seen[voxel], true) && belongs(voxel)) reached.push_back(voxel);
    };
    reach(seed);
    flood_fill(reached, [&](Int3 voxel) {
        for (const Int3 step : face_steps) reach(voxel + step);
        return reached.size() < limit;
    });
    return reached;
}

}  // namespace retick::space
