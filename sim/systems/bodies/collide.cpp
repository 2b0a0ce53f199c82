#include "sim/systems/bodies/collide.hpp"

#include <algorithm>
#include <utility>

#include "sim/systems/bodies/slopes.hpp"

namespace retick::bodies {
namespace {

/// In voxels, for each body of a pair. Its spin adds to it, up to the most.
constexpr Real margin_least = one / 32;
constexpr Real margin_most = Real::whole(4);
/// A normal leaves a box through each face with which it makes a larger cosine.
constexpr Real leaving_cosine = one / 4;
/// The broad phase is cut into tasks of about this many awake bodies.
constexpr std::int32_t bodies_per_strip = 400;
constexpr std::int32_t strips_max = 16;
constexpr std::size_t batch_boxes = 16;

/// Whether a touch lies on a face of a box that another box of the same thing covers. Such a contact would trip
/// whatever slides over the seam. `points` are from the box's centre.
template <class IsFilled>
bool is_hidden(const CollisionBox& box, Real per_side, const Vector& outward, std::span<const Vector> points,
               IsFilled is_filled) {
    Vector middle;
    for (const Vector& point : points) middle += point;
    middle = middle / std::ssize(points);
    const Vector size = abs(outward);
    const Real largest = std::max({size.x, size.y, size.z});
    return std::ranges::all_of(points, [&](const Vector& point) {
        // A point on the line between two cells belongs to the one that lies under the rest of the touch.
        const Vector inside = (point + box.half) * per_side + within(middle - point, one / 4);
        const Int3 cell = lowest(highest(box.cells.low + inside.cell(), box.cells.low), box.cells.high);
        for (int axis = 0; axis < 3; ++axis) {
            if (size[axis] < leaving_cosine) continue;
            const auto along = int3_parts[axis];
            const bool upwards = outward[axis] > zero;
            const std::int32_t face = upwards ? box.cells.high.*along : box.cells.low.*along;
            if (size[axis] < largest && cell.*along != face) continue;
            Int3 beyond = cell;
            beyond.*along = face + (upwards ? 1 : -1);
            if (is_filled(beyond)) return true;
        }
        return false;
    });
}

bool is_hidden_in(const Shape& shape, const Rules& rules, const CollisionBox& box, const Vector& outward,
                  std::span<const Vector> points) {
    return is_hidden(box, shape.per_side, outward, points, [&](Int3 at) {
        const std::int32_t cell = shape.find(at);
        return cell != Shape::none && rules[shape.cells[cell].material()].solid;
    });
}

/// Memory that serves one pair after another, so that it need not be cleared for each.
struct Scratch {
    std::vector<const CollisionBox*> boxes;
    std::vector<CollisionBox> joined;
    Touch touch;
};

/// The terrain is merged region by region. This joins the few boxes near a body across those borders, so that a level
/// floor meets it as one face.
void join_terrain(Scratch& scratch) {
    constexpr std::ptrdiff_t joined_max = 16;
    const auto is_terrain = [](const CollisionBox* box) { return box->material != air; };
    const std::ptrdiff_t count = std::ranges::count_if(scratch.boxes, is_terrain);
    if (count < 2 || count > joined_max) return;
    scratch.joined.clear();
    for (const CollisionBox* box : scratch.boxes) {
        if (is_terrain(box)) scratch.joined.push_back(*box);
    }
    space::merge_boxes(scratch.joined, one, {});
    std::erase_if(scratch.boxes, is_terrain);
    for (const CollisionBox& box : scratch.joined) scratch.boxes.push_back(&box);
}

/// Boxes that follow each other in a list lie near each other, so one test against their bounds rules most of them out.
struct Batch {
    std::span<const CollisionBox* const> boxes;
    /// Only its centre and half sizes are set.
    CollisionBox bounds;
};

std::vector<Batch> batches_of(std::span<const CollisionBox* const> boxes) {
    std::vector<Batch> batches;
    for (std::size_t first = 0; first < boxes.size(); first += batch_boxes) {
        Batch& batch = batches.emplace_back();
        batch.boxes = boxes.subspan(first, std::min(batch_boxes, boxes.size() - first));
        Vector low = boxes[first]->centre;
        Vector high = low;
        for (const CollisionBox* box : batch.boxes) {
            low = lowest(low, box->centre - box->half);
            high = highest(high, box->centre + box->half);
        }
        batch.bounds.centre = (low + high) / 2;
        // The margin is far more than the halving can round away.
        batch.bounds.half = (high - low) / 2 + Vector{margin_least, margin_least, margin_least};
    }
    return batches;
}

/// Finds the manifolds between one body and one other, or the world.
class Collider {
public:
    Collider(const Rules& rules, const Ground& ground, const Stage& stage, Slot first, Slot second)
        : rules_(rules),
          ground_(ground),
          first_(stage.movers[first]),
          second_(stage.movers[second]),
          second_slot_(second),
          encounter_(times_transposed(second_.to_local, first_.to_local),
                     second_.to_local * (first_.body.velocity - second_.body.velocity),
                     first_.margin + std::max(second_.margin, margin_least), rules.planar),
          origin_(second_.to_local * (first_.body.position - second_.body.position)) {}

