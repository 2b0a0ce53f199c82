#version 450
// Follows a ray from the camera, or a reflection, to its end. It records the path, and queues the reflection that it
// left.

#include "tracing.glsl"
#include "water.glsl"
#include "sky.glsl"
#include "paint.glsl"
#include "path.glsl"

void queue_mirror(Path path, int pixel, int first_leg, int parent) {
    int slot = pass.capacity + join_queue(work_mirrors);
    paths[slot].origin = path.mirror.origin;
    paths[slot].direction = path.mirror.direction;
    paths[slot].pixel = pixel;
    paths[slot].travelled = first_leg;
    paths[slot].clarity = path.mirror_share;
    paths[slot].parent = parent;
}

void main() {
    int slot = invocation_path();
    if (slot < 0) return;
    int pixel = as_word(invocation_pixel());
    if (both(!is_whole_pass(), pass.mirrored == 0)) pixel = work[work_list + slot];
    Ray ray = unburied(camera_ray(in_frame(as_pixel(pixel)), ivec2(pass.offset_x, pass.offset_y)));
    int depth = -1;
    if (has_water) depth = depth_at(ray.origin, ray.origin >> 16);
    int travelled = 0;
    int clarity = one;
    if (pass.mirrored != 0) {
        pixel = paths[slot].pixel;
        ray = Ray(paths[slot].origin, paths[slot].direction);
        depth = -1;
        travelled = paths[slot].travelled;
        clarity = mul(paths[slot].clarity, paths[paths[slot].parent].clarity);
    }

    Path path = Path(ray, ivec3(one), ivec3(0), travelled, depth >= 0, ray.origin.z + depth, ray, 0);
    int first_leg;
    Hit hit = follow(path, first_leg);
    bool is_backdrop = both(hit.what == hit_floor, !is_inside(frame.terrain, hit.cell + hit.face));
    bool is_clear =
        all(bvec4(frame.clear_background != 0, pass.mirrored == 0, both(depth < 0, first_leg >= path.travelled),
                  either(hit.what == hit_nothing, is_backdrop)));
    hit.what = pick(is_clear, hit_nothing, hit.what);
    first_leg = pick(is_clear, never, first_leg);
    int end_depth = pick(path.submerged, max(path.water_level - point_at(path.ray, hit.time).z, 0), -1);
    paths[slot] =
        PathRecord(ray.origin, pixel, ray.direction, pick(depth < 0, first_leg, 0), path.weight, end_depth,
                   path.gathered, path.travelled, path.ray.direction >> fine_shift, clarity, hit.cell, hit.what,
                   hit.point, hit.instance, sum((hit.face + 1) << ivec3(0, 2, 4)), hit.form, 0, int(is_clear));
    if (path.mirror_share > 0) queue_mirror(path, pixel, first_leg, slot);

    int address = pixel_address(as_pixel(pixel));
    pixels[address + word_tally] += 1 - pass.mirrored;
    if (both(pass.sample_index == 0, pass.mirrored == 0)) pixels[address + word_depth] = first_leg;
    book_rays(address);
}
