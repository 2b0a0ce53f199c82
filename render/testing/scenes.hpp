#pragma once

#include <memory>
#include <vector>

#include "render/tracer/tracer.hpp"
#include "sim/engine/math/random.hpp"

namespace retick::render {

/// One tracer for all tests, as opening a device and compiling its kernels takes longer than most of them.
Tracer& shared_tracer();

Vec3 point(double x, double y, double z);
double real(Fixed value);

/// Hills with trees around a lake.
std::unique_ptr<Scene> lake_scene(Int3 size);

/// Fills the whole scene with still water up to a height.
void flood(Scene& scene, Fixed level);

/// Adds small models at random places, angles and sizes.
void scatter_instances(Scene& scene, int count);

void turn_randomly(Instance& instance, Random random);
Vec3 random_point(Random random, const Box& box);
shader::CastRay ray_towards(Vec3 origin, Vec3 target);

/// The rays through the centres of a camera's pixels, in blocks of 4x2 as the renderer casts them.
std::vector<shader::CastRay> camera_rays(const Camera& camera);

}  // namespace retick::render
