#include "render/camera.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "render/lens.hpp"
#include "sim/engine/error.hpp"

namespace retick {
namespace {

/// Keeps every distance from the eye to the world within 16.16.
constexpr int farthest_eye = 12000;
constexpr int longest_side = 8192;
constexpr int narrowest_fov = 1;
constexpr int widest_fov = 170;

std::int64_t along(Int3 direction, Int3 vector) {
    return std::int64_t{direction.x} * vector.x + std::int64_t{direction.y} * vector.y +
           std::int64_t{direction.z} * vector.z;
}

/// How far from the world's centre the camera must stand, in half voxels with direction_bits, to see every corner.
std::int64_t distance_to_fit(const Camera& camera, Int3 world_size) {
    const Lens lens(camera);
    const std::int64_t half_width = lens.half_height * camera.width / camera.height;
    std::int64_t distance = 0;
    Box::of_size({2, 2, 2}).for_each([&](Int3 side) {
        const Int3 corner = Int3{side.x * world_size.x, side.y * world_size.y, side.z * world_size.z} * 2 - world_size;
        const std::int64_t across =
            multiply_divide(std::abs(along(lens.right, corner)), 1 << direction_bits, half_width);
        const std::int64_t above =
            multiply_divide(std::abs(along(lens.up, corner)), 1 << direction_bits, lens.half_height);
        distance = std::max(distance, std::max(across, above) - along(lens.forward, corner));
    });
    return distance;
}

}  // namespace

Camera overview_camera(Int3 world_size) {
    // Worlds are fullest at the bottom, so the aim is below the centre, and the empty top corners may be cut off.
    const Fixed aim_height = Fixed::ratio(3, 10);
    const Fixed margin = Fixed::ratio(98, 100);
    const Int3 back = unit_direction(-45, -75, 52);
    Camera camera{.eye = {{back.x}, {back.y}, {back.z}}, .fov_degrees = Fixed::whole(36)};

    const std::int64_t fitted = distance_to_fit(camera, world_size) >> (direction_bits + 1 - Fixed::fraction_bits);
    const std::int64_t distance = std::min(multiply_shift(fitted, margin.raw, Fixed::fraction_bits),
                                           std::int64_t{farthest_eye} * Fixed::unit * 3 / 4);
    const auto backed = [&](Fixed from, std::int32_t part) {
        return from + Fixed::from_raw(multiply_shift(distance, part, direction_bits));
    };
    camera.look_at = {Fixed::ratio(world_size.x, 2), Fixed::ratio(world_size.y, 2), aim_height * world_size.z};
    camera.eye = {backed(camera.look_at.x, back.x), backed(camera.look_at.y, back.y), backed(camera.look_at.z, back.z)};
    return camera;
}

void validate(const Camera& camera) {
    if (std::min(camera.width, camera.height) < 1 || std::max(camera.width, camera.height) > longest_side) {
        throw InputError(fmt::format("a frame cannot be {}x{} pixels; give each side from 1 to {}", camera.width,
                                     camera.height, longest_side));
    }
    if (camera.fov_degrees < Fixed::whole(narrowest_fov) || camera.fov_degrees > Fixed::whole(widest_fov)) {
        throw InputError(
            fmt::format("the camera's fov is out of range; give from {} to {} degrees", narrowest_fov, widest_fov));
    }
    if (camera.eye == camera.look_at) {
        throw InputError("the camera's eye and look_at are the same point; move one of them");
    }
    for (const Fixed part : {camera.eye.x, camera.eye.y, camera.eye.z}) {
        if (part < -Fixed::whole(farthest_eye) || part > Fixed::whole(farthest_eye)) {
            throw InputError(
                fmt::format("the camera's eye is too far away; keep each coordinate within {} voxels of 0, "
                            "and narrow the fov for a flatter view",
                            farthest_eye));
        }
    }
}

}  // namespace retick
