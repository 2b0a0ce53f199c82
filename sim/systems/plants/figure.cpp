#include "sim/systems/plants/figure.hpp"

#include <algorithm>
#include <array>

#include "sim/engine/math/one.hpp"
#include "sim/space/flood_fill.hpp"
#include "sim/systems/plants/skeleton.hpp"

namespace retick::plants {
namespace {

/// In voxels. A thinner branch is a line of single voxels.
constexpr Fixed twig_radius = Fixed::ratio(3, 4);
constexpr std::uint32_t bark_mark_colour = 0x3a3632;

/// A later part covers an earlier one.
enum class Part : std::uint8_t { none, dark_leaf, middle_leaf, light_leaf, twig, wood };

/// The parts of one tree in a dense box, whose origin is the tree's foot.
class Block {
public:
    explicit Block(const Box& box) : box_(box), size_(box.size()), parts_(box.volume()) {}

    const Box& box() const { return box_; }
    void add(Int3 at, Part part) {
        if (box_.contains(at)) parts_[index(at)] = std::max(parts_[index(at)], part);
    }
    /// Calls `visit(Int3, Part)`, in order of x, y and z, for the voxels that faces join to the origin.
    template <class Visit>
    void for_each_joined(Visit&& visit) const {
        const std::vector<bool> joined = flood();
        std::size_t next = 0;
        box_.for_each([&](Int3 at) {
            if (parts_[next] != Part::none && joined[next]) visit(at, parts_[next]);
            ++next;
        });
    }

private:
    std::size_t index(Int3 at) const {
        const Int3 within = at - box_.low;
        return (static_cast<std::size_t>(within.x) * size_.y + within.y) * size_.z + within.z;
    }
    std::vector<bool> flood() const {
        std::vector<bool> joined(parts_.size());
        std::vector<Int3> reached{{}};
        joined[index({})] = true;
        space::flood_fill(reached, [&](Int3 from) {
            for (const Int3 face : space::face_steps) {
                const Int3 at = from + face;
                if (!box_.contains(at) || parts_[index(at)] == Part::none || joined[index(at)]) continue;
                joined[index(at)] = true;
                reached.push_back(at);
            }
            return true;
        });
        return joined;
    }

    Box box_;
    Int3 size_;
    std::vector<Part> parts_;
};

/// An egg of leaves, in voxels.
struct Cluster {
    Vec3 centre;
    Fixed radius;
    Fixed half_height;

