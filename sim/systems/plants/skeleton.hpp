#pragma once

#include <span>
#include <vector>

#include "sim/engine/math/random.hpp"
#include "sim/engine/math/vec3.hpp"
#include "sim/systems/plants/species.hpp"

namespace retick::plants {

/// Every skeleton is grown this tall, with its foot at the origin, and is scaled when it becomes voxels. So a tree has
/// one shape at any size.
inline constexpr int skeleton_height = 128;

/// The far end of one segment of a branch.
struct Node {
    Vec3 at;
    /// An earlier node. The root, node 0, is its own parent.
    int parent = 0;
    /// The size of its cluster of leaves beside the species' own; 0 if it has none.
    Fixed foliage;
    Fixed radius;
};

using Skeleton = std::vector<Node>;

/// The branches of one tree, with their thickness and the places of their leaves.
Skeleton grow_skeleton(const Species& species, Random random);

struct Colonising {
    /// The length of a new segment.
    Fixed segment;
    /// An attractor is used up once a node is this near.
    Fixed kill_radius;
    /// Added to each new segment's direction, which has length 1.
    Vec3 bias;
    /// The most by which chance turns that direction, along each axis.
    Fixed jitter;
    /// Earlier nodes do not sprout.
    int first_bud = 0;
};

/// Space colonisation (Runions, Lane and Prusinkiewicz, 2007). In each round every attractor pulls on its nearest node,
/// the lowest index on a tie, and every node that is pulled grows one segment.
void colonise(Skeleton& skeleton, std::span<const Vec3> attractors, const Colonising& rule, Random random);

/// The pipe model: all tips are equally thick, and a node's cross-section is the sum of its children's.
void thicken(Skeleton& skeleton, Fixed root_radius);

}  // namespace retick::plants
