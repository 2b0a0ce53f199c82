#include "harness/viewer/orbit_camera.hpp"

#include <algorithm>
#include <numbers>

namespace retick::viewer {
namespace {

constexpr double radians_per_degree = std::numbers::pi / 180;
constexpr double radians_per_pixel = 0.006;
/// Straight down, the renderer would turn north to the top.
constexpr double pitch_max_radians = 89 * radians_per_degree;
/// With the largest world these keep the eye within the renderer's reach.
constexpr double distance_max = 7000;
constexpr double stray_max = 512;
constexpr double distance_min = 2;
constexpr double depth_min = 0.05;

Value value_of(Point point) {
    return Value::list({decimal_of(point.x), decimal_of(point.y), decimal_of(point.z)});
}

}  // namespace

OrbitCamera::OrbitCamera(const Camera& camera, Int3 world_size, Pixel picture_size)
    : world_size_(Point::corner_of(world_size)),
      target_(point_of(camera.look_at)),
      fov_degrees_(double_of(Decimal::of(camera.fov_degrees))) {
    const Point sight = target_ - point_of(camera.eye);
    const double level = std::hypot(sight.x, sight.y);
    distance_ = length(sight);
    heading_radians_ = level > 0 ? std::atan2(sight.y, sight.x) : std::numbers::pi / 2;
    pitch_radians_ = std::atan2(sight.z, level);
    resize(picture_size);
    keep_in_range();
}

void OrbitCamera::resize(Pixel picture_size) {
    picture_size_ = {std::max(picture_size.x, 1.0), std::max(picture_size.y, 1.0)};
}

void OrbitCamera::orbit(Pixel drag) {
    heading_radians_ -= drag.x * radians_per_pixel;
    pitch_radians_ -= drag.y * radians_per_pixel;
    keep_in_range();
}

void OrbitCamera::pan(Pixel drag) {
    target_ = target_ - step_for(drag, target_);
    keep_in_range();
}

void OrbitCamera::zoom(double factor) {
    distance_ /= factor;
    keep_in_range();
}

void OrbitCamera::keep_in_range() {
    const auto near_world = [](double part, double size) { return std::clamp(part, -stray_max, size + stray_max); };
    target_ = {near_world(target_.x, world_size_.x), near_world(target_.y, world_size_.y),
               near_world(target_.z, world_size_.z)};
    distance_ = std::clamp(distance_, distance_min, distance_max);
    pitch_radians_ = std::clamp(pitch_radians_, -pitch_max_radians, pitch_max_radians);
}

Point OrbitCamera::forward() const {
    const double level = std::cos(pitch_radians_);
    return {std::cos(heading_radians_) * level, std::sin(heading_radians_) * level, std::sin(pitch_radians_)};
}

Point OrbitCamera::right() const {
    return {std::sin(heading_radians_), -std::cos(heading_radians_), 0};
}

Point OrbitCamera::up() const {
    const double lean = -std::sin(pitch_radians_);
    return {std::cos(heading_radians_) * lean, std::sin(heading_radians_) * lean, std::cos(pitch_radians_)};
}

double OrbitCamera::pixel_width() const {
    return 2 * std::tan(fov_degrees_ * radians_per_degree / 2) / picture_size_.y;
}

Ray OrbitCamera::ray_through(Pixel pixel) const {
    return {eye(), forward() + step_for(pixel - picture_size_ * 0.5, eye() + forward())};
}

std::optional<Pixel> OrbitCamera::project(Point point) const {
    const Point sight = point - eye();
    const double depth = dot(sight, forward());
    if (depth < depth_min) return std::nullopt;
    return picture_size_ * 0.5 + Pixel{dot(sight, right()), -dot(sight, up())} * (1 / (depth * pixel_width()));
}

Point OrbitCamera::step_for(Pixel drag, Point point) const {
    return (right() * drag.x - up() * drag.y) * (dot(point - eye(), forward()) * pixel_width());
}

Value OrbitCamera::pose() const {
    return Value::table({{"eye", value_of(eye())}, {"look_at", value_of(target_)}, {"fov", decimal_of(fov_degrees_)}});
}

Camera camera_at(const Value& pose) {
    const Camera camera{pose["eye"].vec3(), pose["look_at"].vec3(), pose["fov"].fixed()};
    validate(camera);
    return camera;
}

}  // namespace retick::viewer
