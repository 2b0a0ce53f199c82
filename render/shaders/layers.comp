#version 450
// Writes the depth, normal, material and motion of each pixel's first path, after the band's colours.

#include "common.glsl"
#include "path.glsl"

// How far the point moved in the frame since the frame before, in sixteenths of a pixel.
ivec2 motion_of(Path path, ivec3 velocity) {
    const int sky_distance = 4000 * one;
    bool is_sky = path.air >= never;
    ivec3 way =
        point_at(Ray(path.first.origin - frame.now.eye, path.first.direction), pick(is_sky, sky_distance, path.air));
    ivec3 before = way + pick(is_sky, ivec3(0), frame.now.eye - frame.before.eye - velocity);
    ivec2 moved = (project(frame.now, way) - project(frame.before, before)).xy;
    return clamp(moved + 8 >> (subpixel_bits - 4), -2048, 2047);
}

void main() {
    Path path = path_of_item();
    Surface surface = surface_of(path.ray, path.hit);
    int what = pick(has_met_water(path), hit_water, pick(is_clear(path), hit_nothing, path.hit.what));
    path.air = pick(what == hit_nothing, never, path.air);
    bool is_voxel = either(what == hit_terrain, what == hit_instance);
    ivec3 normal = pick(what == hit_water, ivec3(0, 0, one), surface.normal * int(what != hit_nothing));
    int instance = pick(what == hit_instance, path.hit.instance, 0);
    ivec2 motion = motion_of(path, pick(what == hit_instance, placed_model(instance).velocity, ivec3(0)));
    int material = pick(is_voxel, int(surface.paint >> 24), 0);

    ivec2 pixel = item.pixel - ivec2(0, pass.first_kept);
    int wanted = int(all(bvec3(item.is_real, pixel.y >= 0, pixel.y < pass.kept_rows)));
    int address = scratch_map.results + frame.width * pass.kept_rows * pick(is_linear, linear_words, 1) +
                  surface_words * (pixel.y * frame.width + pixel.x);
    store_words(address, ivec4(normal, path.air), 4 * wanted);
    store_words(address + 4, ivec4(what << 8 | material, instance, motion.x << 16 | motion.y & 0xffff, 0), 3 * wanted);
}
