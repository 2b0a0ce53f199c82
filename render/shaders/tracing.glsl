// What a kernel needs to cast rays at solids.

#include "common.glsl"
#include "walk.glsl"
#include "forms.glsl"
#include "solids.glsl"
