#include "harness/viewer/hand.hpp"

#include <algorithm>

namespace retick::viewer {
namespace {

using Gesture = Tool::Gesture;

/// A brush that acted on every twitch of the mouse would bore a shaft.
constexpr double brush_spacing_pixels = 16;
constexpr double drag_min_pixels = 4;

}  // namespace

std::optional<Hit> Aim::hit_at(const Tool& tool, Pixel pixel) const {
    const std::optional<Hit> hit = picker.pick(camera.ray_through(pixel), tool.on);
    const bool needs_occupant = tool.gesture == Gesture::carry || tool.uses("$id") || tool.uses("$kind");
    return hit && needs_occupant && !hit->occupant ? std::nullopt : hit;
}

Box Aim::reach_of(const Tool& tool, const Hit& hit) const {
    const int side = tool.ghost == Tool::Ghost::voxel ? 1 : settings.size * tool.scale;
    Int3 low = hit.voxel - Int3{side / 2, side / 2, side / 2};
    if (tool.on_top) {
        for (const auto axis : {&Int3::x, &Int3::y, &Int3::z}) {
            if (hit.normal.*axis != 0) low.*axis = hit.voxel.*axis + (hit.normal.*axis > 0 ? 1 : -side);
        }
        low.z = std::max(low.z, 0);
    }
    return {low, low + Int3{side - 1, side - 1, side - 1}};
}

Value Hand::press(const Tool& tool, const Aim& aim, Pixel pixel) {
    tool_ = tool;
    from_ = to_ = pixel;
    first_hit_ = aim.hit_at(tool, pixel);
    if (tool.gesture == Gesture::carry) return carry(tool.command, aim);
    return tool.gesture == Gesture::brush ? command_at(tool.command, aim, first_hit_) : Value();
}

Value Hand::move(const Aim& aim, Pixel pixel) {
    if (!tool_) return {};
    const Int3 target_before = target(aim);
    to_ = pixel;
    if (tool_->gesture == Gesture::carry && target(aim) != target_before) return carry(tool_->command, aim);
    if (tool_->gesture != Gesture::brush || drag().length() < brush_spacing_pixels) return {};
    from_ = pixel;
    return command_at(tool_->command, aim, aim.hit_at(*tool_, pixel));
}

Value Hand::release(const Aim& aim) {
    if (!tool_ || tool_->gesture == Gesture::carry) return cancel(aim);
    Value command;
    if (tool_->gesture == Gesture::click) command = command_at(tool_->command, aim, aim.hit_at(*tool_, to_));
    if (arrow(aim.settings)) command = command_at(tool_->command, aim, first_hit_);
    tool_.reset();
    return command;
}

Value Hand::cancel(const Aim& aim) {
    Value command = tool_ && tool_->gesture == Gesture::carry ? carry(tool_->release, aim) : Value();
    tool_.reset();
    return command;
}

Pixel Hand::drag() const {
    return tool_->gesture == Gesture::press ? Pixel{0, std::max(0.0, to_.y - from_.y)} : to_ - from_;
}

std::optional<Arrow> Hand::arrow(const ToolSettings& settings) const {
    if (!tool_ || !first_hit_ || drag().length() < drag_min_pixels) return std::nullopt;
    if (tool_->gesture == Gesture::click || tool_->gesture == Gesture::brush) return std::nullopt;
    return Arrow{from_, from_ + drag(), tool_->force_at(settings.force_slider) * drag().length() / full_drag_pixels};
}

Int3 Hand::target(const Aim& aim) const {
    if (!first_hit_) return {};
    const Point start = Point::centre_of(first_hit_->voxel);
    return voxel_in(aim.world.bounds(), start + aim.camera.step_for(drag(), start));
}

/// Each command is aimed at the place that the occupant has come to.
Value Hand::carry(const Value& command, const Aim& aim) const {
    if (!first_hit_) return {};
    const std::optional<Int3> voxel = aim.picker.middle_of(*first_hit_->occupant);
    return voxel ? command_at(command, aim, Hit{*voxel, {}, first_hit_->occupant}) : Value();
}

Value Hand::command_at(const Value& command, const Aim& aim, const std::optional<Hit>& hit) const {
    if (!hit || command.is_none()) return {};
    const Box reach = aim.reach_of(*tool_, *hit);
    const Box inside = reach.clipped(aim.world.bounds());
    if (inside.empty()) return {};
    const int side = reach.size().x;
    const Point middle = Point::middle_of(reach);
    const std::optional<Arrow> dragged = arrow(aim.settings);
    const double force = dragged ? dragged->force : tool_->force_at(aim.settings.force_slider);
    const Point step = aim.camera.step_for(drag(), middle);
    const Point push = length(step) > 0 ? step * (force / length(step)) : Point{};
    const Value vector = Value::list({decimal_of(push.x), decimal_of(push.y), decimal_of(push.z)});
    const space::OccupantId occupant = hit->occupant.value_or(space::OccupantId{});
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
