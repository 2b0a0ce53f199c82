#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "sim/math/noise.hpp"
#include "sim/math/vec3.hpp"
#include "sim/terrain/commands.hpp"
#include "sim/terrain/editor.hpp"

namespace retick::terrain {
namespace {

constexpr int height_max = 1024;
constexpr int wavelength_min = 4;
constexpr int wavelength_max = 8192;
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

/// The arguments of the command, with each default worked out. Heights are in voxels above z = 0.
struct Plan {
    Box box;
    Random random;
    Fixed height;
    Fixed relief;
    Fixed sand_level;
    int wavelength = 0;
    int soil = 0;
};

Plan make_plan(const View& view, const Value& arguments) {
    const auto number = [&](std::string_view key, Fixed fallback) {
        return arguments.has(key) ? arguments[key].fixed() : fallback;
    };
    constexpr std::string_view purpose = "terrain.landscape";
    const Box box = arguments.has("box") ? arguments["box"].box() : view.world().bounds();
    const Int3 size = box.size();
    const int width = std::max(size.x, size.y);
    const Fixed wavelength = number("wavelength", Fixed::whole(std::clamp(width / 2, 32, 320)));
    const Fixed height = number("height", Fixed::whole(box.low.z) + Fixed::ratio(size.z, 3));
    const Fixed relief = number("relief", std::min(Fixed::ratio(size.z, 4), wavelength / 5));
    return {
        .box = box,
        .random = arguments.has("seed") ? Random(arguments["seed"].integer(), purpose) : view.lasting_random(purpose),
        .height = height,
        .relief = relief,
        .sand_level = number("sand_level", height - relief * 2 / 5),
        .wavelength = wavelength.round(),
        .soil = arguments["soil"].int32()};
}

/// The height of the ground before it is rounded to voxels.
Fixed ground_height(const Plan& plan, int x, int y) {
    const Fixed east = Fixed::ratio(x, plan.wavelength);
    const Fixed north = Fixed::ratio(y, plan.wavelength);
    // Bending the plane hides the lattice of the noise, and makes the valleys wind.
    const Fixed bent_east = east + noise(plan.random.with(1), east, north) / 4;
    const Fixed bent_north = north + noise(plan.random.with(2), east, north) / 4;
    const Fixed hills = fractal_noise(plan.random.with(0), bent_east, bent_north, {hill_octaves, hill_persistence});
    const Fixed one = Fixed::whole(1);
    // 3t/2 - t³/2 rounds off the tops and the hollows, where a clamp alone would leave an edge.
    const Fixed share = std::clamp(hills * hill_contrast, -one, one);
    return plan.height + plan.relief * ((share * 3 - share * share * share) / 2);
}

/// Stone below `rock_top`, then sand or soil and turf below `top`.
struct Column {
    std::int16_t rock_top = 0;
    std::int16_t top = 0;
    bool sandy = false;
};

Column make_column(const Plan& plan, int x, int y, Fixed height, Fixed slope) {
    const Fixed ragged =
        noise(plan.random.with(3), Fixed::ratio(x, ragged_wavelength), Fixed::ratio(y, ragged_wavelength));
    const Fixed steepness = std::clamp(slope + ragged / 4, thinning_slope, bare_slope);
    const Fixed cover = (bare_slope - steepness) / (bare_slope - thinning_slope) * plan.soil;
    const int top = std::clamp(height.round(), plan.box.low.z + 1, plan.box.high.z + 1);
    return {.rock_top = static_cast<std::int16_t>(top - cover.round()),
            .top = static_cast<std::int16_t>(top),
            .sandy = height + ragged * plan.relief / 16 < plan.sand_level};
}

/// The columns of a plan's box, and the materials that they stand for.
class Land {
public:
    Land(Tick& tick, const Plan& plan, const Materials& materials)
        : box_(plan.box),
          stone_{materials.named("stone").id},
          soil_{materials.named("soil").id},
          turf_{materials.named("turf").id},
          sand_{materials.named("sand").id} {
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
    }

    void paint(Canvas& canvas) const {
        const Box part = canvas.cells().clipped(box_);
        const Box footprint{part.low, {part.high.x, part.high.y, part.low.z}};
        int rock_top = std::numeric_limits<int>::max();
        int top = 0;
        footprint.for_each([&](Int3 at) {
            rock_top = std::min<int>(rock_top, column(at).rock_top);
            top = std::max<int>(top, column(at).top);
        });
        const bool is_rock = part.high.z < rock_top;
        canvas.fill(part, is_rock ? stone_ : Voxel{});
        if (!is_rock && part.low.z < top) footprint.for_each([&](Int3 at) { paint_column(canvas, at); });
    }

private:
    const Column& column(Int3 at) const { return rows_[at.y - box_.low.y][at.x - box_.low.x]; }

    void paint_column(Canvas& canvas, Int3 at) const {
        const auto layer = [&](int bottom, int top, Voxel voxel) {
            canvas.fill({{at.x, at.y, std::max(bottom, box_.low.z)}, {at.x, at.y, top - 1}}, voxel);
        };
        const Column& here = column(at);
        layer(0, here.rock_top, stone_);
        layer(here.rock_top, here.top, here.sandy ? sand_ : soil_);
        if (!here.sandy && here.top > here.rock_top) layer(here.top - 1, here.top, turf_);
    }

    Box box_;
    Voxel stone_;
    Voxel soil_;
    Voxel turf_;
    Voxel sand_;
    std::vector<std::vector<Column>> rows_;
};

std::vector<Parameter> landscape_parameters() {
    const auto height = [](std::string name, std::string about) {
        return Parameter::number(std::move(name), 0, height_max, "voxels", std::move(about)).optional();
    };
    return {
        Parameter::box("box", "what to replace with land and the air above it; by default the world").optional(),
        Parameter::integer("seed", 0, std::numeric_limits<std::int64_t>::max(), "",
                           "picks the land; by default the scenario's seed")
            .usually(0, 1000)
            .optional(),
        height("height", "the mean height of the ground; by default a third of the way up the box").usually(4, 16),
        height("relief", "the most that the ground rises and falls; by default what suits the box").usually(0, 12),
        Parameter::integer("wavelength", wavelength_min, wavelength_max, "voxels",
                           "the width of the largest hills; by default half the box's, from 32 to 320")
            .usually(16, 96)
            .optional(),
        Parameter::integer("soil", 0, height_max, "voxels", "the depth of soil and turf, or sand, on gentle ground")
            .usually(0, 6)
            .otherwise(4),
        height("sand_level", "ground below about this height is sand; by default the deeper hollows").usually(0, 12),
    };
}

}  // namespace

Command landscape_command(const Materials& materials) {
    return {.name = "terrain",
            .about = "Makes rolling land of stone, soil and turf, with sand in its hollows",
            .parameters = landscape_parameters(),
            .apply = [&materials](Tick& tick, const Value& arguments) {
                const Plan plan = make_plan(tick, arguments);
                const Land land(tick, plan, materials);
                if (!Editor(tick, Cause::tool).paint(plan.box, [&](Canvas& canvas) { land.paint(canvas); })) {
                    tick.decline("this land is already there");
                }
            }};
}

}  // namespace retick::terrain
