#include <algorithm>

#include "sim/systems/fire/things.hpp"

namespace retick::fire {

Lattice::Lattice(const space::Occupant& occupant) : shape_(occupant.shape), material_(occupant.material) {
    if (shape_) {
        cells = shape_->cells;
        side = shape_->cell_side;
        pose = occupant.pose;
        return;
    }
    constexpr int cells_across_max = 16;
    const Vec3 size = occupant.bounds.size();
    side = std::max({std::min({size.x, size.y, size.z, Fixed::whole(1)}),
                     std::max({size.x, size.y, size.z}) / cells_across_max, Fixed::ratio(1, 64)});
    const Vec3 counts = size / side;
    cells = Box::of_size(highest({counts.x.round(), counts.y.round(), counts.z.round()}, {1, 1, 1}));
    // Bounds do not turn with their thing, but one cube may.
    if (is_single()) pose = occupant.pose;
    pose.origin = occupant.bounds.middle() - pose.direction(Vec3::of(cells.size()) * side / 2);
}

MaterialId Lattice::at(Int3 cell) const {
    if (!cells.contains(cell)) return air;
    if (shape_) return shape_->at(cell).material;
    return cells.grown(-1).contains(cell) ? air : material_;
}

}  // namespace retick::fire
