// The light that comes from far away. Directions here are 16.16.

ivec3 sun_direction() { return frame.to_sun >> fine_shift; }

// What the backdrop fades into, and the sky above it, without the sun's disc.
ivec3 sky_glow(ivec3 direction) {
    ivec3 falloff = exp_negative(ivec3(max(direction.z, 0) * 4, ivec2(one - dot16(direction, sun_direction())) * ivec2(3, 40)));
    return lerp(frame.zenith, frame.horizon, falloff.x) + mul(frame.sunlight, falloff.y / 14 + falloff.z / 6);
}

ivec3 sky_light(ivec3 direction) {
    const int disc_sharpness = 1500;
    const int disc_brightness = 40;
    int off_sun = clamp(one - dot16(direction, sun_direction()), 0, one / 64);
    int disc = pick(direction.z > 0, exp_negative(off_sun * disc_sharpness), 0);
    return sky_glow(direction) + mul(frame.sunlight, disc * disc_brightness);
}

// The light on an unoccluded surface, apart from the sun's own: the sky from above, and sunlit ground from below.
ivec3 ambient_light(ivec3 normal) {
    const ivec3 ground = ivec3(MILLI(220), MILLI(200), MILLI(165));
    ivec3 bounced = mul(mul(frame.sunlight, max(sun_direction().z, 0)) + frame.skylight, ground);
    // Walls face the bright horizon. The sky is brighter still on the sun's side,
    // which tells apart two walls that are both in shade.
    int sky_share = saturate(2 * (one + normal.z) / 3 + dot16(ivec3(normal.xy, 0), sun_direction()) / 6);
    return mul(frame.skylight, sky_share) + mul(bounced, one / 2 - normal.z / 2);
}
