#include "harness/viewer/avatar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>
#include <utility>

#include "harness/run/inspection.hpp"
#include "sim/space/media.hpp"
#include "sim/space/occupants.hpp"

namespace retick::viewer {
namespace {

constexpr double steepest_radians = 85 * std::numbers::pi / 180;
constexpr int player_fov_degrees = 70;
/// These are shares of the player's height.
constexpr double eye_height = 0.92;
constexpr double boom_back = 2;
constexpr double boom_aside = 0.3;
constexpr double boom_up = 0.25;

bool is_swimming(const View& view, const space::Occupant& body) {
    return space::Media(view).at(body.bounds.middle()).water_share.raw > 0;
}

void add_action(Hand::Commands& commands, const Value& action, int player, Pixel direction, int rise) {
    if (action.is_none()) return;
    const Value shares = Value::list({decimal_of(direction.x), decimal_of(direction.y)});
    commands.push_back(filled_in(action, Value::table({{"player", player}, {"direction", shares}, {"rise", rise}})));
}

}  // namespace

int player_of(const Simulation& simulation, const space::Occupant& occupant) {
    for (const space::OccupantKind& kind : space::occupant_kinds(simulation.view())) {
        if (!occupant.id.is_in(kind.table)) continue;
        for (const Record& row : rows_of(*simulation.state().find(kind.table), occupant.id.row)) {
            const Value columns = row.to_value();
            if (columns.has("player")) return columns["player"].int32();
        }
    }
    return 0;
}

Hand::Commands halting(const Actions& actions, int player) {
    Hand::Commands commands;
    add_action(commands, actions.walk, player, {}, 0);
    add_action(commands, actions.swim, player, {}, 0);
    return commands;
}

void Avatar::turn(Pixel radians) {
    heading_radians_ -= radians.x;
    pitch_radians_ = std::clamp(pitch_radians_ - radians.y, -steepest_radians, steepest_radians);
}

void Avatar::face(Point direction) {
    heading_radians_ = std::atan2(direction.y, direction.x);
    pitch_radians_ = 0;
    turn({0, -std::atan2(direction.z, std::hypot(direction.x, direction.y))});
}

Point Avatar::sight() const {
    const double level = std::cos(pitch_radians_);
    return {std::cos(heading_radians_) * level, std::sin(heading_radians_) * level, std::sin(pitch_radians_)};
}

Hand::Commands Avatar::commands(const Actions& actions, int player, const View& view, const space::Occupant& body) {
    // A share of the greatest force would not beat friction, so a stick that is half over walks as one that is whole.
    Pixel direction;
    if (steering.walk != Pixel{}) {
        const double angle = heading_radians_ - std::atan2(steering.walk.x, steering.walk.y);
        const auto in_hundredths = [](double share) { return std::round(share * 100) / 100; };
        direction = {in_hundredths(std::cos(angle)), in_hundredths(std::sin(angle))};
    }
    Hand::Commands commands;
    if (std::exchange(walking_, direction) != direction) add_action(commands, actions.walk, player, direction, 0);
    if (std::exchange(rising_, steering.rise) != steering.rise) add_action(commands, actions.swim, player, {}, rising_);
    // In deep water the same key swims up.
    if (std::exchange(wants_to_jump_, false) && !is_swimming(view, body))
        add_action(commands, actions.jump, player, {}, 0);
    return commands;
}

void Avatar::forget_commands() {
    walking_ = {};
    rising_ = 0;
    wants_to_jump_ = false;
}

std::string Avatar::whereabouts(const View& view, const space::Occupant& body) const {
    const Int3 feet = body.bounds.between(body.bounds.low.z, body.bounds.low.z).middle().cell();
    const std::int64_t degrees = std::llround(heading_radians_ * 180 / std::numbers::pi) % 360;
    return fmt::format("{}at {},{},{} facing {}", is_swimming(view, body) ? "swimming " : "", feet.x, feet.y, feet.z,
                       (degrees + 360) % 360);
}

Stance Avatar::stance(const World& world, const space::Occupant& body) const {
    const Point size = point_of(body.bounds.size());
    Point eye = point_of(body.bounds.middle());
    eye.z += size.z * (eye_height - 0.5);
    // Clear of the face, yet within the box that walls keep out of.
    const double forwards = 0.48 * std::min(size.x, size.y);
    eye = eye + Point{std::cos(heading_radians_), std::sin(heading_radians_), 0} * forwards;
    return {body.id, eye, reach_m / double_of(world.voxel)};
}

Camera Avatar::camera(Perspective perspective, const View& view, const space::Occupant& body) const {
    const double height = point_of(body.bounds.size()).z;
    Point eye = stance(view.world(), body).eye;
    if (perspective == Perspective::third_person) {
        const Point aside{std::sin(heading_radians_), -std::cos(heading_radians_), 0};
        const Point boom = (aside * boom_aside + Point{0, 0, boom_up} - sight() * boom_back) * height;
        const auto wall = space::Ground(view).raycast({vec3_of(eye), vec3_of(eye + boom)});
        const double share = wall ? 0.9 * double_of(Decimal::of(wall->distance)) / length(boom) : 1;
        // Any nearer, and it would be inside the head.
        if (share > 0.2) eye = eye + boom * share;
    }
    // It is rounded to thousandths of a voxel, so what it looks at must not be too near.
    const double distance = std::max(4 * height, 16.0);
    return {vec3_of(eye), vec3_of(eye + sight() * distance), Fixed::whole(player_fov_degrees)};
}

}  // namespace retick::viewer
