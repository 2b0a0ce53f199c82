// What is drawn over a finished pixel: the colours of a debug view, and the sandbox style's marks. Light here has
// `light_bits`.

int depth_of(ivec2 pixel) {
    return word_at(plane_seen, slot_of(pixel), part_depth);
}

// The overlay's paint at a point, or 0.
uint overlay_at(ivec3 point) {
    ivec3 cell = max(point >> 16, 0) / frame.overlay_cell;
    bool painted = both(all(greaterThanEqual(point.xy, ivec2(0))), kind_at(frame.overlay, cell) != kind_empty);
    uint paint = 0u;
    if (painted) paint = content_word(record_address(frame.overlay, cell, paint_words)) | 1u;
    return paint;
}

// The world turns grey, but for the overlay's colours. Those of the voxel that is seen, or else of the one before it.
ivec3 under_overlay(ivec3 light, ivec2 pixel) {
    const int unit = 1 << light_bits;
    Ray ray = camera_ray(in_frame(pixel), ivec2(one / 2));
    int depth = depth_of(pixel);
    uint behind = overlay_at(point_at(ray, depth + one / 16));
    uint paint = pick(behind != 0u, behind, overlay_at(point_at(ray, depth - one / 16)));
    int grey = min(brightness_of(light), unit);
    ivec3 colour = (ivec3(paint) >> ivec3(0, 8, 16)) & 255;
    return pick(both(paint != 0u, depth < never), mul(colour * colour, unit / 3 + grey), ivec3(grey * 2 / 3));
}

// Whether the pixel is on the near side of a step in depth along an axis. A slope, however steep, is no step.
bool is_on_outline(ivec2 pixel, ivec2 axis) {
    int depth = depth_of(pixel);
    ivec2 steps = ivec2(depth_of(pixel - axis), depth_of(pixel + axis)) - depth;
    return max(steps.x, steps.y) / 8 > abs(min(steps.x, steps.y)) + one / 4;
}

ivec3 styled(ivec3 light, ivec2 pixel) {
    const ivec3 ink = ivec3(MILLI(160), MILLI(260), MILLI(380)) >> (16 - light_bits);
    bool outlined = both(depth_of(pixel) < frame.backdrop_fade + 4 * largest_of(abs(frame.now.eye) >> 2),
                         either(is_on_outline(pixel, ivec2(1, 0)), is_on_outline(pixel, ivec2(0, 1))));
    light += mul(light + ink, pick(outlined, frame.outlines, 0));

    ivec2 size = ivec2(frame.width, frame.height);
    ivec2 off_centre = abs(2 * in_frame(pixel) + 1 - size);
    int edge = square(share_of(off_centre.x, size.x)) + square(share_of(off_centre.y, size.y));
    int line = (in_frame(pixel).y / max(frame.height / 360, 1)) % 3;
    return mul(light, mul(one - mul(ease(edge / 2), frame.vignette), one - pick(line == 0, frame.scanlines, 0)));
}
