#version 450
// Writes the depth, normal, material and motion of each pixel's first path, after the band's colours.

#include "tracing.glsl"

layout(std430, binding = binding_results) writeonly buffer Results { int results[]; };

int as_colour(ivec3 bytes) { return sum(bytes << ivec3(0, 8, 16)); }
// A number of 24 bits, with red the highest byte.
int as_colour(int number) { return as_colour((ivec3(number) >> ivec3(16, 8, 0)) & 255); }

// How far the point moved in the frame since the frame before, in sixteenths of a pixel, plus 2048.
ivec2 motion_of(PathRecord path, ivec3 velocity) {
    const int sky_distance = 4000 * one;
    bool is_sky = path.air >= never;
    ivec3 way = point_at(Ray(path.origin - frame.now.eye, path.direction), pick(is_sky, sky_distance, path.air));
    ivec3 before = way + pick(is_sky, ivec3(0), frame.now.eye - frame.before.eye - velocity);
    ivec2 moved = (project(frame.now, way) - project(frame.before, before)).xy;
    return clamp((moved + 8 >> (subpixel_bits - 4)) + 2048, 0, 4095);
}

void main() {
    int slot = invocation_path();
    if (slot < 0) return;
    PathRecord path = paths[slot];
    ivec2 pixel = as_pixel(path.pixel) - ivec2(0, pass.first_kept);
    if (either(pixel.y < 0, pixel.y >= pass.kept_rows)) return;

    Hit hit = end_of(path);
    Surface surface = surface_of(hit);
    int what = pick(path.air < path.travelled, hit_water, path.what);
    bool is_voxel = either(what == hit_terrain, what == hit_instance);
    ivec3 normal = pick(what == hit_water, ivec3(0, 0, one), surface.normal * int(what != hit_nothing));
    ivec3 velocity = ivec3(0);
    if (what == hit_instance) velocity = instances[hit.instance].velocity;
    ivec2 motion = motion_of(path, velocity);

    int layer_words = frame.width * pass.kept_rows;
    int place = pixel.y * frame.width + pixel.x;
    results[place + layer_words] = as_colour(pick(what == hit_nothing, 0xffffff, path.air >> 8));
    results[place + 2 * layer_words] = as_colour(128 + mul(normal, 127));
    results[place + 3 * layer_words] =
        as_colour(ivec3(pick(is_voxel, int(paint_at(surface, hit) >> 24), 0), 60 * what, 0));
    results[place + 4 * layer_words] = as_colour(motion.x << 12 | motion.y);
}
