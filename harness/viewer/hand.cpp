#include "harness/viewer/hand.hpp"

#include <algorithm>

namespace retick::viewer {
namespace {

using Gesture = Tool::Gesture;

/// A brush that acted on every twitch of the mouse would bore a shaft.
constexpr double brush_spacing_pixels = 16;
constexpr double drag_min_pixels = 4;

}  // namespace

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
    first_hit_ = aim.hit_at(pixel);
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
    return command_at(tool_->command, aim, aim.hit_at(pixel));
}

Value Hand::release(const Aim& aim) {
    if (!tool_ || tool_->gesture == Gesture::carry) return cancel(aim);
    Value command;
    if (tool_->gesture == Gesture::click) command = command_at(tool_->command, aim, aim.hit_at(to_));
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
    const bool is_carrying = tool_->gesture == Gesture::carry && first_hit_->body != 0;
    if (!is_carrying && tool_->gesture != Gesture::pull && tool_->gesture != Gesture::press) return std::nullopt;
    return Arrow{from_, from_ + drag(), tool_->force_at(settings.force_slider) * drag().length() / full_drag_pixels};
}

Int3 Hand::target(const Aim& aim) const {
    if (!first_hit_) return {};
    const Point start = Point::centre_of({first_hit_->voxel, first_hit_->voxel});
    return (start + aim.camera.step_for(drag(), start)).voxel_in(aim.simulation.view().world().bounds());
}

/// Commands find a body by where it is, so each one names the place that it has come to.
Value Hand::carry(const Value& command, const Aim& aim) const {
    if (!first_hit_ || first_hit_->body == 0) return {};
    const std::optional<Int3> voxel = find_body(aim.simulation, first_hit_->body);
    return voxel ? command_at(command, aim, Hit{*voxel}) : Value();
}

Value Hand::command_at(const Value& command, const Aim& aim, const std::optional<Hit>& hit) const {
    if (!hit) return {};
    const Box reach = aim.reach_of(*tool_, *hit);
    const Box inside = reach.clipped(aim.simulation.view().world().bounds());
    if (inside.empty()) return {};
    const int side = reach.size().x;
    const Point middle = Point::centre_of(reach);
    const std::optional<Arrow> dragged = arrow(aim.settings);
    const double force = dragged ? dragged->force : tool_->force_at(aim.settings.force_slider);
    const Point step = aim.camera.step_for(drag(), middle);
    const Point push = step.length() > 0 ? step * (force / step.length()) : Point{};
    const Value vector = Value::list({decimal_of(push.x), decimal_of(push.y), decimal_of(push.z)});
    return filled_in(command, Value::table({{"voxel", middle.voxel_in(inside)},
                                            {"box", inside},
                                            {"side", side},
                                            {"radius", side / 2},
                                            {"material", aim.settings.material},
                                            {"force", decimal_of(force)},
                                            {"force_vector", vector},
                                            {"target", target(aim)}}));
}

}  // namespace retick::viewer
