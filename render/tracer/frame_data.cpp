#include "render/tracer/frame_data.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "render/lens.hpp"

namespace retick::render {
namespace {

using shader::raw;

constexpr Fixed occlusion_reach = Fixed::whole(20);

Int3 scaled(Int3 vector, std::int64_t numerator, std::int64_t denominator) {
    const auto part = [&](std::int32_t value) {
        return static_cast<std::int32_t>(multiply_divide(value, numerator, denominator));
    };
    return {part(vector.x), part(vector.y), part(vector.z)};
}

/// A light of the sky under an exposure, within the range that the shaders' quick products have.
Int3 exposed(Rgb light, Fixed exposure) {
    constexpr int brightest = 8 * Fixed::unit;
    return lowest(raw(light * exposure), {brightest, brightest, brightest});
}

/// Along one side of a pixel, from its corner: the centre, moved on by steps and wrapped.
int within_pixel(int steps, int count) {
    return (Fixed::ratio(steps, count).raw + Fixed::unit / 2) % Fixed::unit;
}

/// An effect's strength, or zero if it is off.
int unless_off(const Look& look, Effect effect, Fixed strength = Fixed::whole(1)) {
    return look.shows(effect) ? strength.raw : 0;
}

shader::Projection projection_of(const Camera& camera) {
    const Lens lens(camera);
    constexpr std::int64_t half_subpixels = 128;
    const std::int64_t focal_length =
        multiply_divide(half_subpixels * camera.height, 1 << direction_bits, lens.half_height);
    return {.eye = raw(camera.eye),
            .focal_length = static_cast<int>(focal_length),
            .forward = lens.forward,
            .right = lens.right,
            .up = lens.up};
}

void add_camera(shader::FrameData& frame, const Camera& camera) {
    const Lens lens(camera);
    constexpr std::int64_t unit = std::int64_t{1} << direction_bits;
    const std::int64_t half_width = lens.half_height * camera.width / camera.height;
    // The three vectors shrink together, so that any sum of them stays within 2.30.
    const std::int64_t room = 2 * (unit + half_width + lens.half_height);
    frame.width = camera.width;
    frame.height = camera.height;
    frame.per_column = static_cast<int>(unit / camera.width);
    frame.per_row = static_cast<int>(unit / camera.height);
    frame.forward = scaled(lens.forward, unit, room);
    frame.right = scaled(lens.right, half_width, room);
    frame.up = scaled(lens.up, lens.half_height, room);
    const std::int64_t pixel_angle = multiply_divide(2 * lens.half_height, Fixed::unit, unit * camera.height);
    frame.pixel_angle = static_cast<int>(std::min<std::int64_t>(pixel_angle, Fixed::unit));
}

/// The sandbox style's lights, which are the same by day and by night.
constexpr Sky laboratory{.to_sun = {Fixed::ratio(35, 100), Fixed::ratio(-55, 100), Fixed::ratio(75, 100)},
                         .sunlight = Rgb::thousandths(520, 520, 520),
                         .skylight = Rgb::thousandths(380, 420, 500),
                         .zenith = Rgb::thousandths(3, 4, 7),
                         .horizon = Rgb::thousandths(3, 5, 8)};

void add_outdoors(shader::FrameData& frame, const Outdoors& outdoors, Fixed exposure, const Look& look) {
    const Clouds& clouds = outdoors.clouds;
    const bool is_night = outdoors.moon.raw != 0;
    if (is_night) frame.sun_disc = 0;
    if (is_night && !look.shows(Effect::moon)) frame.sunlight = {};
    frame.to_dusk = raw(outdoors.to_dusk);
    frame.dusk = exposed(outdoors.dusk, exposure);
    frame.moon_disc = unless_off(look, Effect::moon, outdoors.moon * exposure);
    frame.stars = unless_off(look, Effect::stars, outdoors.stars * exposure);
    frame.star_turns = outdoors.star_turns.raw;
    frame.land = exposed(outdoors.land, exposure);
    frame.hills = unless_off(look, Effect::hills);
    frame.haze = unless_off(look, Effect::haze, outdoors.haze);
    frame.sunbeams = unless_off(look, Effect::sunbeams, outdoors.sunbeams);
    frame.sun_spread += unless_off(look, Effect::soft_shadows, outdoors.softness);

    frame.cloud_light = exposed(clouds.light, exposure);
    frame.cloud_shade = exposed(clouds.shade, exposure);
    frame.cloud_origin = raw(clouds.origin);
    frame.cloud_scale = clouds.voxel_length;
    frame.cloud_cover = unless_off(look, Effect::clouds, clouds.cover);
    // Under a closed deck the sun is dim already.
    const Fixed shadow = std::min((Fixed::whole(1) - clouds.cover) * 2, Fixed::ratio(72, 100));
    if (frame.cloud_cover > 0) frame.cloud_shadow = unless_off(look, Effect::cloud_shadows, shadow);
}

void add_sky(shader::FrameData& frame, const Sky& sky, const Look& look, const Sampling& sampling) {
    const Fixed exposure = look.shows(Effect::exposure) ? sky.exposure : Fixed::whole(1);
    frame.to_sun = unit_direction(sky.to_sun.x.raw, sky.to_sun.y.raw, sky.to_sun.z.raw);
    const auto pace = [](std::int64_t part) {
        return static_cast<int>(
            std::min<std::int64_t>((std::int64_t{1} << 46) / std::max<std::int64_t>(std::abs(part), 1), INT32_MAX));
    };
    frame.sun_pace = {pace(frame.to_sun.x), pace(frame.to_sun.y), pace(frame.to_sun.z)};
    frame.sunlight = exposed(sky.sunlight, exposure);
    frame.skylight = exposed(sky.skylight, exposure);
    frame.zenith = exposed(sky.zenith, exposure);
    frame.horizon = exposed(sky.horizon, exposure);
    frame.sun_disc = Fixed::whole(40).raw;
    if (sampling.bounce) frame.sun_spread = unless_off(look, Effect::soft_shadows, sky.sun_radius);
    frame.bounces = sampling.bounce && look.shows(Effect::bounce) ? 1 : 0;
    frame.shadows = unless_off(look, Effect::shadows);
    frame.occlusion_reach = unless_off(look, Effect::occlusion, occlusion_reach);
    frame.denoise = look.shows(Effect::denoise) ? 1 : 0;
    if (sky.outdoors) add_outdoors(frame, *sky.outdoors, exposure, look);
}

void add_rain(shader::FrameData& frame, const Scene& scene) {
    const Look& look = scene.look;
    const Rain& rain = scene.rain;
    frame.cover = scene.cover ? static_cast<int>(scene.cover->address()) : 0;
    frame.wetness = unless_off(look, Effect::wetness);
    frame.rain_rings = unless_off(look, Effect::rain_rings, rain.share);
    frame.streaks = look.shows(Effect::rain) ? (rain.share * shader::streak_count).round() : 0;
    frame.splashes = look.shows(Effect::splashes) ? (rain.share * shader::splash_count).round() : 0;
    frame.rain_velocity = raw(rain.velocity);
    frame.rain_fallen = raw(rain.fallen);
}

void add_water(shader::FrameData& frame, const Scene& scene) {
    const Look& look = scene.look;
    if (scene.water) {
        frame.water = shader::reference_to(*scene.water);
        frame.water_bounds = shader::bounds_of(scene.water->occupied());
    }
    if (look.shows(Effect::absorption)) frame.absorption = raw(scene.water_look.absorption);
    frame.scattering = raw(scene.water_look.scattering);
    frame.ripple_slope = unless_off(look, Effect::ripples, scene.water_look.ripple_slope);
    frame.ripple_phase = scene.water_look.ripple_phase.raw % Fixed::unit;
    frame.reflection = unless_off(look, Effect::reflection);
    frame.refraction = unless_off(look, Effect::refraction);
}

void add_solids(shader::FrameData& frame, const Scene& scene) {
    const Look& look = scene.look;
    frame.terrain = shader::reference_to(scene.terrain);
    frame.terrain_bounds = shader::bounds_of(scene.terrain.occupied());
    frame.bedrock = static_cast<int>(scene.floor.bedrock.word);
    frame.backdrop = raw(scene.floor.backdrop);
    // The backdrop fades over a few times the world's size, and is gone before the end of the tracer's range.
    const Int3 size = scene.terrain.size();
    frame.backdrop_fade = std::min(4 * std::max({size.x, size.y, size.z}), 1500) * Fixed::unit;
    frame.glass = unless_off(look, Effect::glass);
    if (look.shows(Effect::sway)) frame.sway = raw(scene.sway);
    static_assert(std::tuple_size_v<decltype(scene.finishes)> == shader::finish_count);
    std::ranges::transform(scene.finishes, frame.finishes, [&](const Finish& finish) {
        return shader::FinishRow{finish.grain.raw,
                                 finish.mottle.raw,
                                 finish.glow.raw,
                                 unless_off(look, Effect::sheen, finish.sheen),
                                 unless_off(look, Effect::translucency, finish.translucency),
                                 look.shows(Effect::patterns) ? finish.pattern : -1};
    });
}

void add_glow(shader::FrameData& frame, const Look& look, Fixed strength, Fixed threshold) {
    constexpr int cells_along_frame = 160;
    frame.glow = unless_off(look, Effect::glow, strength);
    frame.glow_threshold = threshold.raw;
    frame.glow_cell = divide_up(std::max(frame.width, frame.height), cells_along_frame);
    frame.glow_width = divide_up(frame.width, frame.glow_cell);
    frame.glow_height = divide_up(frame.height, frame.glow_cell);
}

void add_sandbox_style(shader::FrameData& frame, const Scene& scene) {
    constexpr int pulse_ticks = 120;
    const Look& look = scene.look;
    const Fixed pulse = sin(Fixed::ratio(scene.tick % pulse_ticks, pulse_ticks));
    add_glow(frame, look, Fixed::ratio(30, 100) + pulse / 16, Fixed::ratio(4, 100));
    frame.sun_disc = 0;
    frame.backdrop = raw(Rgb::thousandths(5, 6, 9));
    if (look.shows(Effect::grid)) frame.grid = raw(Rgb::thousandths(10, 36, 90));
    frame.outlines = unless_off(look, Effect::outlines, Fixed::ratio(60, 100));
    frame.vignette = unless_off(look, Effect::vignette, Fixed::ratio(75, 100));
    frame.scanlines = unless_off(look, Effect::scanlines, Fixed::ratio(14, 100));
}

}  // namespace

shader::FrameData frame_data(const Scene& scene, const Camera& camera, const Camera& before, const Sampling& sampling) {
    constexpr std::int64_t clock_period = 1 << 24;
    const bool is_sandbox = scene.look.style == Style::sandbox;
    shader::FrameData frame{.now = projection_of(camera), .before = projection_of(before)};
    frame.tick = static_cast<int>(scene.tick % clock_period);
    add_camera(frame, camera);
    add_sky(frame, is_sandbox ? laboratory : scene.sky, scene.look, sampling);
    add_rain(frame, scene);
    add_water(frame, scene);
    add_solids(frame, scene);
    if (scene.flames) {
        frame.flames = shader::reference_to(*scene.flames);
        frame.flame_bounds = shader::bounds_of(scene.flames->occupied());
    }
    if (scene.overlay.colours) frame.overlay = shader::reference_to(*scene.overlay.colours);
    frame.overlay_cell = scene.overlay.cell_size;
    if (is_sandbox) {
        add_sandbox_style(frame, scene);
    } else if (scene.flames || scene.sky.outdoors) {
        add_glow(frame, scene.look, Fixed::ratio(32, 100), Fixed::ratio(80, 100));
    }
    return frame;
}

void add_film(shader::FrameData& frame, const FilmOptions& film) {
    frame.light_limit = film.high_range ? shader::high_range_limit : shader::tone_entries;
    frame.time_offset = film.time_offset.raw;
    frame.clear_background = film.clear_background ? 1 : 0;
    if (!film.subframe) return;
    // The subframes lie on the lens like the seeds of a sunflower, in an order that has nothing to do with their times.
    constexpr int shuffle = 11;
    constexpr Fixed golden_angle = Fixed::ratio(381966, 1000000);
    const auto [index, count] = *film.subframe;
    const int seed = index * shuffle % count;
    const Fixed radius = film.aperture / 2 * sqrt(Fixed::ratio(2 * seed + 1, std::int64_t{2} * count));
    const Fixed right = radius * cos(golden_angle * seed);
    const Fixed up = radius * sin(golden_angle * seed);
    constexpr std::int64_t unit = std::int64_t{1} << direction_bits;
    frame.lens_offset = scaled(frame.now.right, right.raw, unit) + scaled(frame.now.up, up.raw, unit);
    frame.lens_jitter = (film.aperture / 2 / sqrt(Fixed::whole(count))).raw;
    const Vec3 forward{{frame.forward.x}, {frame.forward.y}, {frame.forward.z}};
    frame.per_focus = (length(forward) / film.focus).raw;
    frame.lens_shift_x = static_cast<int>(multiply_divide(frame.now.focal_length, right.raw, film.focus.raw));
    frame.lens_shift_y = static_cast<int>(multiply_divide(frame.now.focal_length, -up.raw, film.focus.raw));
}

std::vector<shader::LampRow> brightest_lamps(std::vector<Lamp> lamps, Vec3 eye) {
    constexpr std::int64_t all_near = 256 * 256;
    std::ranges::stable_sort(lamps, std::greater{}, [&](const Lamp& lamp) {
        const Vec3 way = lamp.position - eye;
        const std::int64_t power = std::int64_t{lamp.light.brightness().raw} * (lamp.radius * lamp.radius).raw;
        return power / (all_near + (wide_dot(way, way) >> 2 * Fixed::fraction_bits));
    });
    lamps.resize(std::min<std::size_t>(lamps.size(), shader::most_lamps));
    std::vector<shader::LampRow> rows;
    for (const Lamp& lamp : lamps)
        rows.push_back({raw(lamp.position), lamp.radius.raw, raw(lamp.light), (Fixed::whole(1) / lamp.radius).raw});
    return rows;
}

int features_of_forms(std::uint64_t forms, const Look& look) {
    constexpr std::uint64_t ramps = (std::uint64_t{1} << shader::form_glass) - 2;
    if ((forms & ramps) != 0 && look.shows(Effect::ramps)) return shader::feature_forms | shader::feature_ramps;
    return forms >> shader::form_glass != 0 ? shader::feature_forms : 0;
}

int features_of(const Scene& scene, const shader::FrameData& frame) {
    const auto when = [](bool needed, int feature) { return needed ? feature : 0; };
    const bool is_sandbox = scene.look.style == Style::sandbox;
    const Int3 eye = Vec3{{frame.now.eye.x}, {frame.now.eye.y}, {frame.now.eye.z}}.cell();
    const bool is_enclosed = frame.per_focus != 0 || scene.terrain.kind_at(eye) == CellKind::filled ||
                             (scene.water && scene.water->kind_at(eye) != CellKind::empty);
    return features_of_forms(scene.terrain.forms(), scene.look) |
           when(scene.water && !scene.water->occupied().empty(), shader::feature_water) |
           when(scene.sky.outdoors && !is_sandbox, shader::feature_weather) |
           when(frame.bounces != 0, shader::feature_bounce) | when(is_sandbox, shader::feature_style) |
           when(scene.overlay.colours != nullptr, shader::feature_overlay) |
           when(is_enclosed, shader::feature_enclosed);
}

void aim_pass(shader::Pass& pass, const Sampling& sampling, int index) {
    const bool is_corner = index == sampling.whole_samples;
    pass.sample_index = pass.sequence = index;
    pass.offset_x = is_corner ? 0 : within_pixel(index, sampling.whole_samples);
    pass.offset_y = is_corner ? 0 : within_pixel(index * sampling.lattice_stride, sampling.whole_samples);
}

void aim_pass(shader::Pass& pass, Subframe subframe) {
    // Roberts's sequence, of the plastic number's inverse powers. It is even over the pixel in any stretch of time.
    constexpr int whole = 1000;
    pass.sample_index = 0;
    pass.sequence = subframe.index;
    pass.offset_x = within_pixel(subframe.index * 755, whole);
    pass.offset_y = within_pixel(subframe.index * 570, whole);
}

}  // namespace retick::render
