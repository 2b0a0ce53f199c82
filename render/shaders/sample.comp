#version 450
// Takes one sample for each pixel of a band, or one for each entry of the work list.

#include "buffers.glsl"
#include "fixed.glsl"
#include "noise.glsl"
#include "volume.glsl"
#include "walk.glsl"
#include "solids.glsl"
#include "water.glsl"
#include "sky.glsl"
#include "paint.glsl"
#include "lighting.glsl"
#include "path.glsl"
#include "film.glsl"

// With the centre, these make a rotated grid; the first two lie opposite each other.
ivec2 extra_offset(int index) {
    ivec2 arm = index < 2 ? ivec2(MILLI(200), MILLI(400)) : ivec2(MILLI(400), MILLI(-200));
    return one / 2 + ((index & 1) == 0 ? arm : -arm);
}

Ray camera_ray(ivec2 pixel, ivec2 offset) {
    ivec2 from_centre = 2 * ((pixel << 16) + offset) - (ivec2(frame.width, frame.height) << 16);
    int u = mul_shift(from_centre.x, reciprocal(frame.width, 31) >> 1, 16);
    int v = mul_shift(-from_centre.y, reciprocal(frame.height, 31) >> 1, 16);
    return Ray(frame.eye, direction_of(frame.forward + mul_shift(frame.right, ivec3(u), 30) + mul_shift(frame.up, ivec3(v), 30)));
}

void add_to_pixel(ivec2 pixel, Sample result, bool is_extra) {
    int address = pixel_address(pixel);
    ivec3 direct = to_film(result.direct);
    ivec3 ambient = to_film(result.ambient);
    atomicAdd(pixels[address + word_direct], direct.r);
    atomicAdd(pixels[address + word_direct + 1], direct.g);
    atomicAdd(pixels[address + word_direct + 2], direct.b);
    atomicAdd(pixels[address + word_ambient], ambient.r);
    atomicAdd(pixels[address + word_ambient + 1], ambient.g);
    atomicAdd(pixels[address + word_ambient + 2], ambient.b);
    atomicAdd(pixels[address + word_tally], rays_cast << tally_sample_bits | 1);
    if (is_extra) return;
    int plane = pass.sample_index == 0 ? result.plane << openness_sum_bits : 0;
    pixels[address + word_shade] += plane + (result.openness >> (16 - openness_bits));
    pixels[address + word_preview] = toned(direct + ambient);
}

void main() {
    bool is_extra = pass.sample_index == pass.whole_samples;
    ivec2 pixel = invocation_pixel();
    ivec2 offset = ivec2(pass.offset_x, pass.offset_y);
    if (is_extra) {
        int place = int(gl_GlobalInvocationID.x);
        if (place >= work[work_count]) return;
        int entry = work[work_list + place];
        pixel = ivec2(entry >> 2 & 0x3fff, entry >> 16);
        offset = extra_offset(entry & 3);
    }
    if (!is_in_band(pixel)) return;

    ivec2 in_frame = pixel + ivec2(0, pass.first_row);
    add_to_pixel(pixel, trace_sample(camera_ray(in_frame, offset), in_frame, !is_extra), is_extra);
    if (steps_left <= 0) atomicAdd(work[work_gave_up], 1);
}
