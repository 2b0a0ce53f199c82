// What every kernel starts with.

#include "buffers.glsl"
#include "fixed.glsl"
#include "noise.glsl"
#include "ray.glsl"
#include "volume.glsl"
#include "queues.glsl"
#include "film.glsl"
#include "hits.glsl"
