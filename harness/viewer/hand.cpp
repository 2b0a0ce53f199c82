#include "harness/viewer/hand.hpp"

#include <algorithm>
#include <utility>

namespace retick::viewer {
namespace {

using Gesture = Tool::Gesture;

constexpr double drag_min_pixels = 4;

std::vector<Hit> hits_of(const std::optional<Hit>& hit) {
    return hit ? std::vector{*hit} : std::vector<Hit>();
}

}  // namespace

Hand::Commands Hand::press(const Tool& tool, const Aim& aim, Pixel pixel) {
    *this = {};
    tool_ = tool;
    is_pressed_ = true;
    from_ = to_ = pixel;
    first_hit_ = aim.hit_at(tool, pixel);
    if (first_hit_) {
        distance_ = length(Point::centre_of(first_hit_->voxel) - aim.ray_through(pixel).origin);
        if (const auto* thing = aim.picker.find(first_hit_->occupant.value_or(space::OccupantId{})))
            first_thing_ = *thing;
    }
    last_target_ = target(aim);
    if (tool.gesture == Gesture::brush)
        return commands_at(tool.command, aim, stroke_.emplace(aim, pixel).begin(tool, aim));
    return tool.gesture == Gesture::carry ? commands_at(tool.command, aim, hits_of(held_hit(aim))) : Commands();
}

Hand::Commands Hand::move(const Aim& aim, Pixel pixel) {
    if (!is_pressed_) return {};
    to_ = pixel;
    if (stroke_) return commands_at(tool_->command, aim, stroke_->extend(*tool_, aim, pixel));
    if (tool_->gesture != Gesture::carry || std::exchange(last_target_, target(aim)) == target(aim)) return {};
    return commands_at(tool_->command, aim, hits_of(held_hit(aim)));
}

Hand::Commands Hand::release(const Aim& aim) {
    if (!is_pressed_ || tool_->gesture == Gesture::carry) return cancel(aim);
    std::vector<Hit> hits;
    if (stroke_) {
        hits = stroke_->end(*tool_, aim);
    } else if (tool_->gesture == Gesture::click) {
        hits = hits_of(aim.hit_at(*tool_, to_));
    } else if (aim.stance || arrow(aim.settings)) {
        hits = hits_of(held_hit(aim));
    }
    if (tool_->gesture == Gesture::click && !hits.empty() && !aim.reach_of(*tool_, hits.front()).fits) {
        is_pressed_ = false;
        throw InputError("There is no room for it there");
    }
    Commands commands = commands_at(tool_->command, aim, hits);
    is_pressed_ = false;
    return commands;
}

Hand::Commands Hand::cancel(const Aim& aim) {
    Commands commands = letting_go(aim);
    is_pressed_ = false;
    return commands;
}

Hand::Commands Hand::letting_go(const Aim& aim) const {
    if (!is_pressed_ || tool_->gesture != Gesture::carry) return {};
    return commands_at(tool_->release, aim, hits_of(held_hit(aim)));
}

Pixel Hand::drag() const {
    return tool_->gesture == Gesture::press ? Pixel{0, std::max(0.0, to_.y - from_.y)} : to_ - from_;
}

std::optional<Arrow> Hand::arrow(const ToolSettings& settings) const {
    if (!is_pressed_ || !first_hit_ || drag().length() < drag_min_pixels) return std::nullopt;
    if (tool_->gesture == Gesture::click || tool_->gesture == Gesture::brush) return std::nullopt;
    return Arrow{from_, from_ + drag(), tool_->force_at(settings.force_slider) * drag().length() / full_drag_pixels};
}

Int3 Hand::target(const Aim& aim) const {
    if (!first_hit_) return {};
    const Point start = Point::centre_of(first_hit_->voxel);
    const Ray sight = aim.ray_through(to_);
    return voxel_in(aim.world().bounds(), aim.stance
                                              ? sight.origin + sight.direction * (distance_ / length(sight.direction))
                                              : start + aim.camera.step_for(drag(), start));
}

std::optional<Hit> Hand::held_hit(const Aim& aim) const {
    if (!first_hit_ || !first_hit_->occupant) return first_hit_;
    const space::Occupant* thing = aim.picker.find(*first_hit_->occupant);
    if (thing == nullptr) return std::nullopt;
    const Int3 voxel = tool_->gesture == Gesture::carry ? *aim.picker.middle_of(thing->id)
                                                        : aim.carried(first_hit_->voxel, first_thing_, *thing);
    return Hit{voxel, first_hit_->normal, thing->id};
}

Hand::Commands Hand::commands_at(const Value& command, const Aim& aim, std::span<const Hit> hits) const {
    Commands commands;
    for (const Hit& hit : command.is_none() ? std::span<const Hit>() : hits) {
        if (Value filled = command_at(command, aim, hit); !filled.is_none()) commands.push_back(std::move(filled));
    }
    return commands;
}

Value Hand::command_at(const Value& command, const Aim& aim, const Hit& hit) const {
    const Reach reach = aim.reach_of(*tool_, hit);
    const Box inside = reach.box.clipped(aim.world().bounds());
    if (inside.empty() || !reach.fits) return {};
    const int side = reach.box.size().x;
    const Point middle = Point::middle_of(reach.box);
    const std::optional<Arrow> dragged = arrow(aim.settings);
    const double force = dragged ? dragged->force : tool_->force_at(aim.settings.force_slider);
    const Point along_sight = tool_->gesture == Gesture::press ? Point{0, 0, -1} : aim.ray_through(to_).direction;
    const Point step = aim.stance ? along_sight : aim.camera.step_for(drag(), middle);
    const Point push = length(step) > 0 ? step * (force / length(step)) : Point{};
    const Value vector = Value::list({decimal_of(push.x), decimal_of(push.y), decimal_of(push.z)});
    const space::OccupantId occupant = hit.occupant.value_or(space::OccupantId{});
    return filled_in(command, Value::table({{"voxel", voxel_in(inside, middle)},
                                            {"box", inside},
                                            {"side", side},
                                            {"radius", side / 2},
                                            {"material", aim.settings.material},
                                            {"force", decimal_of(force)},
                                            {"force_vector", vector},
                                            {"target", target(aim)},
                                            {"id", occupant.row},
                                            {"kind", occupant.kind}}));
}

}  // namespace retick::viewer
