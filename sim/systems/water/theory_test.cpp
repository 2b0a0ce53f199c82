// Water against textbook answers, with default settings, in each direction and at several sizes of voxel.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "sim/space/materials.hpp"
#include "sim/space/terrain_fields.hpp"
#include "sim/systems/water/testing/scenes.hpp"

namespace retick::water {
namespace {

enum class Way : std::uint8_t { east, north, diagonal };

/// Scenes are laid out in voxels along and across a way, from the middle of the world.
class WaterTheory : public testing::TestWithParam<std::tuple<Way, double>> {
protected:
    static Way way() { return std::get<0>(GetParam()); }
    static double voxel_m() { return std::get<1>(GetParam()); }
    /// In voxels a tick, each tick.
    static double pull() { return 9.81 / 3600 / voxel_m(); }

    /// A channel, or for the diagonal a square, whose walls are too far away to matter.
    Sandbox make_world(int length, int width, int height) {
        size_ = way() == Way::diagonal ? Int3{length, length, height}
                : way() == Way::east   ? Int3{length, width, height}
                                       : Int3{width, length, height};
        Sandbox box(water_config(size_, fmt::format("world.voxel = {}", voxel_m())));
        box.build();
        return box;
    }
    std::array<double, 2> along_and_across(double x, double y) const {
        x -= size_.x / 2.0;
        y -= size_.y / 2.0;
        if (way() == Way::diagonal) return {(x + y + 0.5) / std::numbers::sqrt2, (y - x) / std::numbers::sqrt2};
        return way() == Way::east ? std::array{x, y} : std::array{y, x};
    }
    std::array<double, 2> place_of(Int3 voxel) const { return along_and_across(voxel.x + 0.5, voxel.y + 0.5); }