    void collide_bodies(Scratch& scratch, std::vector<Manifold>& manifolds) const {
        const std::vector<CollisionBox>& all = second_.shape->boxes;
        if (all.size() == 1) return collide(std::array{all.data()}, scratch.touch, manifolds);
        scratch.boxes.clear();
        const Vector middle = origin_ + encounter_.to_second * first_.shape->middle;
        const Vector extent = encounter_.extent_in_second * first_.shape->half;
        for (const CollisionBox& box : all) {
            if (may_reach(middle, extent, box)) scratch.boxes.push_back(&box);
        }
        collide(scratch.boxes, scratch.touch, manifolds);
    }

    void collide(std::span<const CollisionBox* const> others, Touch& touch, std::vector<Manifold>& manifolds) const {
        if (others.empty()) return;
        const bool are_many = first_.shape->boxes.size() > batch_boxes && others.size() > batch_boxes;
        const std::vector<Batch> batches = are_many ? batches_of(others) : std::vector<Batch>();
        for (const CollisionBox& box : first_.shape->boxes) {
            const Vector centre = box.centre == Vector{} ? origin_ : origin_ + encounter_.to_second * box.centre;
            const Vector extent = encounter_.extent_in_second * box.half;
            if (!are_many) collide_box(box, centre, extent, others, touch, manifolds);
            for (const Batch& batch : batches) {
                if (may_reach(centre, extent, batch.bounds))
                    collide_box(box, centre, extent, batch.boxes, touch, manifolds);
            }
        }
    }

private:
    /// `centre` and `extent` are the box's, as the second sees it.
    void collide_box(const CollisionBox& box, const Vector& centre, const Vector& extent,
                     std::span<const CollisionBox* const> others, Touch& touch,
                     std::vector<Manifold>& manifolds) const {
        for (const CollisionBox* other : others) {
            const Vector offset = centre - other->centre;
            if (!may_reach(centre, extent, *other)) continue;
            if (other->ramp != terrain::cube) {
                collide_ramp(box, *other, offset, touch, manifolds);
            } else if (touch_boxes(encounter_, offset, box.half, other->half, touch) && keep_closing(*other, touch) &&
                       !is_hidden_in_second(*other, touch) && !is_hidden_in_first(box, offset, touch)) {
                describe(box, *other, touch, manifolds.emplace_back());
            }
        }
    }

    [[gnu::noinline]] void collide_ramp(const CollisionBox& box, const CollisionBox& ramp, const Vector& offset,
                                        Touch& touch, std::vector<Manifold>& manifolds) const {
        for (int wedge = 0; wedge < wedge_count(ramp.ramp); ++wedge) {
            if (!touch_wedge(encounter_, offset, box.half, ground_, ramp, wedge, touch) || !keep_closing(ramp, touch) ||
                is_hidden_in_first(box, offset, touch))
                continue;
            describe(box, ramp, touch, manifolds.emplace_back());
            manifolds.back().contact.other_box += wedge;
        }
    }

