// The light that comes from far away. Directions here are 16.16.

ivec3 sun_direction() {
    return frame.to_sun >> fine_shift;
}

// The sky without what is in it.
ivec3 sky_glow(ivec3 direction) {
    ivec3 falloff =
        exp_negative(ivec3(max(direction.z, 0) * 4, ivec2(one - cosine_of(direction, sun_direction())) * ivec2(3, 40)));
    ivec3 glow =
        fade(frame.zenith, frame.horizon, falloff.x) + dim(frame.sunlight, falloff.y * 293 + falloff.z * 683 >> 12);
    if (has_weather) {
        // Dusk is a band along the horizon, in which red reaches highest.
        int away = one - cosine_of(direction, frame.to_dusk);
        glow += dim(frame.dusk, exp_negative(max(direction.z, 0) * ivec3(5, 6, 6) + away * ivec3(3, 4, 4) / 2));
    }
    return glow;
}

// Far land, through as much haze as `nearness` lets it show.
ivec3 far_land(ivec3 direction, int nearness) {
    return fade(sky_glow(direction), frame.land, dim(frame.hills, nearness));
}

int cloud_octave(ivec2 at, int octave) {
    // Every other octave lies diagonally, which hides the lattice.
    ivec2 turned = (octave & 1) == 0 ? at : ivec2(at.x + at.y, at.y - at.x);
    return tiled_noise(turned << (octave - (octave & 1) + (octave >> 2)), 20 + octave, cloud_period - 1);
}

// Where the line from a point along a direction meets the cloud deck, which curves down to the horizon.
ivec2 on_deck(ivec3 point, ivec3 direction) {
    const int curve = one / 7;
    int reach = mul(frame.cloud_origin.z, 8 * share_of(one / 8, max(direction.z, 0) + curve));
    return (frame.cloud_origin + mul_shift(point, ivec3(frame.cloud_scale), 30) + mul(direction, reach)).xy;
}

// Positive within a cloud, and up to about 1.
int cloud_mass(ivec2 at) {
    int shape = (cloud_octave(at, 0) << 7) + cloud_octave(at, 1) * 85 + (cloud_octave(at, 2) << 6) >> 8;
    return shape + dim(frame.cloud_cover, MILLI(1450)) - MILLI(680);
}

// The share of the sun's light that gets through the cloud to a point.
int through_cloud(ivec3 point) {
    if (!has_weather) return one;
    return one - dim(frame.cloud_shadow, ramp_up(cloud_mass(on_deck(point, sun_direction())), 0, 5));
}

// The light on an unoccluded surface, apart from the sun's own: the sky from above, and sunlit ground from below.
ivec3 ambient_light(ivec3 normal) {
    const ivec3 ground = ivec3(MILLI(220), MILLI(200), MILLI(165));
    ivec3 bounced = dim(dim(frame.sunlight, max(sun_direction().z, 0)) + frame.skylight, ground);
    // Walls face the bright horizon. The sky is brighter still on the sun's side,
    // which tells apart two walls that are both in shade.
    int sky_share = saturate((4 * (one + normal.z) + cosine_of(ivec3(normal.xy, 0), sun_direction())) * 683 >> 12);
    ivec3 light = dim(frame.skylight, sky_share) + dim(bounced, one / 2 - normal.z / 2);
    if (has_weather) light += dim(frame.dusk, (one / 2 + max(cosine_of(normal, frame.to_dusk), -one / 4)) / 8);
    return light;
}

// What is left of daylight at a depth of water. It is taken to come straight down, as refraction steepens it.
ivec3 daylight_at(int depth) {
    return exp_negative(mul(frame.absorption, max(depth, 0)));
}
