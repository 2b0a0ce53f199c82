#include "sim/systems/plants/skeleton.hpp"

#include <algorithm>
#include <limits>

#include "sim/engine/math/noise.hpp"
#include "sim/engine/math/one.hpp"

namespace retick::plants {
namespace {

constexpr Fixed full_height = Fixed::whole(skeleton_height);
constexpr int segment_length = 3;
constexpr int rounds_max = 200;
/// A node that is pulled both ways would sprout for ever.
constexpr int children_max = 3;

constexpr Fixed percent(int hundredths) {
    return Fixed::ratio(hundredths, 100);
}

Vec3 within_cube(Random random, Fixed half_side) {
    const auto part = [&](int axis) { return random.with(axis).between(-half_side, half_side); };
    return {part(0), part(1), part(2)};
}

int add_node(Skeleton& skeleton, int parent, Vec3 at, Fixed foliage = {}) {
    skeleton.push_back({.at = at, .parent = parent, .foliage = foliage});
    return static_cast<int>(skeleton.size()) - 1;
}

/// The number of tips that each node carries.
std::vector<int> count_tips(const Skeleton& skeleton) {
    std::vector<int> tips(skeleton.size());
    for (std::size_t node = skeleton.size(); node-- > 0;) {
        tips[node] = std::max(tips[node], 1);
        if (node > 0) tips[skeleton[node].parent] += tips[node];
    }
    return tips;
}

/// A chain of nodes in which node n is n segments up.
Skeleton grow_trunk(const Species& species, Fixed height, Random random) {
    Skeleton skeleton(1);
    for (int node = 1; Fixed::whole(node * segment_length) <= height; ++node) {
        const Fixed z = Fixed::whole(node * segment_length);
        const auto wander = [&](int axis) {
            return gradient_noise(random.with(axis), z / (skeleton_height / 2), Fixed{}) * species.crookedness *
                   skeleton_height;
        };
        add_node(skeleton, node - 1, {wander(0), wander(1), z});
    }
    return skeleton;
}

/// The space that a colonising tree fills: an egg, with lobes.
class Crown {
public:
    Crown(const Species& species, Random random)
        : radius_(species.crown_radius * skeleton_height),
          base_(species.crown_base * skeleton_height),
          top_(full_height - species.cluster_radius * species.cluster_height * skeleton_height),
          waist_(lerp(base_, top_, percent(36))),
          random_(random) {}

    Fixed base() const { return base_; }

    /// More lie near the surface than within, as the light does.
    Vec3 attractor(int index) const {
        Vec3 ball;
        for (int attempt = 0; ball == Vec3{} || length(ball) > one; ++attempt)
            ball = within_cube(random_.with(index).with(attempt), one);
        const Vec3 way = normalised(ball);
        const Fixed lobe = gradient_noise(random_, way * percent(170) + Vec3::centre_of({}));
        const Vec3 at = way * (sqrt(length(ball)) * std::min(percent(92) + lobe * percent(45), percent(108)));
        return {at.x * radius_, at.y * radius_, std::min(top_, waist_ + at.z * half_height(at.z.raw > 0))};
    }
    /// 0 in the middle, and about 1 at the surface.
    Fixed outwardness(Vec3 at) const {
        return length({at.x / radius_, at.y / radius_, (at.z - waist_) / half_height(at.z > waist_)});
    }

private:
    Fixed half_height(bool upper) const { return std::max(one, upper ? top_ - waist_ : waist_ - base_); }

