#include "sim/systems/terrain/ground.hpp"

#include <algorithm>

#include "sim/engine/math/noise.hpp"
#include "sim/engine/math/one.hpp"
#include "sim/systems/terrain/commands.hpp"

namespace retick::terrain {
namespace {

constexpr int hill_octaves = 5;
/// Each finer layer of hills is this much as high as the last. Below a half, the land rolls and is not rugged.
constexpr Fixed hill_persistence = Fixed::ratio(2, 5);
/// Summed noise seldom passes half its range, so it is stretched until the hills use most of their relief.
constexpr Fixed hill_contrast = Fixed::ratio(17, 10);
/// Soil thins out between these slopes, in voxels of rise for each voxel, and steeper ground is bare stone.
constexpr Fixed thinning_slope = Fixed::ratio(3, 4);
constexpr Fixed bare_slope = Fixed::ratio(5, 4);
/// The width in voxels of the bays that keep the edges of sand and rock from following the contours.
constexpr int ragged_wavelength = 12;

// Radii of a pond or a clearing, which are 1 at its edge.
constexpr Fixed beach_radius = Fixed::ratio(21, 20);
constexpr Fixed pond_floor_radius = Fixed::ratio(1, 4);
/// Just past the corners of the box.
constexpr Fixed dam_radius = Fixed::ratio(3, 2);
constexpr Fixed hills_radius = Fixed::ratio(9, 4);

Fixed hill_height(const Plan& plan, int x, int y) {
    const Fixed east = Fixed::ratio(x, plan.wavelength);
    const Fixed north = Fixed::ratio(y, plan.wavelength);
    // Bending the plane hides the lattice of the noise, and makes the valleys wind.
    const Fixed bent_east = east + gradient_noise(plan.random.with(1), east, north) / 4;
    const Fixed bent_north = north + gradient_noise(plan.random.with(2), east, north) / 4;
    const Fixed hills = fractal_noise(plan.random.with(0), bent_east, bent_north, {hill_octaves, hill_persistence});
    // 3t/2 - t³/2 rounds off the tops and the hollows, where a clamp alone would leave an edge.
    const Fixed share = std::clamp(hills * hill_contrast, -one, one);
    return plan.height + plan.relief * ((share * 3 - share * share * share) / 2);
}

/// Like `ellipse_radius`, with bays and headlands that stay within the ellipse.
Fixed pond_radius(const Plan& plan, int x, int y) {
    const Int3 size = plan.pond->size();
    const Fixed bays = gradient_noise(plan.random.with(4), Fixed::ratio(x, size.x) * 3, Fixed::ratio(y, size.y) * 3);
    const Fixed stretch = std::max(Fixed::ratio(23, 20) + bays * 2 / 5, one);
    return std::min(ellipse_radius(*plan.pond, x, y), hills_radius) * stretch;
}

Fixed with_pond(const Plan& plan, int x, int y, Fixed height) {
    const Fixed rim = Fixed::whole(plan.pond->high.z + 1);
    const Fixed radius = pond_radius(plan, x, y);
    if (radius < one) return lerp(Fixed::whole(plan.pond->low.z), rim, ease(radius, pond_floor_radius, one));
    // Where the land is low, a bank keeps in all that is poured into the box.
    const Fixed bank_radius = height < rim ? dam_radius : one;
    return lerp(rim, height, ease(ellipse_radius(*plan.pond, x, y), bank_radius, hills_radius));
}

/// The height of the ground before it is rounded to voxels.
Fixed ground_height(const Plan& plan, int x, int y) {
    Fixed height = hill_height(plan, x, y);
    if (plan.clearing) {
        const Fixed level = Fixed::whole(plan.clearing->high.z + 1);
        height = lerp(level, height, ease(ellipse_radius(*plan.clearing, x, y), one, hills_radius));
    }
    return plan.pond ? with_pond(plan, x, y, height) : height;
}

Ground::Column make_column(const Plan& plan, int x, int y, Fixed height, Fixed slope) {
    const Fixed ragged =
        gradient_noise(plan.random.with(3), Fixed::ratio(x, ragged_wavelength), Fixed::ratio(y, ragged_wavelength));
    const Fixed steepness = std::clamp(slope + ragged / 4, thinning_slope, bare_slope);
    const Fixed cover = (bare_slope - steepness) / (bare_slope - thinning_slope) * plan.soil;
    const int top = std::clamp(height.round(), plan.box.low.z + 1, plan.box.high.z + 1);
    return {.rock_top = static_cast<std::int16_t>(top - cover.round()),
            .top = static_cast<std::int16_t>(top),
            .sandy = height + ragged * plan.relief / 16 < plan.sand_level ||
                     (plan.pond && pond_radius(plan, x, y) + ragged / 6 < beach_radius)};
}

}  // namespace

Plan::Plan(const View& view, const Value& arguments)
    : box(arguments.has("box") ? arguments["box"].box() : view.world().bounds()),
      random(seeded(view, arguments, "terrain.landscape")),
      soil(arguments["soil"].int32()) {
    const auto number = [&](std::string_view key, Fixed fallback) {
        return arguments.has(key) ? arguments[key].fixed() : fallback;
    };
    const Int3 size = box.size();
    wavelength = number("wavelength", Fixed::whole(std::clamp(std::max(size.x, size.y) / 2, 32, 320))).round();
    height = number("height", Fixed::whole(box.low.z) + Fixed::ratio(size.z, 3));
    relief = number("relief", std::min(Fixed::ratio(size.z, 4), Fixed::whole(wavelength) / 5));
    sand_level = number("sand_level", height - relief * 2 / 5);
    has_ramps = arguments.has("ramps") && arguments["ramps"].flag();
    if (arguments.has("pond")) pond = arguments["pond"].box();
    if (arguments.has("clearing")) clearing = arguments["clearing"].box();
}

Fixed ease(Fixed value, Fixed from, Fixed to) {
    if (value <= from || value >= to) return value >= to ? one : Fixed{};
    const Fixed share = (value - from) / (to - from);
    return share * share * (Fixed::whole(3) - share * 2);
}

Fixed ellipse_radius(const Box& box, int x, int y) {
    return length({Fixed::ratio(2 * x - box.low.x - box.high.x, box.size().x),
                   Fixed::ratio(2 * y - box.low.y - box.high.y, box.size().y),
                   {}});
}

Ground::Ground(Tick& tick, const Plan& plan) : box_(plan.box) {
    // One more row and column of heights, for the slopes of the last.
    const Int3 size = box_.size();
    std::vector<std::vector<Fixed>> heights(size.y + 1, std::vector<Fixed>(size.x + 1));
    tick.parallel_for(heights.size(), [&](std::size_t row) {
        const int y = box_.low.y + static_cast<int>(row);
        for (int x = 0; x <= size.x; ++x) heights[row][x] = ground_height(plan, box_.low.x + x, y);
    });
    rows_.assign(size.y, std::vector<Column>(size.x));
    tick.parallel_for(rows_.size(), [&](std::size_t row) {
        const int y = box_.low.y + static_cast<int>(row);
        for (int x = 0; x < size.x; ++x) {
            const Fixed here = heights[row][x];
            const Fixed slope = length({heights[row][x + 1] - here, heights[row + 1][x] - here, {}});
            rows_[row][x] = make_column(plan, box_.low.x + x, y, here, slope);
        }
    });
    if (plan.has_ramps) shave_peaks();
}

/// Nothing is left of a voxel with all its corners lowered. Taking it changes no corner's height, so order is no
/// matter.
void Ground::shave_peaks() {
    Box{box_.low, {box_.high.x, box_.high.y, box_.low.z}}.for_each([&](Int3 cell) {
        if (lowered_corners(cell.x, cell.y) < ramp_count) return;
        Column& column = rows_[cell.y - box_.low.y][cell.x - box_.low.x];
        --column.top;
        --column.rock_top;
    });
}

const Ground::Column& Ground::at(int x, int y) const {
    return rows_[std::clamp(y, box_.low.y, box_.high.y) - box_.low.y]
                [std::clamp(x, box_.low.x, box_.high.x) - box_.low.x];
}

Ramp Ground::lowered_corners(int x, int y) const {
    Ramp shape = cube;
    for (int corner = 0; corner < 4; ++corner) {
        const int other_x = x + (corner & 1) * 2 - 1;
        const int other_y = y + (corner & 2) - 1;
        const int least = std::min({at(other_x, y).top, at(x, other_y).top, at(other_x, other_y).top});
        if (least < at(x, y).top) shape |= static_cast<Ramp>(1 << corner);
    }
    return shape;
}

Ramp Ground::ramp_at(int x, int y) const {
    const Ramp shape = lowered_corners(x, y);
    return shape < ramp_count ? shape : cube;
}

}  // namespace retick::terrain
