#include "render/tracer/frame_data.hpp"

#include <algorithm>

#include "render/lens.hpp"
#include "sim/math/functions.hpp"

namespace retick {
namespace {

using shader::raw;

constexpr Fixed occlusion_reach = Fixed::whole(20);

Int3 scaled(Int3 vector, std::int64_t numerator, std::int64_t denominator) {
    const auto part = [&](std::int32_t value) {
        return static_cast<std::int32_t>(multiply_divide(value, numerator, denominator));
    };
    return {part(vector.x), part(vector.y), part(vector.z)};
}

void add_camera(shader::FrameData& frame, const Camera& camera) {
    const Lens lens(camera);
    constexpr std::int64_t unit = std::int64_t{1} << direction_bits;
    const std::int64_t half_width = lens.half_height * camera.width / camera.height;
    // The three vectors shrink together, so that any sum of them stays within 2.30.
    const std::int64_t room = 2 * (unit + half_width + lens.half_height);
    frame.eye = raw(camera.eye);
    frame.width = camera.width;
    frame.height = camera.height;
    frame.forward = scaled(lens.forward, unit, room);
    frame.right = scaled(lens.right, half_width, room);
    frame.up = scaled(lens.up, lens.half_height, room);
    const std::int64_t pixel_angle = multiply_divide(2 * lens.half_height, Fixed::unit, unit * camera.height);
    frame.pixel_angle = static_cast<int>(std::min<std::int64_t>(pixel_angle, Fixed::unit));
}

void add_surroundings(shader::FrameData& frame, const Scene& scene) {
    const Sky& sky = scene.sky;
    frame.to_sun = unit_direction(sky.to_sun.x.raw, sky.to_sun.y.raw, sky.to_sun.z.raw);
    frame.exposure = sky.exposure.raw;
    frame.sunlight = raw(sky.sunlight);
    frame.skylight = raw(sky.skylight);
    frame.zenith = raw(sky.zenith);
    frame.horizon = raw(sky.horizon);
    frame.occlusion_reach = occlusion_reach.raw;
    frame.bedrock = static_cast<int>(scene.floor.bedrock.word);
    frame.backdrop = raw(scene.floor.backdrop);
    // The backdrop fades over a few times the world's size, and is gone before the end of the tracer's range.
    const Int3 size = scene.terrain.size();
    frame.backdrop_fade = std::min(4 * std::max({size.x, size.y, size.z}), 1500) * Fixed::unit;
}

}  // namespace

shader::FrameData frame_data(const Scene& scene, const Camera& camera, int node_count) {
    shader::FrameData frame{.terrain = shader::reference_to(scene.terrain), .node_count = node_count};
    add_camera(frame, camera);
    add_surroundings(frame, scene);
    if (scene.water) frame.water = shader::reference_to(*scene.water);
    frame.absorption = raw(scene.water_look.absorption);
    frame.scattering = raw(scene.water_look.scattering);
    frame.ripple_slope = scene.water_look.ripple_slope.raw;
    frame.ripple_phase = scene.water_look.ripple_phase.raw % Fixed::unit;
    static_assert(std::tuple_size_v<decltype(scene.finishes)> == shader::finish_count);
    std::ranges::transform(scene.finishes, frame.finishes, [](const Finish& finish) {
        return shader::FinishRow{finish.grain.raw, finish.mottle.raw, finish.glow.raw};
    });
    return frame;
}

void aim_pass(shader::Pass& pass, const Sky& sky, const Sampling& sampling, int index) {
    const auto within_pixel = [&](int steps) {
        return (Fixed::ratio(steps, sampling.whole_samples).raw + Fixed::unit / 2) % Fixed::unit;
    };
    pass.sample_index = index;
    pass.offset_x = within_pixel(index);
    pass.offset_y = within_pixel(index * sampling.lattice_stride);

    // A sunflower's spiral over the sun's disc, starting at its centre.
    const Lens towards_sun(Camera{.look_at = sky.to_sun});
    const Fixed turns = Fixed::ratio(381966, 1000000) * index;
    const Fixed radius = sky.sun_radius * sqrt(Fixed::ratio(index, sampling.whole_samples));
    pass.sun_offset = scaled(towards_sun.right, (radius * cos(turns)).raw, Fixed::unit) +
                      scaled(towards_sun.up, (radius * sin(turns)).raw, Fixed::unit);
}

}  // namespace retick