    Fixed radius_;
    Fixed base_;
    Fixed top_;
    Fixed waist_;
    Random random_;
};

Skeleton grow_colonising(const Species& species, Random random) {
    const Crown crown(species, random.with(1));
    Skeleton skeleton = grow_trunk(species, species.leader * skeleton_height, random.with(2));
    std::vector<Vec3> attractors(species.attractors);
    for (int index = 0; index < species.attractors; ++index) attractors[index] = crown.attractor(index);
    const Colonising rule{
        .segment = Fixed::whole(segment_length),
        .kill_radius = Fixed::whole(2 * segment_length),
        .bias = {.z = -species.droop * percent(60)},
        .jitter = percent(25),
        .first_bud = std::min(crown.base().floor() / segment_length, static_cast<int>(skeleton.size()) - 1)};
    colonise(skeleton, attractors, rule, random.with(3));

    // Leaves keep to the ends of twigs in the outer shell, so that the limbs show and the trunk stays bare.
    std::vector<bool> is_tip(skeleton.size(), true);
    for (const Node& node : skeleton) is_tip[node.parent] = false;
    for (int index = 1; index < std::ssize(skeleton); ++index) {
        Node& node = skeleton[index];
        if (is_tip[index] && crown.outwardness(node.at) > percent(55))
            node.foliage = random.with(4).with(index).between(percent(75), percent(125));
    }
    return skeleton;
}

/// One flat, sagging bough of a conifer, with a pair of side shoots at every other node.
void add_bough(Skeleton& skeleton, int from, Fixed turns, Fixed reach, Fixed droop) {
    const Vec3 start = skeleton[from].at;
    const Vec3 out{cos(turns), sin(turns), {}};
    const Vec3 across{-out.y, out.x, {}};
    const int count = std::max(1, (reach / segment_length).round());
    for (int step = 1; step <= count; ++step) {
        const Fixed along = Fixed::ratio(step, count);
        // It falls steeply from the trunk and levels out towards its tip.
        const Fixed sag = droop * reach * along * (percent(150) - along * percent(70));
        const Vec3 at = start + out * (reach * along) - Vec3{.z = sag};
        const bool is_bare = along < percent(25);
        from = add_node(skeleton, from, at, is_bare ? Fixed{} : percent(115) - along * percent(45));
        const Fixed shoot = reach * (one - along) * percent(42);
        if (is_bare || step % 2 != 0 || shoot < Fixed::whole(2)) continue;
        for (const int side : {-1, 1}) {
            const Vec3 way = (across * side + out * percent(55) - Vec3{.z = droop}) * (shoot / 2);
            add_node(skeleton, add_node(skeleton, from, at + way, percent(90)), at + way * 2, percent(70));
        }
    }
}

Skeleton grow_tiered(const Species& species, Random random) {
    constexpr int boughs = 7;
    constexpr int tufted_nodes = 4;
    Skeleton skeleton = grow_trunk(species, full_height - Fixed::whole(1), random.with(1));
    const int last = static_cast<int>(skeleton.size()) - 1;
    for (int below = 0; below < tufted_nodes; ++below) skeleton[last - below].foliage = percent(35 + 15 * below);
    for (int tier = 0; tier < species.tiers; ++tier) {
        const Random ring = random.with(2).with(tier);
        const Fixed rank = Fixed::ratio(tier, species.tiers);
        // Tiers crowd together towards the top.
        const Fixed up = rank * (percent(120) - rank * percent(20));
        const int node = (lerp(species.crown_base, percent(97), up) * last).round();
        const Fixed reach = species.crown_radius * skeleton_height * (percent(104) - up);
        for (int bough = 0; bough < boughs; ++bough) {
            const Random own = ring.with(bough);
            const Fixed turns = ring.share() + (Fixed::whole(bough) + own.share() / 2) / boughs;
            add_bough(skeleton, node, turns, reach * own.with(1).between(percent(78), percent(105)),
                      species.droop * own.with(2).between(percent(80), percent(120)));
        }
    }
    return skeleton;
}

/// An attractor remembers its nearest node, so that each round it need only look at the nodes that are new.
struct Attractor {
    Vec3 at;
    int nearest = 0;
    std::int64_t distance_squared = std::numeric_limits<std::int64_t>::max();

    void look_at(const Skeleton& skeleton, int first_new) {
        for (int node = first_new; node < std::ssize(skeleton); ++node) {
            const Vec3 way = at - skeleton[node].at;
            if (wide_dot(way, way) >= distance_squared) continue;
            distance_squared = wide_dot(way, way);
            nearest = node;
        }
    }
};

}  // namespace

void colonise(Skeleton& skeleton, std::span<const Vec3> attractors, const Colonising& rule, Random random) {
    std::vector<Attractor> left;
    for (const Vec3 at : attractors) left.push_back({at});
    const std::int64_t kill_squared = std::int64_t{rule.kill_radius.raw} * rule.kill_radius.raw;
    std::vector<int> children;
    int first_new = rule.first_bud;
    for (int round = 0; round < rounds_max && !left.empty(); ++round) {
        for (Attractor& attractor : left) attractor.look_at(skeleton, first_new);
        first_new = static_cast<int>(skeleton.size());
        children.resize(skeleton.size());
        std::erase_if(left, [&](const Attractor& attractor) {
            return attractor.distance_squared <= kill_squared || children[attractor.nearest] == children_max;
        });

        std::vector<Vec3> pulls(skeleton.size());
        std::vector<bool> is_pulled(skeleton.size());
        for (const Attractor& attractor : left) {
            pulls[attractor.nearest] += normalised(attractor.at - skeleton[attractor.nearest].at);
            is_pulled[attractor.nearest] = true;
        }
        for (int node = 0; node < first_new; ++node) {
            if (!is_pulled[node]) continue;
            const Vec3 way =
                normalised(pulls[node]) + rule.bias + within_cube(random.with(round).with(node), rule.jitter);
            add_node(skeleton, node, skeleton[node].at + with_length(way, rule.segment));
            ++children[node];
        }
    }
}

void thicken(Skeleton& skeleton, Fixed root_radius) {
    const std::vector<int> tips = count_tips(skeleton);
    for (std::size_t node = 0; node < skeleton.size(); ++node) {
        const Fixed share = Fixed::from_raw(integer_sqrt((std::uint64_t{1} << 32) * tips[node] / tips[0]));
        skeleton[node].radius = root_radius * share;
    }
}

Skeleton grow_skeleton(const Species& species, Random random) {
    Skeleton skeleton =
        species.habit == Habit::tiered ? grow_tiered(species, random) : grow_colonising(species, random);
    thicken(skeleton, species.trunk_radius * skeleton_height);
    return skeleton;
}

}  // namespace retick::plants
