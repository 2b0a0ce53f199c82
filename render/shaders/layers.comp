#version 450
// Writes the depth, normal, material and motion of each pixel's first path, after the band's colours.

#include "tracing.glsl"

layout(std430, binding = binding_results) writeonly buffer Results {
    int results[];
};

// How far the point moved in the frame since the frame before, in sixteenths of a pixel.
ivec2 motion_of(PathRecord path, ivec3 velocity) {
    const int sky_distance = 4000 * one;
    bool is_sky = path.air >= never;
    ivec3 way = point_at(Ray(path.origin - frame.now.eye, path.direction), pick(is_sky, sky_distance, path.air));
    ivec3 before = way + pick(is_sky, ivec3(0), frame.now.eye - frame.before.eye - velocity);
    ivec2 moved = (project(frame.now, way) - project(frame.before, before)).xy;
    return clamp(moved + 8 >> (subpixel_bits - 4), -2048, 2047);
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

    int material = pick(is_voxel, int(paint_at(surface, hit) >> 24), 0);
    int words[surface_words] = int[](normal.x, normal.y, normal.z, path.air, what << 8 | material, hit.instance,
                                     motion.x << 16 | motion.y & 0xffff);
    int first = frame.width * pass.kept_rows * pick(is_linear, linear_words, 1) +
                surface_words * (pixel.y * frame.width + pixel.x);
    for (int word = 0; word < surface_words; ++word) results[first + word] = words[word];
}
