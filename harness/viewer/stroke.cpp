#include "harness/viewer/stroke.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace retick::viewer {
namespace {

/// A player who walks a voxel has drawn as far as so many pixels.
constexpr double pixels_per_voxel_walked = 4;
constexpr double samples_per_move_max = 4096;

int steps_between(Int3 from, Int3 to) {
    const Int3 way = to - from;
    return std::max({std::abs(way.x), std::abs(way.y), std::abs(way.z)});
}

/// What is laid on top adds up, so its dabs only touch. Others overlap, to leave smooth walls.
int dab_spacing(const Tool& tool, const Aim& aim) {
    return tool.on_top ? aim.side_of(tool) : std::max(1, aim.side_of(tool) / 4);
}

}  // namespace

std::vector<Hit> Stroke::begin(const Tool& tool, const Aim& aim) {
    std::vector<Hit> dabs;
    sample(tool, aim, ray_, dabs);
    return dabs;
}

std::vector<Hit> Stroke::extend(const Tool& tool, const Aim& aim, Pixel pixel) {
    const Ray to = aim.ray_through(pixel);
    const Ray from = std::exchange(ray_, to);
    const double pixel_width = length(aim.camera.ray_through({1, 0}).direction - aim.camera.ray_through({}).direction);
    const double pixels = std::min(
        length(to.direction - from.direction) / pixel_width + length(to.origin - from.origin) * pixels_per_voxel_walked,
        samples_per_move_max);
    std::vector<Hit> dabs;
    const int samples = static_cast<int>(unsampled_ + pixels);
    for (int number = 1; number <= samples; ++number) {
        const double share = (number - unsampled_) / pixels;
        sample(
            tool, aim,
            {from.origin + (to.origin - from.origin) * share, from.direction + (to.direction - from.direction) * share},
            dabs);
    }
    unsampled_ += pixels - samples;
    return dabs;
}

std::vector<Hit> Stroke::end(const Tool& tool, const Aim& aim) {
    std::vector<Hit> dabs;
    sample(tool, aim, ray_, dabs);
    if (!tool.on_top && last_sample_ && last_sample_->voxel != last_dab_) dab(tool, aim, *last_sample_, dabs);
    return dabs;
}

void Stroke::sample(const Tool& tool, const Aim& aim, const Ray& ray, std::vector<Hit>& dabs) {
    const std::optional<Hit> hit = aim.hit_in(world_, tool, ray);
    const std::optional<Hit> before = std::exchange(last_sample_, hit);
    if (!hit) return;
    // From afar one pixel spans voxels, which are filled in. A longer leap is from a crest to what lies behind it.
    constexpr double leap_pixels = 8;
    const double pixel_voxels = length(aim.camera.step_for({1, 0}, Point::centre_of(hit->voxel)));
    const double leap = std::max(2.0 * aim.side_of(tool), leap_pixels * pixel_voxels);
    if (!before || steps_between(before->voxel, hit->voxel) > leap) return dab(tool, aim, *hit, dabs);
    const Int3 from = last_dab_;
    const int steps = steps_between(from, hit->voxel);
    const int spacing = dab_spacing(tool, aim);
    for (int step = spacing; step <= steps; step += spacing) {
        const Point at = Point::centre_of(from) + Point::of(hit->voxel - from) * (1.0 * step / steps);
        dab(tool, aim, {voxel_in(aim.world().bounds(), at), hit->normal, hit->occupant}, dabs);
    }
}

void Stroke::dab(const Tool& tool, const Aim& aim, const Hit& hit, std::vector<Hit>& dabs) {
    // Grass goes with the ground that it stood on.
    world_.freeze_terrain(aim.reach_of(tool, hit).box.grown(4));
    last_dab_ = hit.voxel;
    dabs.push_back(hit);
}

}  // namespace retick::viewer
