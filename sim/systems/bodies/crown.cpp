#include "sim/systems/bodies/crown.hpp"

#include <algorithm>
#include <deque>
#include <memory>
#include <set>
#include <utility>

#include "sim/space/flood_fill.hpp"

namespace retick::bodies {
namespace {

/// A felled tree's first spin, as a share of that of a pendulum of its height. It tips a trunk off its own cut.
constexpr Real toppling_share = one / 5;
/// The share of its speed that a tip in the ground loses in a substep.
constexpr Real tip_drag = one / 256;
/// A tip bears up to one part in the first of its body's weight, once it is bent by one part in the second of the
/// body's radius. Its friction is a share of that.
constexpr int tips_per_weight = 12;
constexpr int radius_per_bend = 6;
constexpr Real tip_friction = one / 2;
/// In voxels: a tip that lies deeper is taken to be in a wall, which does not lift it.
constexpr int tip_depth_max = 48;

bool is_in_ground(const Ground& ground, const Vector& point) {
    return !ground.bounds().contains(point.cell()) || ground.contains(point.fixed());
}

/// How far a point in the ground is under its surface, or zero for one in a wall.
Real depth_in(const Ground& ground, const Vector& point) {
    Int3 above = point.cell();
    for (int rise = 0; rise < tip_depth_max; ++rise) {
        ++above.z;
        if (ground.bounds().contains(above) && !ground.is_solid(above)) return Real::whole(above.z) - point.z;
    }
    return zero;
}

/// Moves the buried foliage of one body to the free cells nearest to where it enters the ground.
class CrownBender {
public:
    CrownBender(const Store& store, const Mover& mover)
        : rules_(store.rules), ground_(store.tick), mover_(mover), shape_(*mover.shape) {}

    /// Empty if it stays as it is.
    std::vector<Cell> bent_cells() {
        if (!find_bent()) return {};
        std::vector<Cell> cells;
        std::vector<Cell> bent;
        std::vector<Int3> front;
        const auto is_bent = [&](std::int32_t cell) { return cell != Shape::none && is_bent_[cell] != 0; };
        for (std::size_t cell = 0; cell < shape_.cells.size(); ++cell) {
            (is_bent_[cell] != 0 ? bent : cells).push_back(shape_.cells[cell]);
            if (is_bent_[cell] == 0 && std::ranges::any_of(shape_.neighbours[cell], is_bent))
                front.push_back(shape_.cells[cell].at());
        }
        std::set<Int3> taken;
        space::flood_fill(front, [&](Int3 from) {
            for (const Int3 step : space::face_steps) {
                const Int3 at = from + step;
                if (bent.empty() || !is_free(at) || !taken.insert(at).second) continue;
                cells.push_back(Cell::of(at, {bent.back().material(), bent.back().colour}));
                bent.pop_back();
                front.push_back(at);
            }
            return !bent.empty();
        });
        if (!bent.empty()) return {};
        std::ranges::stable_sort(cells, {}, &Cell::at);
        return cells;
    }

private:
    bool is_buried(Int3 at) const {
        const Vector arm = Vector::centre_of(at) * shape_.side - shape_.centre;
        return is_in_ground(ground_, mover_.body.position + mover_.axes * arm);
    }

    bool is_free(Int3 at) const {
        const std::int32_t cell = shape_.find(at);
        return (cell == Shape::none || is_bent_[cell] != 0) && !is_buried(at);
    }

    /// Marks the buried foliage, but for that by which other cells hang on. False if there is none.
    bool find_bent() {
        is_bent_.resize(shape_.cells.size());
        for (std::size_t cell = 0; cell < is_bent_.size(); ++cell)
            is_bent_[cell] = !rules_[shape_.cells[cell].material()].solid && is_buried(shape_.cells[cell].at()) ? 1 : 0;
        // A spanning tree from the trunk, which goes through the ground only where there is no other way.
        const std::int32_t root = shape_.find(shape_.boxes.front().cells.low);
        std::vector<std::int32_t> parents(is_bent_.size(), Shape::none);
        parents[root] = root;
        std::vector<std::int32_t> order;
        for (std::deque<std::int32_t> open{root}; !open.empty();) {
            order.push_back(open.front());
            open.pop_front();
            for (const std::int32_t next : shape_.neighbours[order.back()]) {
                if (next == Shape::none || parents[next] != Shape::none) continue;
                parents[next] = order.back();
                open.insert(is_bent_[next] != 0 ? open.end() : open.begin(), next);
            }
        }
        for (std::size_t index = order.size(); index-- > 0;) is_bent_[parents[order[index]]] &= is_bent_[order[index]];
        return std::ranges::find(is_bent_, 1) != is_bent_.end();
    }