    /// `is_solid(along, across, z)`. Returns after water has seen the new terrain.
    void carve(Sandbox& box, const std::function<bool(double, double, int)>& is_solid) const {
        box.input({fill({{}, {}})});
        const Grid3<MaterialId>::Writer voxels(*box.state().find(terrain::material));
        const MaterialId stone = voxels.at({});
        Box::of_size(size_).for_each(
            [&](Int3 at) { voxels.set(at, is_solid(place_of(at)[0], place_of(at)[1], at.z) ? stone : MaterialId{}); });
        box.run(1);
    }
    /// Fills every span that is open at height `from` or above, up to `level_at(along, across)`.
    void flood(Sandbox& box, const std::function<double(double, double)>& level_at, int from = 0) const {
        const Grid2<std::int32_t>::Writer volumes(*box.state().find(volume));
        const auto floors = box.view().read(floor);
        const auto ceilings = box.view().read(ceiling);
        Box::of_size({size_.x, size_.y, 3}).for_each([&](Int3 at) {
            const int bottom = floors.at(at.x, at.y, at.z);
            const double top =
                std::min<double>(ceilings.at(at.x, at.y, at.z), level_at(place_of(at)[0], place_of(at)[1]));
            if (bottom >= from && top > bottom)
                volumes.set(at.x, at.y, static_cast<int>((top - bottom) * voxel_units), at.z);
        });
    }
    /// The mean level of the columns near the middle line that lie around a distance along it.
    double level_at(const Sandbox& box, double along, double reach = 1) const {
        const Pools pools(box.view());
        const auto offset = static_cast<int>(way() == Way::diagonal ? along / std::numbers::sqrt2 : along);
        const Int3 near{size_.x / 2 + (way() == Way::north ? 0 : offset),
                        size_.y / 2 + (way() == Way::east ? 0 : offset), 0};
        double sum = 0;
        int count = 0;
        Box{near, near}.grown(3).clipped(Box::of_size({size_.x, size_.y, 1})).for_each([&](Int3 at) {
            if (std::abs(place_of(at)[0] - along) > reach || std::abs(place_of(at)[1]) > 1) return;
            sum += pools.top(at.x, at.y).surface;
            ++count;
        });
        return sum / count / voxel_units;
    }
    /// The voxels of water that stand on floors at or above a height.
    double standing_above(const Sandbox& box, int z) const {
        const Pools pools(box.view());
        double sum = 0;
        Box::of_size({size_.x, size_.y, 2}).for_each([&](Int3 at) {
            if (const Pool pool = pools.at(at.x, at.y, at.z); pool.bottom >= z * voxel_units) sum += pool.depth();
        });
        return sum / voxel_units;
    }
    int count_columns(const std::function<bool(double, double)>& counts) const {
        int count = 0;
        Box::of_size({size_.x, size_.y, 1}).for_each([&](Int3 at) {
            count += counts(place_of(at)[0], place_of(at)[1]) ? 1 : 0;
        });
        return count;
    }
    /// Of a tank on a floor at `tank_floor`, through an opening whose middle is at `height`.
    double discharge_coefficient(Sandbox& box, int tank_floor, double height, double opening) const {
        const int settling = static_cast<int>(12 / std::sqrt(pull()));
        box.run(settling);
        const double before = standing_above(box, tank_floor);
        const double first_head = level_at(box, -6) - height;
        box.run(settling);
        const double head = (first_head + level_at(box, -6) - height) / 2;
        return (before - standing_above(box, tank_floor)) / settling / (opening * std::sqrt(2 * pull() * head));
    }
    static void note(const char* name, double value) { RecordProperty(name, fmt::format("{:.3f}", value)); }

private:
    Int3 size_;
};

INSTANTIATE_TEST_SUITE_P(Water, WaterTheory,
                         testing::Combine(testing::Values(Way::east, Way::north, Way::diagonal),
                                          testing::Values(0.02, 0.05, 0.25)),
                         [](const auto& instance) {
                             const auto names = std::to_array({"East", "North", "Diagonal"});
                             return fmt::format("{}{}cm", names[static_cast<int>(std::get<0>(instance.param))],
                                                std::lround(100 * std::get<1>(instance.param)));
                         });

TEST_P(WaterTheory, LongWavesRunAtTheRootOfGravityTimesDepth) {
    for (const double depth_m : {0.5, 3.0}) {
        const double depth = depth_m / voxel_m();
        Sandbox box = make_world(128, 2, 160);
        flood(box, [&](double along, double) { return along < 0 ? depth * 1.01 : depth; });
        constexpr double distance = 45;
        // The step parts into two of half its height, and damping wears them down on the way.
        const double speed = std::sqrt(pull() * depth);
        const double half_height = depth * (1 + 0.0025 * std::exp(-0.1 * distance / speed / 60));
        double before = 0;
        while (level_at(box, distance) < half_height && box.tick() < 1000) {
            before = level_at(box, distance);
            box.run(1);
        }
        const double after = level_at(box, distance);
        const double ticks = static_cast<double>(box.tick()) - (after - half_height) / (after - before);
        note(depth_m < 1 ? "shallow" : "deep", distance / ticks / speed);
        EXPECT_NEAR(distance / ticks / speed, 1, 0.05) << depth_m << " m deep";
    }
}

TEST_P(WaterTheory, ADamBreaksOntoADryBedAsRitterSays) {
    const double depth = 0.5 / voxel_m();
    Sandbox box = make_world(200, 2, 32);
    flood(box, [&](double along, double) { return along < 0 ? depth : 0; });
    const double wave = std::sqrt(pull() * depth);
    // Until the front has run 4.4 m, or as far as there is room.
    const int ticks = std::min(60, static_cast<int>(45 / wave));
    box.run(ticks);
    double front = 0;
    while (level_at(box, front) > 0) ++front;
    note("dam", level_at(box, 0) / depth * 9 / 4);
    note("front", front / (2 * wave * ticks));
    EXPECT_NEAR(level_at(box, 0) / depth * 9 / 4, 1, 0.1);
    EXPECT_GT(front, 0.7 * 2 * wave * ticks);
    EXPECT_LT(front, 2 * wave * ticks + 2);
}

TEST_P(WaterTheory, ATankDrainsThroughItsSideAsTorricelliSays) {
    Sandbox box = make_world(48, 32, 48);
    const auto is_inside = [](double along, double across) {
        return along > -16 && along < 8 && std::abs(across) < 12;
    };
    const auto is_tank = [](double along, double across) { return along > -18 && along < 10 && std::abs(across) < 14; };
    carve(box, [&](double along, double across, int z) {
        const bool is_hole = along > 0 && std::abs(across) < 1 && z >= 18 && z < 20;
        return is_tank(along, across) && (z < 16 || (!is_inside(along, across) && !is_hole));
    });
    flood(box, [&](double along, double across) { return is_inside(along, across) ? 40 : 0; });
    // The diagonal passage is √2 wide between the corners of its walls.
    const double width = way() == Way::diagonal ? std::numbers::sqrt2 : 2;
    const double coefficient = discharge_coefficient(box, 16, 19, 2 * width);
    note("coefficient", coefficient);
    EXPECT_GT(coefficient, 0.55);
    EXPECT_LT(coefficient, 1);
}

TEST_P(WaterTheory, ATankDrainsThroughItsFloorAsTorricelliSays) {
    for (const double length : {1.0, 2.5}) {
        Sandbox box = make_world(48, 40, 56);
        const auto is_inside = [](double along, double across) {
            return std::abs(along) < 14 && std::abs(across) < 14;
        };
        const auto is_hole = [&](double along, double across) {
            return std::abs(along - 4) < length && std::abs(across) < 1;
        };
        carve(box, [&](double along, double across, int z) {
            const bool is_tank = z >= 23 && std::abs(along) < 16 && std::abs(across) < 16;
            return is_tank && (z == 23 ? !is_hole(along, across) : !is_inside(along, across));
        });
        flood(
            box, [&](double along, double across) { return is_inside(along, across) ? 48 : 0; }, 24);
        const double coefficient = discharge_coefficient(box, 24, 24, count_columns(is_hole));
        note(length < 2 ? "square" : "slot", coefficient);
        EXPECT_GT(coefficient, 0.55);
        EXPECT_LT(coefficient, 1);
    }
}

TEST_P(WaterTheory, AUTubeSwingsWithItsPeriod) {
    for (const int half : {22, 8}) {
        const int depth = half > 8 ? 8 : 20;
        Sandbox box = make_world(64, 8, 28);
        carve(box, [&](double along, double across, int z) {
            return std::abs(across) > 2 || std::abs(along) > half + 4 || (z >= 4 && std::abs(along) < half);
        });
        flood(box, [&](double along, double) { return along < 0 ? depth + 2 : depth - 2; });
        const auto tilt = [&] { return level_at(box, -half - 2) - level_at(box, half + 2); };
        while (tilt() > 0 && box.tick() < 2000) box.run(1);
        const std::int64_t first = box.tick();
        while (tilt() <= 0 && box.tick() < 2000) box.run(1);
        const double length = 2 * (half + 2) + 2 * (depth - 2);
        const double ratio =
            2 * static_cast<double>(box.tick() - first) / (2 * std::numbers::pi * std::sqrt(length / 2 / pull()));
        note(half > depth ? "long" : "tall", ratio);
        EXPECT_NEAR(ratio, 1, 0.25);
    }
}

TEST_P(WaterTheory, WaterOffALedgeLandsWhenAndWhereItShould) {
    constexpr int height = 40;
    Sandbox box = make_world(112, 2, 56);
    carve(box, [](double along, double, int z) { return along < 0 && z < height; });
    flood(box, [](double along, double) { return along < 0 ? height + 6 : 0; });
    const std::int64_t began = box.tick();
    const auto lowest_foot = [&] {
        double sum = 0;
        for (int along = 2; along < 50; ++along) sum += level_at(box, along);
        return sum;
    };
    while (lowest_foot() == 0 && box.tick() < 1000) box.run(1);
    const double fall = std::sqrt(2 * (height + 3) / pull());
    note("fall", static_cast<double>(box.tick() - began) / fall);
    EXPECT_NEAR(static_cast<double>(box.tick() - began), fall, 0.08 * fall + 1);

    // By now the stream is steady, and leaves at Ritter's 2/3 √(g h) or somewhat more, as nothing holds it up.
    box.run(static_cast<int>(fall / 4));
    std::array<double, 2> lowest{height, 0};
    for (const std::uint32_t tile : box.view().read(drops).ids()) {
        for (const Drop& drop : box.view().read(drops).get(tile)) {
            const auto [along, across] = along_and_across(drop.position.x.raw / 65536.0, drop.position.y.raw / 65536.0);
            if (std::abs(across) < 2) lowest = std::min(lowest, {drop.position.z.raw / 65536.0, along});
        }
    }
    const double throw_ratio = lowest[1] / (2.0 / 3 * std::sqrt(pull() * 6) * fall);
    note("throw", throw_ratio);
    EXPECT_GT(throw_ratio, 0.85);
    EXPECT_LT(throw_ratio, 1.5);
}

}  // namespace
}  // namespace retick::water
