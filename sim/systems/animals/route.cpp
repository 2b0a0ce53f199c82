#include "sim/systems/animals/route.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <queue>
#include <set>
#include <utility>
#include <vector>

namespace retick::animals {
namespace {

/// For a fox, that covers about 75 m².
constexpr std::size_t route_nodes_max = 1200;
/// In voxels.
constexpr int lattice_side_max = 8;
/// How much further from a danger is far enough, in sides of the lattice.
constexpr int safe_sides = 12;
/// A straight line is tried to no more of a way's nodes.
constexpr std::size_t shortcut_nodes_max = 24;

class RouteSearch {
public:
    RouteSearch(const Animal& animal, Quest quest, const Turn& turn)
        : animal_(animal),
          quest_(quest),
          turn_(turn),
          side_(std::clamp(turn.species.nose.floor() / 2, 1, lattice_side_max)),
          start_distance_(distance_from_goal(animal.position)) {}

    Route run() && {
        Vec3 start = animal_.position;
        start.z = Fixed::whole(start.z.floor());
        add(start, 0, 0);
        std::size_t best = 0;
        while (!open_.empty() && nodes_.size() < route_nodes_max && nodes_[best].lack.raw > 0) {
            const std::size_t next = open_.top().second;
            open_.pop();
            if (nodes_[next].lack < nodes_[best].lack) best = next;
            expand(next);
        }
        return {waypoint_to(best), nodes_[best].position, nodes_[best].lack.raw == 0};
    }

private:
    struct Node {
        Vec3 position;
        /// How far it is from what is sought, in voxels; 0 if it is there.
        Fixed lack;
        std::size_t parent = 0;
        int sides = 0;
    };
    using Ranked = std::pair<std::int64_t, std::size_t>;

    Fixed distance_from_goal(Vec3 place) const { return length(level(place - animal_.goal)); }

    Fixed lack_at(Vec3 place) const {
        if (quest_ == Quest::dry_land)
            return std::max(turn_.habitat.depth_at(place.cell()) - turn_.species.wade / 2, Fixed{});
        const Fixed lack = quest_ == Quest::goal
                               ? distance_from_goal(place) - Fixed::whole(side_)
                               : start_distance_ + Fixed::whole(side_ * safe_sides) - distance_from_goal(place);
        return std::max(lack, Fixed{});
    }

    void add(Vec3 position, std::size_t parent, int sides) {
        seen_.emplace(position.x.floor(), position.y.floor());
        nodes_.push_back({position, lack_at(position), parent, sides});
        open_.emplace(std::int64_t{sides} * side_ * Fixed::unit + std::int64_t{nodes_.back().lack.raw} * 2,
                      nodes_.size() - 1);
    }

    void expand(std::size_t index) {
        constexpr std::array<Int3, 4> ways{{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}}};
        for (const Int3 way : ways) {
            Vec3 position = nodes_[index].position;
            const Vec3 end = position + Vec3::of(way * side_);
            if (seen_.contains({end.x.floor(), end.y.floor()})) continue;
            if (quest_ == Quest::safety && distance_from_goal(end) < start_distance_ / 2) continue;
            int gone = 0;
            while (gone < side_ && advance(position, position + Vec3::of(way))) ++gone;
            if (gone == side_) add(position, index, nodes_[index].sides + 1);
        }
    }

    /// One that is in deep water may swim.
    bool advance(Vec3& position, Vec3 to) const {
        if (quest_ != Quest::dry_land) return step_to(position, to, turn_);
        const std::optional<Int3> next =
            turn_.habitat.paddle(turn_.species, position.cell(), to.x.floor(), to.y.floor());
        if (next) position = {to.x, to.y, Fixed::whole(next->z)};
        return next.has_value();
    }

    bool is_straight_to(Vec3 end) const {
        Vec3 position = nodes_.front().position;
        const Vec3 way = normalised(level(end - position));
        for (int left = length(level(end - position)).floor(); left > 0; --left) {
            if (!advance(position, position + Vec3{way.x, {}, {}}) ||
                !advance(position, position + Vec3{{}, way.y, {}}))
                return false;
        }
        return true;
    }

    Vec3 waypoint_to(std::size_t last) const {
        std::vector<Vec3> way;
        for (std::size_t index = last; index != 0; index = nodes_[index].parent) way.push_back(nodes_[index].position);
        if (way.empty()) return animal_.position;
        std::ranges::reverse(way);
        std::size_t reached = std::min(way.size(), shortcut_nodes_max) - 1;
        while (reached > 0 && !is_straight_to(way[reached])) --reached;
        return way[reached];
    }

    const Animal& animal_;
    Quest quest_;
    const Turn& turn_;
    /// In voxels.
    int side_;
    Fixed start_distance_;
    std::vector<Node> nodes_;
    std::set<std::pair<int, int>> seen_;
    std::priority_queue<Ranked, std::vector<Ranked>, std::greater<>> open_;  // hazard-ok: no two entries are equal
};

}  // namespace

bool step_to(Vec3& position, Vec3 to, const Turn& turn) {
    const Int3 from = position.cell();
    if (to.cell() != from) {
        const std::optional<Int3> next = turn.habitat.step(turn.species, from, to.x.floor(), to.y.floor());
        if (!next) return false;
        // One that a flood has caught may wade on through it.
        const Fixed depth = turn.habitat.depth_at(*next);
        if (depth > turn.species.wade && depth > turn.habitat.depth_at(from) + one / 64) return false;
        to.z = Fixed::whole(next->z);
    }
    position = to;
    return true;
}

bool leads_on(Vec3 position, Vec3 way, int voxels, const Turn& turn) {
    for (; voxels > 0; --voxels) {
        if (!step_to(position, position + Vec3{way.x, {}, {}}, turn)) return false;
        if (!step_to(position, position + Vec3{{}, way.y, {}}, turn)) return false;
    }
    return true;
}

Route find_route(const Animal& animal, Quest quest, const Turn& turn) {
    return RouteSearch(animal, quest, turn).run();
}

}  // namespace retick::animals
