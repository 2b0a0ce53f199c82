#pragma once

#include <optional>

#include "harness/viewer/geometry.hpp"
#include "render/camera.hpp"
#include "sim/engine/data/value.hpp"

namespace retick::viewer {

/// A camera that circles a point. No sequence of moves takes it where the renderer would refuse it.
class OrbitCamera {
public:
    OrbitCamera() = default;
    OrbitCamera(const Camera& camera, Int3 world_size, Pixel picture_size);

    Pixel picture_size() const { return picture_size_; }
    void resize(Pixel picture_size);

    void orbit(Pixel drag);
    /// What lies as deep as the point that it circles follows the drag.
    void pan(Pixel drag);
    /// Above 1 it comes nearer.
    void zoom(double factor);

    Ray ray_through(Pixel pixel) const;
    /// Nothing for a point behind the eye.
    std::optional<Pixel> project(Point point) const;
    /// The step in the world that moves a point across the picture by `drag`.
    Point step_for(Pixel drag, Point point) const;

    /// As a replay's camera track holds it: `eye`, `look_at` and `fov`.
    Value pose() const;

private:
    Point forward() const;
    Point right() const;
    Point up() const;
    Point eye() const { return target_ - forward() * distance_; }
    /// The width of a pixel at a depth of one voxel.
    double pixel_width() const;
    void keep_in_range();

    Point world_size_;
    Pixel picture_size_{1, 1};
    Point target_;
    double distance_ = 1;
    /// Of the direction of view: anticlockwise from east, and above the horizon.
    double heading_radians_ = 0;
    double pitch_radians_ = 0;
    double fov_degrees_ = 60;
};

/// The renderer's camera for a pose. Throws InputError for a table that is none.
Camera camera_at(const Value& pose);

}  // namespace retick::viewer
