#include "sim/systems/terrain/cover.hpp"

#include <algorithm>

#include "sim/engine/math/noise.hpp"
#include "sim/engine/math/one.hpp"

namespace retick::terrain {
namespace {

constexpr Fixed half = Fixed::ratio(1, 2);
constexpr int blade_height_default = 4;
constexpr int blade_height_max = 32;

// Widths of features, in voxels.
constexpr int tuft_width = 7;
constexpr int sward_width = 45;
constexpr int shade_width = 70;
/// Each square of this side may hold one patch of flowers.
constexpr int flower_bed_width = 40;
/// The share of the columns in the middle of a patch that bear a flower.
constexpr Fixed flower_density = Fixed::ratio(1, 5);

Value given_or(const Value& arguments, std::string_view key, const Value& fallback) {
    return arguments.has(key) ? arguments[key] : fallback;
}

}  // namespace

std::vector<Parameter> Cover::parameters(const Scenery& scenery) {
    return {
        Parameter::number("grass", 0, 1, "", "about what share of the turf bears a blade of grass").optional(),
        Parameter::integer("grass_height", 1, blade_height_max, "voxels", "the tallest blades; by default 4")
            .usually(1, 4)
            .optional(),
        scenery.palettes.parameter("grass_palette", "the shades of grass and its turf; by default meadow").optional(),
        Parameter::number("flowers", 0, 1, "", "how many patches of flowers there are; 1 is one every 40 voxels")
            .optional(),
        scenery.palettes.parameter("flower_palette", "the colours of flowers; by default wildflowers").optional()};
}

Cover::Cover(const Value& arguments, const Plan& plan, const Materials& materials, const Scenery& scenery)
    : random_(plan.random.with(20)),
      grass_share_(given_or(arguments, "grass", 0).fixed()),
      flower_share_(given_or(arguments, "flowers", 0).fixed()),
      blade_height_(given_or(arguments, "grass_height", blade_height_default).int32()),
      grass_palette_(&scenery.palettes[given_or(arguments, "grass_palette", "meadow").text()]),
      flower_palette_(&scenery.palettes[given_or(arguments, "flower_palette", "wildflowers").text()]),
      turf_(materials.named("turf").id),
      grass_(materials.named("grass").id),
      flowers_(materials.named("flowers").id) {}

int Cover::height() const {
    return grass_share_ > Fixed{} || flower_share_ > Fixed{} ? blade_height_ + 1 : 0;
}

Fixed Cover::patches(int key, int x, int y, int width) const {
    const Fixed value = fractal_noise(random_.with(key), Fixed::ratio(x, width), Fixed::ratio(y, width), {2});
    return std::clamp(half + value * 3 / 2, Fixed{}, one);
}

Fixed Cover::shade(int x, int y) const {
    const Fixed dither = random_.with(0).at(x, y).share() / 8;
    return patches(1, x, y, shade_width) * 3 / 5 + dither;
}

Voxel Cover::turf(int x, int y) const {
    return {turf_, grass_share_ > Fixed{} ? grass_palette_->at(shade(x, y)) : 0};
}

std::uint32_t Cover::flower_at(Int3 root) const {
    const Int3 square{root.x / flower_bed_width, root.y / flower_bed_width, 0};
    const Random bed = random_.with(2).at(square);
    if (!bed.chance(flower_share_)) return 0;
    const int radius = bed.with(0).between(flower_bed_width / 5, flower_bed_width * 2 / 5);
    const auto inset = [&](int key) { return bed.with(key).between(radius, flower_bed_width - radius); };
    const Int3 middle = square * flower_bed_width + Int3{inset(1), inset(2), root.z};
    const Fixed nearness = one - ease(length(Vec3::corner_of(root - middle)) / radius, Fixed::ratio(1, 4), one);
    return bed.at(root).chance(nearness * flower_density) ? flower_palette_->at(bed.with(3).share()) : 0;
}

void Cover::paint(Canvas& canvas, Int3 root, int ceiling) const {
    if (height() == 0 || root.z > canvas.cells().high.z || root.z + height() <= canvas.cells().low.z) return;
    const Random random = random_.with(3).at(root);
    const std::uint32_t flower = flower_at(root);
    // Blades crowd into tufts, as far as that leaves their mean share as it is.
    const Fixed tuft = patches(4, root.x, root.y, tuft_width);
    const Fixed crowding = (tuft * 2 - one) * std::min(grass_share_, one - grass_share_);
    if (flower == 0 && !random.chance(grass_share_ + crowding)) return;

    const Fixed lushness = tuft * (patches(5, root.x, root.y, sward_width) + half);
    const int blade = std::min(1 + (lushness * random.with(0).share() * blade_height_ * 3 / 2).floor(), blade_height_);
    const int tall = flower != 0 ? random.with(1).between(blade_height_ / 2 + 1, blade_height_ + 1) : blade;
    const Fixed root_shade = shade(root.x, root.y);
    for (int step = 0; step < std::min(tall, ceiling - root.z); ++step) {
        const Int3 cell = root + Int3{0, 0, step};
        // Tips are paler.
        const Voxel stem{grass_, grass_palette_->at(root_shade + Fixed::ratio(step + 1, 3 * blade_height_))};
        canvas.fill({cell, cell}, flower != 0 && step == tall - 1 ? Voxel{flowers_, flower} : stem);
    }
}

}  // namespace retick::terrain