    bool may_reach(const Vector& centre, const Vector& extent, const CollisionBox& box) const {
        return may_meet(centre - box.centre, extent + box.half, encounter_.travel_in_second, encounter_.margin);
    }

    /// The margin allows for spin in any direction. This drops the points that their real spin does not bring close.
    bool keep_closing(const CollisionBox& other, Touch& touch) const {
        const Real near = margin_least * 2 + encounter_.margin / 8;
        if (std::ranges::max(std::span(touch.gaps).first(touch.count)) <= near) return true;
        const Vector first_spin = second_.to_local * first_.body.spin;
        const Vector sweep = cross(touch.normal, first_spin - second_.to_local * second_.body.spin);
        const Real opening = dot(touch.normal, encounter_.travel_in_second - cross(first_spin, origin_ + touch.lead));
        const int count = std::exchange(touch.count, 0);
        for (int point = 0; point < count; ++point) {
            const Real change = opening + dot(sweep, other.centre + touch.points[point]);
            if (touch.gaps[point] + std::min(change, zero) > near) continue;
            touch.points[touch.count] = touch.points[point];
            touch.gaps[touch.count++] = touch.gaps[point];
        }
        return touch.count > 0;
    }

    bool is_hidden_in_second(const CollisionBox& box, const Touch& touch) const {
        const std::span<const Vector> points = std::span(touch.points).first(touch.count);
        if (second_.shape)
            return second_.shape->boxes.size() > 1 && is_hidden_in(*second_.shape, rules_, box, touch.normal, points);
        return box.material != air &&
               is_hidden(box, one, touch.normal, points, [&](Int3 at) { return !ground_.is_open(at); });
    }

    bool is_hidden_in_first(const CollisionBox& box, const Vector& offset, const Touch& touch) const {
        if (first_.shape->boxes.size() == 1) return false;
        std::array<Vector, contact_points_max> points;
        for (int point = 0; point < touch.count; ++point) {
            points[point] = encounter_.to_first * (touch.points[point] - offset - touch.lead);
        }
        return is_hidden_in(*first_.shape, rules_, box, -(encounter_.to_first * touch.normal),
                            std::span(points).first(touch.count));
    }

    void describe(const CollisionBox& box, const CollisionBox& other, const Touch& touch, Manifold& manifold) const {
        const Vector between = origin_ + touch.lead;
        manifold.other = second_slot_;
        manifold.count = touch.count;
        manifold.normal = second_.axes * touch.normal;
        manifold.share = impulse_shares(first_, second_)[0];
        manifold.to_other_arm = second_.axes * between;
        manifold.gaps = touch.gaps;
        manifold.meeting = rules_.meeting(box.material, other.material);
        Contact& contact = manifold.contact;
        contact.other = second_.id;
        contact.box = box.key;
        contact.other_box = other.key;
        contact.count = touch.count;
        for (int point = 0; point < touch.count; ++point) {
            manifold.arms[point] = second_.axes * (other.centre + touch.points[point] - between);
            contact.arms[point] = manifold.arms[point].fixed();
        }
    }

