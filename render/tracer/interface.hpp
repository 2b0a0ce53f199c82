#pragma once

#include "render/scene/scene.hpp"
#include "sim/engine/math/box.hpp"
#include "sim/engine/math/vec3.hpp"

/// The constants and structs of the shaders, as C++.
namespace retick::shader {

using ivec3 = Int3;  // NOLINT(readability-identifier-naming): GLSL's name.

#include "render/shaders/interface.glsl"

static_assert(render::form::cube == form_cube && render::form::glass == form_glass && render::form::leaf == form_leaf &&
              render::form::twig == form_twig && render::form::blade(0, false) == form_blade &&
              render::form::blades_under_max == highest_blade);
static_assert(render::Paint::own_colour == paint_own_colour && render::Finish::pattern_max == pattern_stripes);
static_assert(render::Clouds::period == cloud_period && render::Rain::period == rain_side);

inline Int3 raw(const Vec3& vector) {
    return {vector.x.raw, vector.y.raw, vector.z.raw};
}

inline Int3 raw(const render::Rgb& colour) {
    return {colour.red.raw, colour.green.raw, colour.blue.raw};
}

inline VolumeRef reference_to(const render::Volume& volume) {
    return {volume.size(), static_cast<int>(volume.directory())};
}

inline Bounds bounds_of(const Box& box) {
    return box.empty() ? Bounds{} : Bounds{.low = box.low, .high = box.high + Int3{1, 1, 1}};
}

static_assert(sizeof(PlacedModel) == sizeof(int[4]) * placed_model_rows &&
              sizeof(Bunch) == sizeof(int[4]) * bunch_rows);

}  // namespace retick::shader
