#version 450
// Veils what is far, and adds the sunlight that the air scatters: beams, where shadows cut it.

#include "tracing.glsl"
#include "sky.glsl"

const int beam_reach = 320 * one;

// The share of the sun's light that a way through sunlit air sends to the eye. Most goes on nearly straight.
int beam_share(ivec3 direction, int way) {
    const int unseen = MILLI(4);
    int away = one - dot16(direction, sun_direction());
    ivec3 falloff = exp_negative(ivec3(away * 2, away * 12, mul_shift(way, frame.sunbeams, 24)));
    return max(mul(falloff.x / 5 + falloff.y, one - falloff.z) - unseen, 0);
}

void main() {
    int slot = invocation_path();
    if (slot < 0) return;
    Ray ray = Ray(paths[slot].origin, paths[slot].direction);
    ivec3 direction = ray.direction >> fine_shift;
    ivec2 pixel = as_pixel(paths[slot].pixel);
    int address = pixel_address(pixel);
    int air = paths[slot].air;
    int clarity = paths[slot].clarity;

    int veil = mul(clarity, pick(air < never, one - exp_negative(mul_shift(air, frame.haze, 24)), 0));
    add_light(address + word_direct, mul(far_land(direction, share_of(air, 3000 * one)), veil));
    paths[slot].clarity = clarity - veil;

    int way = pick(paths[slot].is_clear != 0, 0, min(air, beam_reach));
    int beam = to_film(ivec3(mul(clarity, beam_share(direction, way)))).x;
    pixels[address + word_beam] += beam;
    // With one sample a pixel, every other pixel is enough.
    bool has_turn = either(pass.whole_samples > 1, ((pixel.x ^ in_frame(pixel).y) & 1) == 0);
    if (all(bvec3(beam > 0, is_whole_pass(), has_turn))) {
        int share = stratified(in_frame(pixel)) * pick(pass.whole_samples > 1, 1, 2) & (one - 1);
        Ray to_sun = Ray(point_at(ray, mul(way, share)), frame.to_sun);
        bool lit = meet_solids(to_sun, pace_of(to_sun), never, true).what == hit_nothing;
        lit = both(lit, through_cloud(to_sun.origin) > one / 2);
        pixels[address + word_seen] += (seen_tried + int(lit)) << seen_beam_shift;
    }
    book_rays(address);
}
