#pragma once

#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "sim/space/ground.hpp"
#include "sim/space/hand_overs.hpp"

namespace retick::space {

/// The terrain, with the voxels that one system lays on it in one turn. It finds a place for each, and then hands them
/// all to the terrain. Distances are in voxels.
class Heap {
public:
    /// For a distance that has no bound.
    static constexpr int unlimited = std::numeric_limits<int>::max();

    /// `obstacles` says what is in a voxel's way. With `solid`, a voxel may take the place of grass or leaves.
    Heap(const View& view, VoxelFilter obstacles) : ground_(view), obstacles_(obstacles) {}

    /// From now on a voxel for which `is_taken` holds is an obstacle too, such as one that a body lies in.
    void keep_out_of(std::function<bool(Int3)> is_taken) { is_taken_ = std::move(is_taken); }

    /// Whether a voxel lies in the world, and holds no obstacle and nothing that was laid.
    bool is_free(Int3 cell) const { return ground_.bounds().contains(cell) && !bears(cell); }
    /// The first free voxel from `cell` upwards, if it is no more than `climb_max` higher.
    std::optional<Int3> free_above(Int3 cell, int climb_max = unlimited) const;
    /// Where a voxel stops if it drops from `cell`, if that is no more than `drop_max` lower.
    std::optional<Int3> floor_below(Int3 cell, int drop_max = unlimited) const;
    /// Where a voxel at `cell` ends if it drops and then rolls downhill, by no more than `drop_max` at a time. That
    /// spreads a heap to about `slope`, the tangent of its angle of repose, which is from 1/8 to 1.
    Int3 tumble(Int3 cell, int drop_max, Random random, Fixed slope = Fixed::whole(1)) const;

    /// Lays one voxel, which is not air, in a free place.
    void lay(Int3 cell, terrain::Voxel voxel, terrain::StrokeId stroke = 0);
    /// Lays the voxels of one thing so that it keeps its form. Each takes its own place or the first free one above,
    /// and those that then hang on nothing drop. It returns those for which the world has no room.
    std::vector<terrain::Voxel> lay_together(std::span<const terrain::LooseVoxel> voxels, terrain::StrokeId stroke = 0);

    /// Hands all that was laid to the terrain, out of one of this system's accounts.
    void hand_over(Tick& tick, const Account& from) &&;

private:
    bool bears(Int3 cell) const {
        return cell.z < 0 || ground_.holds(cell, obstacles_) || laid_.contains(cell) || (is_taken_ && is_taken_(cell));
    }
    std::optional<Int3> lower_along(Int3 cell, Int3 step, int drop_max, Fixed slope) const;

    Ground ground_;
    VoxelFilter obstacles_;
    std::function<bool(Int3)> is_taken_;
    std::set<Int3> laid_;
    std::map<terrain::StrokeId, std::vector<terrain::Patch>> patches_;
};

}  // namespace retick::space
