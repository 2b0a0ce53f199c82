#pragma once

#include "render/scene/scene.hpp"
#include "sim/engine/math/box.hpp"
#include "sim/engine/math/vec3.hpp"

/// The constants and structs of the shaders, as C++.
namespace retick::shader {

using ivec3 = Int3;  // NOLINT(readability-identifier-naming): GLSL's name.

#include "render/shaders/interface.glsl"

inline Int3 raw(const Vec3& vector) {
    return {vector.x.raw, vector.y.raw, vector.z.raw};
}

inline Int3 raw(const Rgb& colour) {
    return {colour.red.raw, colour.green.raw, colour.blue.raw};
}

inline VolumeRef reference_to(const Volume& volume) {
    return {volume.size(), static_cast<int>(volume.directory())};
}

}  // namespace retick::shader