    Box box() const {
        const Vec3 half{radius, radius, half_height};
        return {(centre - half).cell(), (centre + half).cell()};
    }
};

Cluster cluster_of(const Node& node, const Seedling& seedling) {
    const Fixed radius = std::max(one, node.foliage * seedling.species->cluster_radius * seedling.height);
    return {node.at, radius, std::max(one, radius * seedling.species->cluster_height)};
}

/// Scales a skeleton to voxels, and gives it a root that reaches down to the ground on a slope.
Skeleton in_voxels(Skeleton skeleton, int height) {
    const Fixed scale = Fixed::ratio(height, skeleton_height);
    for (Node& node : skeleton) {
        // The trunk swells by up to a half as it nears the ground.
        const Fixed nearness = std::clamp(one - node.at.z / (skeleton_height / 10), Fixed{}, one);
        node.radius = node.radius * scale * (one + nearness * nearness / 2);
        node.at = node.at * scale + Vec3::centre_of({});
    }
    const Node foot = skeleton.front();
    skeleton.push_back({.at = foot.at - Vec3{.z = foot.radius}, .radius = foot.radius});
    return skeleton;
}

void add_ball(Block& block, Vec3 centre, Fixed radius) {
    const Vec3 half{radius, radius, radius};
    Box{(centre - half).cell(), (centre + half).cell()}.for_each([&](Int3 at) {
        const Vec3 way = Vec3::centre_of(at) - centre;
        if (wide_dot(way, way) <= std::int64_t{radius.raw} * radius.raw) block.add(at, Part::wood);
    });
}

void add_segment(Block& block, const Node& from, const Node& to) {
    const Part core = to.radius < twig_radius ? Part::twig : Part::wood;
    // A twig does not swell to the girth of the limb that it leaves.
    const Fixed first_radius = std::min(from.radius, to.radius * Fixed::ratio(3, 2));
    const int steps = length(to.at - from.at).floor() + 1;
    Int3 cell = from.at.cell();
    block.add(cell, core);
    for (int step = 1; step <= steps; ++step) {
        const Fixed along = Fixed::ratio(step, steps);
        const Vec3 at = from.at + (to.at - from.at) * along;
        // One axis at a time, so that the line is joined by faces.
        for (const auto axis : {&Int3::z, &Int3::x, &Int3::y}) {
            while (cell.*axis != at.cell().*axis) {
                cell.*axis += cell.*axis < at.cell().*axis ? 1 : -1;
                block.add(cell, core);
            }
        }
        if (core == Part::wood) add_ball(block, at, lerp(first_radius, to.radius, along));
    }
}

/// Leaves thin out towards a cluster's rim. Each cluster has a tone of its own, and is lighter on top.
void add_cluster(Block& block, const Cluster& cluster, const Seedling& seedling, Random own) {
    const Fixed tone = own.between(-one, one) / 2;
    const Box box = cluster.box().clipped(block.box());
    std::vector<Fixed> ups;
    for (int z = box.low.z; z <= box.high.z; ++z)
        ups.push_back((Vec3::centre_of({0, 0, z}).z - cluster.centre.z) / cluster.half_height);
    const auto add_leaf = [&](Int3 at, Vec3 unit, Random column) {
        const Fixed out = dot(unit, unit);
        if (out > one) return;
        // The draw belongs to the voxel, so clusters that overlap keep the same gaps open.
        const Random leaf = column.with(at.z);
        if (!leaf.chance(seedling.species->leaf_density * (one - out * out / 2))) return;
        const Fixed light = tone + unit.z / 2 + leaf.with(1).between(-one, one) / 3;
        constexpr Fixed step = Fixed::ratio(1, 4);
        block.add(at, light < -step ? Part::dark_leaf : light < step ? Part::middle_leaf : Part::light_leaf);
    };
    Box{box.low, {box.high.x, box.high.y, std::min(box.low.z, box.high.z)}}.for_each([&](Int3 at) {
        const Vec3 way = Vec3::centre_of(at) - cluster.centre;
        const Vec3 level{way.x / cluster.radius, way.y / cluster.radius, {}};
        if (dot(level, level) > one) return;
        const Random column = seedling.random.at(at.x, at.y);
        for (const Fixed up : ups) {
            add_leaf(at, {level.x, level.y, up}, column);
            ++at.z;
        }
    });
}

/// Marks are dashes that run round the trunk.
bool is_marked(const Seedling& seedling, Int3 at) {
    constexpr int dash = 3;
    const Int3 place = at + seedling.foot;
    const Int3 stretch{(place.x + place.z) / dash, (place.y + 2 * place.z) / dash, place.z};
    return seedling.random.with(2).at(stretch).chance(seedling.species->bark_marks);
}

terrain::Voxel voxel_of(const Seedling& seedling, Int3 at, Part part) {
    const Species& species = *seedling.species;
    if (part == Part::twig) return {species.twig};
    if (part == Part::wood) return {species.wood, is_marked(seedling, at) ? terrain::painted | bark_mark_colour : 0};
    const int shade = static_cast<int>(part) - static_cast<int>(Part::dark_leaf);
    return {species.foliage, terrain::painted | seedling.palette[shade]};
}

}  // namespace

Figure grow_figure(const Seedling& seedling, const Box& bounds) {
    const Skeleton skeleton = in_voxels(grow_skeleton(*seedling.species, seedling.random), seedling.height);
    Box reach;
    for (const Node& node : skeleton) {
        reach = reach.joined(Box{node.at.cell(), node.at.cell()}.grown(node.radius.floor() * 2 + 2));
        if (node.foliage.raw > 0) reach = reach.joined(cluster_of(node, seedling).box());
    }
    Block block(reach.clipped({bounds.low - seedling.foot, bounds.high - seedling.foot}));
    for (int index = 0; index < std::ssize(skeleton); ++index) {
        const Node& node = skeleton[index];
        add_segment(block, skeleton[node.parent], node);
        if (node.foliage.raw > 0)
            add_cluster(block, cluster_of(node, seedling), seedling, seedling.random.with(5).with(index));
    }

    Figure figure{.species = seedling.species, .foot = seedling.foot};
    block.for_each_joined([&](Int3 at, Part part) {
        figure.voxels.push_back({seedling.foot + at, voxel_of(seedling, at, part), part < Part::twig});
    });
    return figure;
}

}  // namespace retick::plants
