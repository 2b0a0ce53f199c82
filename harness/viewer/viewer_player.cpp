#include <fmt/core.h>

#include <array>

#include "harness/viewer/viewer.hpp"

namespace retick::viewer {
namespace {

/// Longer than the delay of a shared game.
constexpr std::int64_t entering_ticks_max = std::int64_t{5} * ticks_per_second;

}  // namespace

std::string_view name_of(Perspective perspective) {
    constexpr std::array<std::string_view, 3> names{"orbit", "first person", "third person"};
    return names.at(static_cast<std::size_t>(perspective));
}

OrbitCamera& Viewer::steer() {
    follows_recorded_camera = false;
    return camera_;
}

void Viewer::reset_camera() {
    if (simulation_ == nullptr) return;
    set_perspective(Perspective::orbit);
    steer() = OrbitCamera(first_camera_, simulation_->view().world().size, camera_.picture_size());
}

void Viewer::follow_recorded_camera() {
    const RecordedTick* recorded = game_->session()->recorded();
    if (recorded == nullptr || recorded->camera.is_none()) return;
    try {
        camera_ = OrbitCamera(camera_at(recorded->camera), simulation_->view().world().size, camera_.picture_size());
    } catch (const InputError& error) {
        follows_recorded_camera = false;
        tell(fmt::format("the recorded camera cannot be followed: {}", error.what()));
    }
}

void Viewer::next_perspective() {
    set_perspective(static_cast<Perspective>((static_cast<int>(perspective_) + 1) % 3));
}

void Viewer::set_perspective(Perspective perspective) {
    if (simulation_ == nullptr || perspective == perspective_) return;
    if (perspective == Perspective::orbit) return leave_player();
    if (timeline() != nullptr) return tell("Take over first, with T");
    if (actions_.walk.is_none()) return tell("None of this scenario's systems has players");
    if (std::exchange(perspective_, perspective) != Perspective::orbit) return;
    cancel();
    const Point sight = camera_.ray_through(camera_.picture_size() * 0.5).direction;
    avatar.face({sight.x, sight.y, 0});
    if (own_player() == nullptr) enter_world();
}

const space::Occupant* Viewer::own_player() const {
    for (const space::Occupant* body : picker_->players()) {
        if (player_of(*simulation_, *body) == game_->player()) return body;
    }
    return nullptr;
}

void Viewer::enter_world() {
    if (actions_.enter.is_none()) return;
    const Box world = simulation_->view().world().bounds();
    std::optional<Hit> hit = picker_->pick(camera_.ray_through(pointer_.value_or(camera_.picture_size() * 0.5)));
    const Int3 above = hit ? hit->voxel + hit->normal : Int3{world.high.x / 2, world.high.y / 2, world.high.z};
    const Int3 at = space::Ground(simulation_->view()).floor_below(voxel_in(world, Point::centre_of(above)));
    const Value values = Value::table({{"player", game_->player()}, {"voxel", voxel_in(world, Point::centre_of(at))}});
    entering_until_tick_ = status_.tick + entering_ticks_max;
    waiting_.emplace_back([this, command = filled_in(actions_.enter, values)] { game_->submit(command); });
}

void Viewer::leave_player() {
    cancel();
    if (avatar.is_driven() && own_player() != nullptr) {
        for (const Value& command : halting(actions_, game_->player()))
            waiting_.emplace_back([this, command] { game_->submit(command); });
    }
    avatar.forget_commands();
    // From a little above and behind, so that the player is in the picture.
    if (stance_) {
        const Point back = camera_.ray_through(camera_.picture_size() * 0.5).direction * -stance_->reach;
        const Point eye = stance_->eye + Point{back.x, back.y, stance_->reach / 2};
        camera_ = OrbitCamera({vec3_of(eye), vec3_of(stance_->eye)}, simulation_->view().world().size,
                              camera_.picture_size());
    }
    perspective_ = Perspective::orbit;
    stance_.reset();
    status_.player.clear();
}

void Viewer::steer_player() {
    const space::Occupant* body = stance_ ? picker_->find(stance_->self) : nullptr;
    if (body == nullptr) return;
    for (const Value& command : avatar.commands(actions_, game_->player(), simulation_->view(), *body))
        attempt([&] { game_->submit(command); });
}

void Viewer::follow_player() {
    if (perspective_ == Perspective::orbit) return;
    const space::Occupant* body = own_player();
    if (body == nullptr) {
        if (!stance_ && status_.tick < entering_until_tick_) return;
        tell("There is no player to follow; Tab brings a new one");
        return leave_player();
    }
    const View view = simulation_->view();
    if (!stance_) attempt([&] { game_->take_player(halting(actions_, game_->player())); });
    stance_ = avatar.stance(view.world(), *body);
    status_.player = avatar.whereabouts(view, *body);
    camera_ = OrbitCamera(avatar.camera(perspective_, view, *body), view.world().size, camera_.picture_size());
    point_at(Pixel{});
}

}  // namespace retick::viewer
