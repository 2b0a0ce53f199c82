#include "sim/systems/collapse/foliage.hpp"

#include <algorithm>
#include <utility>

#include "sim/space/flood_fill.hpp"

namespace retick::collapse {
namespace {

class Canopy {
public:
    Canopy(std::span<const terrain::Loosen> chunks, const std::function<Hold(Int3)>& hold_of) : hold_of_(&hold_of) {
        for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk) {
            for (const Int3 cell : chunks[chunk].voxels) reach_from({cell, chunk}, 0);
        }
    }

    std::vector<Leaf> divide(std::size_t tuft_max) && {
        keep_tufts(tuft_max);
        // Whatever is nearer to a voxel than its chunk lies within twice that distance of the chunk.
        for (int depth = 4;; depth *= 2) {
            for (; spread_ < reached_.size() && depths_[reached_[spread_].at] < 2 * depth; ++spread_)
                reach_from(reached_[spread_], depths_[reached_[spread_].at]);
            std::vector<Leaf> falling = nearer_to_chunks();
            if (spread_ == reached_.size() || falling.empty() || depths_[falling.back().at] < depth) return falling;
        }
    }

private:
    bool touches_standing(Int3 cell) const {
        return std::ranges::any_of(space::face_steps,
                                   [&](Int3 step) { return (*hold_of_)(cell + step) == Hold::standing; });
    }

    void reach_from(Leaf from, int depth) {
        for (const Int3 step : space::face_steps) {
            const Int3 next = from.at + step;
            if ((*hold_of_)(next) != Hold::foliage || depths_[next] != 0) continue;
            depths_[next] = depth + 1;
            reached_.push_back({next, from.chunk});
        }
    }

    void keep_tufts(std::size_t tuft_max) {
        // For each voxel, the number of the fill that came to it. One that meets an earlier fill is in a large patch.
        space::VoxelMarks<std::size_t> fills;
        space::VoxelMarks<bool> stays;
        std::size_t number = 0;
        for (const Leaf& seed : reached_) {
            if (fills[seed.at] != 0) continue;
            fills[seed.at] = ++number;
            std::vector<Int3> tuft{seed.at};
            const bool is_small = space::flood_fill(tuft, [&](Int3 cell) {
                for (const Int3 step : space::face_steps) {
                    if ((*hold_of_)(cell + step) != Hold::foliage || fills[cell + step] == number) continue;
                    if (fills[cell + step] != 0) return false;
                    fills[cell + step] = number;
                    tuft.push_back(cell + step);
                }
                return tuft.size() <= tuft_max;
            });
            if (!is_small ||
                std::ranges::none_of(tuft, [&](Int3 cell) { return cell.z == 0 || touches_standing(cell); }))
                continue;
            for (const Int3 cell : tuft) stays[cell] = true;
        }
        std::erase_if(reached_, [&](const Leaf& leaf) { return stays[leaf.at]; });
    }

    /// Of what has been reached, in the same order. A tie stays.
    std::vector<Leaf> nearer_to_chunks() {
        space::VoxelMarks<int> distances;
        std::vector<Int3> held;
        for (const Leaf& leaf : reached_) {
            if (!touches_standing(leaf.at)) continue;
            distances[leaf.at] = 1;
            held.push_back(leaf.at);
        }
        space::flood_fill(held, [&](Int3 cell) {
            const int distance = distances[cell];
            for (const Int3 step : space::face_steps) {
                if (depths_[cell + step] == 0 || distances[cell + step] != 0) continue;
                distances[cell + step] = distance + 1;
                held.push_back(cell + step);
            }
            return true;
        });
        std::vector<Leaf> falling = reached_;
        std::erase_if(falling, [&](const Leaf& leaf) {
            return distances[leaf.at] != 0 && distances[leaf.at] <= depths_[leaf.at];
        });
        return falling;
    }

    const std::function<Hold(Int3)>* hold_of_;
    /// Nearest first. Those before `spread_` have had their neighbours added.
    std::vector<Leaf> reached_;
    std::size_t spread_ = 0;
    /// The steps from the nearest chunk, or 0.
    space::VoxelMarks<int> depths_;
};

}  // namespace

std::vector<Leaf> falling_foliage(std::span<const terrain::Loosen> chunks, const std::function<Hold(Int3)>& hold_of,
                                  std::size_t tuft_max) {
    return Canopy(chunks, hold_of).divide(tuft_max);
}

}  // namespace retick::collapse
