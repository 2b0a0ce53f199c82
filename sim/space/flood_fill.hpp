#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "sim/engine/state/layout.hpp"

namespace retick::space {

/// The steps from a voxel to the six that share a face with it. Down comes last, so a depth-first fill tries it first.
inline constexpr std::array<Int3, 6> face_steps{{{0, 0, 1}, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, -1}}};

/// From which of the nodes that it has reached a fill goes on.
enum class FillOrder : std::uint8_t {
    /// The oldest, so that it spreads evenly.
    breadth_first,
    /// The newest, so that it runs far and may end early.
    depth_first,
};

/// The flood fill, over any graph. `reached` holds the seeds, and gains each node as it is found. `spread(node)` is
/// called once for each: it marks the neighbours that belong and were not yet marked, appends them to `reached`, and
/// returns false to end the fill. The result is false if it did.
template <FillOrder Order = FillOrder::breadth_first, class Node, class Spread>
bool flood_fill(std::vector<Node>& reached, Spread&& spread) {
    // `spread` is given a copy, as appending moves the nodes.
    if constexpr (Order == FillOrder::breadth_first) {
        for (std::size_t next = 0; next < reached.size(); ++next) {
            if (!spread(Node(reached[next]))) return false;
        }
    } else {
        std::vector<std::size_t> open;
        for (std::size_t listed = 0; listed < reached.size() || !open.empty();) {
            while (listed < reached.size()) open.push_back(listed++);
            const std::size_t next = open.back();
            open.pop_back();
            if (!spread(Node(reached[next]))) return false;
        }
    }
    return true;
}

/// A mark for every voxel, `Mark{}` at first. It takes memory only for the cubes of 8³ that are asked about.
template <class Mark>
class VoxelMarks {
public:
    /// The reference holds as long as this does.
    Mark& operator[](Int3 voxel) {
        const Int3 leaf{voxel.x >> 3, voxel.y >> 3, voxel.z >> 3};
        if (last_ == nullptr || leaf != last_leaf_) last_ = leaves_[leaf].data();
        last_leaf_ = leaf;
        return last_[Layout::index_in_leaf(voxel)];
    }

private:
    std::map<Int3, std::array<Mark, leaf_cells>> leaves_;
    Int3 last_leaf_;
    Mark* last_ = nullptr;
};

/// The voxels that `belongs` accepts and that faces join to `seed`, nearest first, and no more than `limit` of them.
std::vector<Int3> connected_voxels(Int3 seed, const std::function<bool(Int3)>& belongs, std::size_t limit);

}  // namespace retick::space