    const Rules& rules_;
    const Ground& ground_;
    const Mover& first_;
    const Mover& second_;
    Slot second_slot_;
    Encounter encounter_;
    /// The first's centre of mass, as the second sees it.
    Vector origin_;
};

/// Hands each old point's impulse to the nearest new one, so that none is lost when the points change.
void inherit(const Contact& old, Manifold& manifold) {
    Contact& contact = manifold.contact;
    contact.friction = old.friction;
    contact.twist = old.twist;
    for (std::uint32_t point = 0; point < std::min<std::uint32_t>(old.count, contact_points_max); ++point) {
        if (old.normal_impulses[point] <= zero) continue;
        const Vector place = Vector::of(old.arms[point]);
        const auto nearest = std::ranges::min_element(manifold.arms.begin(), manifold.arms.begin() + manifold.count, {},
                                                      [&](const Vector& arm) { return rough_length(arm - place); });
        contact.normal_impulses[nearest - manifold.arms.begin()] += old.normal_impulses[point];
    }
}

void match_contacts(Mover& mover) {
    // Contacts come in much the same order each time, so each search starts where the last one ended.
    std::size_t next = 0;
    for (Manifold& manifold : mover.manifolds) {
        const Contact& fresh = manifold.contact;
        for (std::size_t tried = 0; tried < mover.contacts.size(); ++tried) {
            const Contact& old = mover.contacts[next];
            if (++next == mover.contacts.size()) next = 0;
            if (old.other != fresh.other || old.box != fresh.box || old.other_box != fresh.other_box) continue;
            inherit(old, manifold);
            break;
        }
    }
}

/// Returns the box of the search, in sixteenths of a voxel.
Box plan_search(Mover& mover) {
    const Body& body = mover.body;
    mover.searched_velocity = body.velocity;
    mover.margin = std::min(margin_least + length(body.spin) * mover.shape->radius, margin_most);
    const Vector middle = body.position + mover.axes * mover.shape->middle + body.velocity / 2;
    const Vector half =
        abs(mover.axes) * mover.shape->half + abs(body.velocity) / 2 + Vector::all(mover.margin + margin_least);
    mover.searched = voxels_around(middle, half);
    mover.partners.clear();
    return voxels_around(middle * 16, half * 16);
}

/// The pairs of boxes that overlap, of those that reach into a strip. Each is found only in the strip in which its
/// overlap begins along x, so strips can be searched apart.
std::vector<space::BoxTree::Pair> pairs_in(std::span<const Box> boxes, const Box& strip) {
    std::vector<Box> near;
    std::vector<std::uint32_t> indices;
    for (std::uint32_t index = 0; index < boxes.size(); ++index) {
        if (!overlap(boxes[index], strip)) continue;
        near.push_back(boxes[index]);
        indices.push_back(index);
    }
    std::vector<space::BoxTree::Pair> pairs = space::BoxTree(near).pairs();
    std::erase_if(pairs, [&](const space::BoxTree::Pair& pair) {
        return std::max(near[pair[0]].low.x, near[pair[1]].low.x) < strip.low.x;
    });
    for (space::BoxTree::Pair& pair : pairs) pair = {indices[pair[0]], indices[pair[1]]};
    return pairs;
}

/// Gives each pair whose boxes overlap to the later of its bodies that steps. Both lists are by slot, less one.
void share_out_pairs(const Store& store, Stage& stage, std::span<const Box> boxes,
                     std::span<const std::uint8_t> steps) {
    Box stepping;
    std::int32_t count = 0;
    for (std::size_t index = 0; index < boxes.size(); ++index) {
        if (steps[index] != 0) stepping = stepping.joined(boxes[index]);
        count += steps[index];
    }
    if (count == 0) return;
    const std::int32_t strips = std::clamp(count / bodies_per_strip, 1, std::min(stepping.size().x, strips_max));
    std::vector<std::vector<space::BoxTree::Pair>> found(strips);
    store.tick.parallel_for(found.size(), [&](std::size_t index) {
        const auto border = [&](std::size_t at) {
            return stepping.low.x + stepping.size().x * static_cast<std::int32_t>(at) / strips;
        };
        Box strip = stepping;
        strip.low.x = border(index);
        strip.high.x = border(index + 1) - 1;
        found[index] = pairs_in(boxes, strip);
    });
    for (const std::vector<space::BoxTree::Pair>& pairs : found) {
        for (const space::BoxTree::Pair& pair : pairs) {
            const auto [earlier, later] = std::minmax(pair[0], pair[1]);
            if (steps[later] != 0) {
                stage.movers[later + 1].partners.push_back(earlier + 1);
            } else if (steps[earlier] != 0) {
                stage.movers[earlier + 1].partners.push_back(later + 1);
            }
        }
    }
}

/// Says whether any body does not step.
bool broad_phase(const Store& store, Stage& stage) {
    std::vector<Box> boxes(stage.bodies_end - 1);
    std::vector<std::uint8_t> steps(boxes.size());
    stage.for_slots(store, [&](Slot first, Slot end) {
        for (Slot slot = first; slot < end; ++slot) {
            boxes[slot - 1] = plan_search(stage.movers[slot]);
            steps[slot - 1] = stage.movers[slot].steps() ? 1 : 0;
        }
    });
    share_out_pairs(store, stage, boxes, steps);
    // The solver takes contacts in this order, from west to east.
    const auto rank = [&](Slot slot) { return std::int64_t{boxes[slot - 1].low.x} * (std::int64_t{1} << 32) + slot; };
    stage.for_bodies(store, [&](Mover& mover) {
        std::ranges::sort(mover.partners, {}, rank);  // hazard-ok: ranks are unique
    });
    for (const Link& link : stage.links) {
        if (link.is_broken || link.joint.kind == JointKind::rope) continue;
        std::erase(stage.movers[link.slots[0]].partners, link.slots[1]);
        std::erase(stage.movers[link.slots[1]].partners, link.slots[0]);
    }
    return std::ranges::find(steps, 0) != steps.end();
}

/// Wakes the islands of some bodies, or has them take this substep after all.
void rouse(const Store& store, Stage& stage, std::span<const Slot> disturbed) {
    std::vector<std::uint8_t> is_recalled(stage.movers.size());
    for (const Slot slot : disturbed) {
        if (stage.movers[slot].is_ahead) is_recalled[stage.movers[slot].island] = 1;
        stage.wake(store, slot);
    }
    for (Mover& mover : stage.movers) mover.is_ahead = mover.is_ahead && is_recalled[mover.island] == 0;
}

void collide_mover(const Rules& rules, const Ground& ground, Stage& stage, Slot slot, Scratch& scratch) {
    Mover& mover = stage.movers[slot];
    if (rules.fracture) std::swap(mover.manifolds, mover.earlier_manifolds);
    mover.manifolds.clear();
    stage.terrain_boxes.gather(mover.searched, scratch.boxes);
    join_terrain(scratch);
    if (!scratch.boxes.empty())
        Collider(rules, ground, stage, slot, world_slot).collide(scratch.boxes, scratch.touch, mover.manifolds);
    for (const Slot partner : mover.partners)
        Collider(rules, ground, stage, slot, partner).collide_bodies(scratch, mover.manifolds);
    match_contacts(mover);
}

}  // namespace

bool find_partners(const Store& store, Stage& stage) {
    if (!broad_phase(store, stage)) return false;
    const Ground ground(store.tick);
    const auto sleeps = [&](Slot slot) { return stage.movers[slot].body.island != 0 || stage.movers[slot].is_ahead; };
    std::vector<Slot> disturbed;
    for (const Link& link : stage.links) {
        for (int end = 0; end < 2; ++end) {
            if (sleeps(link.slots[end]) && stage.movers[link.slots[1 - end]].steps())
                disturbed.push_back(link.slots[end]);
        }
    }
    Scratch scratch;
    std::vector<Manifold> manifolds;
    for (Slot slot = 1; slot < stage.movers.size(); ++slot) {
        for (const Slot partner : stage.movers[slot].partners) {
            if (!sleeps(partner)) continue;
            manifolds.clear();
            Collider(store.rules, ground, stage, slot, partner).collide_bodies(scratch, manifolds);
            if (!manifolds.empty()) disturbed.push_back(partner);
        }
    }
    if (!disturbed.empty()) rouse(store, stage, disturbed);
    return !disturbed.empty();
}

void find_manifolds(const Store& store, Stage& stage) {
    const Ground ground(store.tick);
    for (const Mover& mover : stage.movers) {
        if (mover.steps() && !mover.is_proxy) stage.terrain_boxes.prepare(store.tick, mover.searched);
    }
    stage.for_slots(store, [&](Slot first, Slot end) {
        Scratch scratch;
        for (Slot slot = first; slot < end; ++slot) {
            if (stage.movers[slot].steps()) collide_mover(store.rules, ground, stage, slot, scratch);
        }
    });
}

}  // namespace retick::bodies
