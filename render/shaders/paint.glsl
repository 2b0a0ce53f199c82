// The colour of a voxel, and the shade in its corners.

// sRGB to linear, by a cubic that is within 0.002.
ivec3 linear_colour(uint paint) {
    ivec3 x = (ivec3(paint) >> ivec3(0, 8, 16)) & 255;
    return x * ((x * ((x * 20245 >> 8) + 45058) >> 8) + 824) >> 8;
}

// A voxel with a colour of its own stays much as it was painted.
FinishRow finish_of(uint paint) {
    FinishRow finish = frame.finishes[paint >> 24];
    bool own_colour = (paint & uint(paint_own_colour)) != 0u;
    finish.grain = pick(own_colour, MILLI(80), finish.grain);
    finish.mottle = pick(own_colour, 0, finish.mottle);
    return finish;
}

// A broad noise and a finer one: the patches of a voxel's material, or the fields of the backdrop.
ivec2 patch_noise(ivec3 cell, ivec3 point, bool on_backdrop) {
    ivec2 place = pick(on_backdrop, point, ivec3((cell.xy << 16) + cell.z * ivec2(one / 2, one / 3), 0)).xy;
    return ivec2(smooth_noise(place >> pick(on_backdrop, 7, 5), pick(on_backdrop, 60, 1)),
                 smooth_noise(place >> pick(on_backdrop, 4, 3), pick(on_backdrop, 61, 2)));
}

// `footprint` is a pixel's width in voxels. Grain fades as voxels shrink below a pixel, where it would be noise.
ivec3 albedo_of(uint paint, FinishRow finish, ivec3 cell, int footprint, ivec2 noise) {
    uint bits = hash(cell);
    int grain = dim(finish.grain, clamp(one + one / 4 - footprint / 2, one / 4, one));
    int brightness = dim((int(bits & 255u) + int(bits >> 8 & 255u) - 255) << 8, grain);
    int warmth = dim(int(bits) >> 15, grain / 8);

    int patches = dim(noise.x + (noise.y >> 1), finish.mottle);
    ivec3 change = brightness + ivec3(warmth, 0, -warmth) + ivec3(patches, patches / 2, patches / 8);
    return dim(linear_colour(paint), max(one + change, 0));
}

int blocks_light(VolumeRef volume, ivec3 cell, bool on_floor) {
    return pick(either(kind_at(volume, cell) == kind_filled, both(on_floor, cell.z < 0)), one, 0);
}

// The share of ambient light that the voxels around a face leave to a point on it. Only the three beside the nearest
// corner matter, as the shade reaches just half way across the face.
int corner_light(Surface surface, Hit hit) {
    VolumeRef volume = surface.volume;
    ivec3 front = hit.cell + hit.face;
    ivec3 from_centre = clamp(surface.point - (hit.cell << 16), 0, one) - one / 2;
    ivec3 towards = (from_centre >> 31) | 1;
    ivec3 u = abs(hit.face).zxy;
    ivec3 v = abs(hit.face).yzx;
    bool on_floor = hit.what != hit_instance;
    int beside_u = blocks_light(volume, front + u * towards, on_floor);
    int beside_v = blocks_light(volume, front + v * towards, on_floor);
    int diagonal = max(blocks_light(volume, front + (u + v) * towards, on_floor), min(beside_u, beside_v));
    int near_u = rough_square(2 * sum(abs(from_centre) * u)) / 2;
    int near_v = rough_square(2 * sum(abs(from_centre) * v)) / 2;
    int shade = fade(dim(beside_u, near_u), fade(beside_v, diagonal, near_u), near_v);
    // A blade is darkest at its root.
    int height = (((hit.form - form_blade) >> 1) << 16) + from_centre.z + one / 2;
    shade = pick(hit.form == form_cube, shade, pick(hit.form >= form_blade, saturate(one - height) / 3, 0));
    return one - dim(shade, MILLI(750));
}

// 1 on lines that lie at the whole numbers and 0 between them, blurred over `footprint`.
int lines_at(int place, int half_width, int footprint) {
    int blur = max(footprint, one / 64);
    int away = abs(((place + one / 2) & (one - 1)) - one / 2);
    int sharp = share_of(min(half_width + blur / 2 - away, 2 * half_width), blur);
    return lerp(sharp, 2 * half_width, saturate(2 * footprint - one));
}

// The brightness that the sandbox style gives a point of a face: the voxel's rim, and its material's pattern.
int pattern_at(int pattern, Hit hit, ivec3 point, int footprint) {
    ivec2 at = pick(hit.face.z != 0, point, pick(hit.face.x != 0, point.yzx, point.xzy)).xy;
    int rim = max(lines_at(at.x, one / 24, footprint), lines_at(at.y, one / 24, footprint));
    int rising = lines_at(at.x + at.y, pick(pattern == pattern_stripes, one / 4, one / 12), 2 * footprint);
    int falling = lines_at(at.x - at.y, one / 12, 2 * footprint);
    int grain = lines_at(2 * at.y + one / 2 + sine(at.x / 5) / 6, one / 8, 2 * footprint);
    int spot = min(lines_at(at.x + one / 2, one / 7, footprint), lines_at(at.y + one / 2, one / 7, footprint));
    int mark = pick(pattern == pattern_lines, grain, pick(pattern == pattern_dots, spot, 0));
    mark = pick(pattern == pattern_stripes, rising, pick(pattern == pattern_crosshatch, max(rising, falling), mark));
    return one - max(mark, rim) * 9 / 16;
}
