// What the air does to a path's first leg: flames, mists, haze, and the sunlight that it scatters.

const int beam_reach = 320 * one;

// The light of the flames and mists in the way, and then how much they hide.
ivec4 flames_and_mists(Path path) {
    bool in_air = has(path, leg_in_air);
    bool from_centre = both(is_corner_pass(), pass.mirrored == 0);
    bool has_flames = both(in_air, frame.flames.size.x != 0);
    bool has_mists = both(either(in_air, from_centre), frame.mist_count != 0);
    return in_front_of(mix(ivec4(0), get_if(plane_flames, has_flames), bvec4(has_flames)),
                       mix(ivec4(0), get_if(mist_plane(), has_mists), bvec4(has_mists)));
}

// The share of the sun's light that a way through sunlit air sends to the eye. Most goes on nearly straight.
int beam_share(ivec3 direction, int way) {
    const int unseen = MILLI(4);
    int away = one - cosine_of(direction, sun_direction());
    ivec3 falloff = exp_negative(ivec3(away * 2, away * 12, mul_shift(way, frame.sunbeams, 24)));
    return max(dim((falloff.x * 205 >> 10) + falloff.y, one - falloff.z) - unseen, 0);
}

// The light of the beam if all its way is lit. If one point of the way is to be tried, it writes that and sets `tries`.
int begin_beam(Path path, int clarity, out bool tries) {
    int way = pick(is_clear(path), 0, min(path.air, beam_reach));
    int beam = to_film(ivec3(dim(beam_share(path.first.direction >> fine_shift, way), clarity))).x;
    // With one sample a pixel, every other pixel is enough.
    ivec2 pixel = in_frame(item.pixel);
    bool has_turn = either(pass.whole_samples > 1, ((pixel.x ^ pixel.y ^ pass.sequence) & 1) == 0);
    tries = all(bvec3(beam > 0, is_whole_pass(), has_turn));
    int share = stratified(pixel) << int(pass.whole_samples == 1) & (one - 1);
    put(plane_far_origin, point_at(path.first, (way >> 12) * (share >> 4)), tries);
    return beam;
}
