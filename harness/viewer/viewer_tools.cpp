#include <algorithm>
#include <utility>

#include "harness/viewer/viewer.hpp"

namespace retick::viewer {

Aim Viewer::aim() const {
    // A player's camera moves with the world, so their sight is of the present.
    return {*picker_, shown_.things && !stance_ ? *shown_.things : *picker_, camera_, settings, stance_};
}

void Viewer::submit(Hand::Commands commands, bool is_stroke) {
    if (commands.empty()) return;
    const bool joins = is_stroke && !actions_.join.is_none();
    const Value opening = joins ? filled_in(actions_.join, Value::table({{"stroke", stroke_id_}})) : Value();
    waiting_.emplace_back([this, given = std::move(commands), opening] {
        if (!opening.is_none()) game_->submit(opening);
        for (const Value& command : given) {
            if (attempt([&] { game_->submit(command); })) ++status_.commands;
        }
        if (!opening.is_none()) game_->submit(actions_.end_join);
    });
}

void Viewer::choose(const Tool& tool) {
    cancel();
    if (tool.gesture == Tool::Gesture::button) return submit({tool.command});
    tool_ = std::ranges::find(tools_, tool.name, &Tool::name) - tools_.begin();
    if (timeline() == nullptr) chosen_tool_ = tool.name;
}

void Viewer::choose_next(int direction) {
    if (tools_.empty()) return;
    // The one that inspects is always there, and is no button.
    std::size_t next = tool_;
    do {
        next = (next + tools_.size() + direction) % tools_.size();
    } while (tools_[next].gesture == Tool::Gesture::button);
    choose(tools_[next]);
}

void Viewer::use_secondary_tool(Pixel pixel) {
    const auto found = std::ranges::find(tools_.rbegin(), tools_.rend(), true, &Tool::secondary);
    if (found == tools_.rend()) return;
    Hand hand;
    submit(hand.press(*found, aim(), aimed(pixel)));
    attempt([&] { submit(hand.release(aim())); });
}

void Viewer::press(Pixel pixel) {
    if (tool() == nullptr) return;
    if (tool()->gesture == Tool::Gesture::inspect) {
        const std::optional<Hit> hit = aim().hit_near(*tool(), aimed(pixel));
        if (!hit) return inspect(std::nullopt);
        return inspect(hit->occupant ? Inspection::Target(*hit->occupant) : Inspection::Target(hit->voxel));
    }
    constexpr std::int64_t places = 128;
    stroke_id_ = ((status_.tick + 1) * places + game_->player() % places) * places + (stroke_id_ + 1) % places;
    Hand::Commands commands = hand_.press(*tool(), aim(), aimed(pixel));
    submit(std::move(commands), hand_.is_brushing());
}

void Viewer::point_at(std::optional<Pixel> pixel) {
    pointer_ = pixel || stance_ ? std::optional(aimed(pixel.value_or(Pixel{}))) : std::nullopt;
    if (pointer_ && simulation_ != nullptr) submit(hand_.move(aim(), *pointer_), hand_.is_brushing());
}

void Viewer::release() {
    if (simulation_ != nullptr) attempt([&] { submit(hand_.release(aim()), hand_.is_brushing()); });
}

void Viewer::cancel() {
    if (simulation_ != nullptr) submit(hand_.cancel(aim()));
}

std::optional<Reach> Viewer::ghost() const {
    if (tool() == nullptr || !pointer_ || arrow()) return std::nullopt;
    const std::optional<Hit> hit = aim().hit_at(*tool(), *pointer_);
    return hit ? std::optional(aim().reach_of(*tool(), *hit)) : std::nullopt;
}

void Viewer::inspect(std::optional<Inspection::Target> target) {
    const Int3* voxel = target ? std::get_if<Int3>(&*target) : nullptr;
    if (voxel == nullptr || simulation_->view().world().bounds().contains(*voxel)) inspected_ = target;
}

}  // namespace retick::viewer