    const Rules& rules_;
    Ground ground_;
    const Mover& mover_;
    const Shape& shape_;
    std::vector<std::uint8_t> is_bent_;
};

}  // namespace

void start_toppling(const Rules& rules, const Shape& shape, Body& body) {
    if (shape.tips.empty()) return;
    const CollisionBox& lowest_box =
        *std::ranges::min_element(shape.boxes, {}, [](const CollisionBox& box) { return box.cells.low.z; });
    const Vector from_foot = Vector::along(2, lowest_box.half.z) - lowest_box.centre;
    const Vector lean{from_foot.x, rules.planar ? zero : from_foot.y, zero};
    if (from_foot.z <= length(lean) * 2) return;
    const Vector towards = rough_length(lean) > one / 16 ? normalised(lean) : Vector::along(0);
    body.spin = cross(Vector::along(2), towards) * (sqrt(rules.gravity / from_foot.z) * toppling_share);
    body.velocity = cross(body.spin, from_foot);
}

void cushion_crown(const Rules& rules, const Ground& ground, Mover& mover) {
    if (mover.shape->tips.empty()) return;
    Body& body = mover.body;
    const auto give_at = [&](const Vector& arm, const Vector& impulse) {
        body.velocity += impulse;
        body.spin += mover.inverse_inertia * cross(arm, impulse);
    };
    const Real lift_max = larger(rules.gravity * mover.shape->gravity_scale, zero) / tips_per_weight;
    std::vector<std::pair<Vector, Real>> lifts;
    for (const Vector& tip : mover.shape->tips) {
        const Vector arm = mover.axes * tip;
        if (!is_in_ground(ground, body.position + arm)) continue;
        const Real bend = depth_in(ground, body.position + arm) * radius_per_bend / mover.shape->radius;
        lifts.emplace_back(arm, lift_max * smaller(bend, one));
        give_at(arm, Vector::along(2, lifts.back().second));
    }
    mover.is_cushioned = !lifts.empty();
    for (const auto& [arm, lift] : lifts) {
        const Vector velocity = rules.allowed_velocity(mover.velocity_at(arm));
        const Vector moment = cross(arm, normalised(velocity));
        const Vector stopping = -velocity / (one + dot(moment, mover.inverse_inertia * moment));
        give_at(arm, limited(stopping, length(stopping) * tip_drag + lift * tip_friction));
    }
}

void bend_crowns(const Store& store, const Stage& stage) {
    for (const Mover& mover : stage.movers) {
        const bool has_fallen_asleep = mover.was_stepped && mover.body.island != 0;
        if (!has_fallen_asleep || mover.shape->tips.empty()) continue;
        // It may have been woken or gone since it was stepped.
        const Body* saved = store.bodies.find(mover.id);
        if (saved == nullptr || saved->island == 0) continue;
        const std::vector<Cell> cells = CrownBender(store, mover).bent_cells();
        if (cells.empty()) continue;
        const auto shape = std::make_shared<const Shape>(cells, mover.shape->grade, store.rules);
        Body body = *saved;
        body.position += mover.axes * (shape->centre - mover.shape->centre);
        store.put(mover.id, body, shape);
        store.strains.erase(mover.id);
        // The bent foliage bears it as it lies, so it sleeps on.
        Body& bent = store.bodies.edit(mover.id);
        bent.island = body.island;
        bent.moved_at = body.moved_at;
        bent.peak_stress = {};
    }
}

}  // namespace retick::bodies
