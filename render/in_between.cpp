#include "render/in_between.hpp"

#include <algorithm>
#include <deque>
#include <map>

namespace retick::render {
namespace {

/// How much farther than its speed explains a thing may get in a tick, in voxels, before it counts as having jumped.
constexpr Fixed longest_stride = Fixed::whole(8);

Vec3 part_way(Vec3 from, Vec3 to, Fixed share) {
    return from + (to - from) * share;
}

bool is_same_thing(const Instance& one, const Instance& other) {
    const Fixed speed = std::max(length(one.velocity), length(other.velocity));
    return one.model->size() == other.model->size() &&
           length(other.position / 2 - one.position / 2) <= speed + longest_stride / 2;
}

/// Blends the axes, and sets them at right angles again. A third of a turn or more has no clear way round.
void turn_towards(Instance& instance, const Instance& other, Fixed share) {
    const bool is_still =
        instance.x_axis == other.x_axis && instance.y_axis == other.y_axis && instance.z_axis == other.z_axis;
    const Fixed trace =
        dot(instance.x_axis, other.x_axis) + dot(instance.y_axis, other.y_axis) + dot(instance.z_axis, other.z_axis);
    if (is_still || trace.raw <= 0) return;
    const auto across = [](Vec3 vector, Vec3 axis) { return vector - axis * dot(vector, axis); };
    const Vec3 x = normalised(part_way(instance.x_axis, other.x_axis, share));
    const Vec3 y = normalised(across(part_way(instance.y_axis, other.y_axis, share), x));
    instance.z_axis = normalised(across(across(part_way(instance.z_axis, other.z_axis, share), x), y));
    instance.x_axis = x;
    instance.y_axis = y;
}

}  // namespace

std::vector<Instance> in_between(std::span<const Instance> instances, std::span<const Instance> neighbours,
                                 Fixed ticks) {
    std::vector<Instance> moved(instances.begin(), instances.end());
    if (ticks.raw == 0) return moved;
    std::map<std::uint64_t, std::deque<const Instance*>> parts;
    for (const Instance& neighbour : neighbours) parts[neighbour.id].push_back(&neighbour);
    for (Instance& instance : moved) {
        std::deque<const Instance*>& waiting = parts[instance.id];
        const Instance* other = waiting.empty() ? nullptr : waiting.front();
        if (other != nullptr) waiting.pop_front();
        if (other == nullptr || !is_same_thing(instance, *other)) {
            instance.position += instance.velocity * ticks;
            continue;
        }
        instance.position = part_way(instance.position, other->position, abs(ticks));
        instance.scale = lerp(instance.scale, other->scale, abs(ticks));
        turn_towards(instance, *other, abs(ticks));
    }
    return moved;
}

}  // namespace retick::render
