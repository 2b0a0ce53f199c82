#version 450
// Tints a path by the glass where its leg ends, which reflects from both its faces and does not bend it. The leg then
// begins anew, and takes no notice of glass.

#include "common.glsl"
#include "sky.glsl"
#include "paint.glsl"
#include "path.glsl"
#include "optics.glsl"

void main() {
    Path path = path_of_item();
    Surface surface = surface_of(path.ray, path.hit);
    ivec3 incoming = path.ray.direction >> fine_shift;
    ivec3 colour = mul(linear_colour(surface.paint), surface.tint);
    int cosine = -dot16(incoming, surface.normal);
    int once = fresnel(cosine);
    split_off(path, surface.position, reflected(incoming, surface.normal, cosine), lerp(once, one, once + one / 16),
              true);
    // A little dust keeps a pane visible against any background.
    const int dust = MILLI(130);
    ivec3 daylight = ambient_light(surface.normal) + mul(frame.sunlight, abs(dot16(surface.normal, sun_direction())));
    path.gathered += mul(mul(path.weight, dust), mul(colour, daylight));
    path.weight = mul(path.weight, mul(lerp(colour, ivec3(one), one / 3), one - dust));
    path.state &= ~leg_seeks_glass;
    send_on(path);
}
