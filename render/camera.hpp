#pragma once

#include "sim/engine/math/box.hpp"
#include "sim/engine/math/fixed.hpp"
#include "sim/engine/math/vec3.hpp"

namespace retick {

/// A pinhole camera, in voxels. Up is +z; when it looks straight down or up, north is at the top of the frame.
struct Camera {
    Vec3 eye;
    Vec3 look_at;
    Fixed fov_degrees = Fixed::whole(60);  ///< From the top of the frame to the bottom.
    int width = 640;
    int height = 360;
};

/// A view of the whole world from above its south-west corner.
Camera overview_camera(Int3 world_size);

/// Throws InputError for a camera that cannot be rendered.
void validate(const Camera& camera);

}  // namespace retick
