#include "sim/space/ground.hpp"

#include <gmock/gmock.h>

#include "sim/space/falling.hpp"
#include "sim/space/heap.hpp"
#include "sim/space/sweep.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::space {
namespace {

/// A ramp at x = 10 leads up to a terrace one voxel high, which ends at a thin wall at x = 20.
Sandbox terrace() {
    Sandbox box("world.size = [32, 8, 32]");
    box.build({"{do = 'ramp', box = [[10, 0, 0], [10, 7, 0]], uphill = 'east', material = 'stone'}",
               "{do = 'fill', box = [[11, 0, 0], [19, 7, 0]], material = 'stone'}",
               "{do = 'fill', box = [[20, 0, 0], [20, 7, 9]], material = 'stone'}",
               "{do = 'fill', box = [[3, 0, 0], [3, 7, 2]], material = 'grass'}"});
    return box;
}

TEST(Ground, HeightsAndRaysFollowRampsAndPassThroughGrass) {
    const Sandbox box = terrace();
    const Ground ground(box.view());
    EXPECT_EQ(ground.height_at(Fixed::ratio(41, 4), Fixed::whole(4)), Fixed::ratio(1, 4));
    EXPECT_EQ(ground.height_at(Fixed::ratio(7, 2), Fixed::whole(4)), Fixed{});
    const auto down = ground.raycast({Vec3::centre_of({10, 4, 8}), Vec3::centre_of({10, 4, -3})});
    ASSERT_TRUE(down);
    EXPECT_NEAR(down->point.z.raw, Fixed::ratio(1, 2).raw, 64);
    EXPECT_NEAR(down->normal.x.raw, -down->normal.z.raw, 64);
    const Ray east{Vec3::centre_of({0, 4, 2}), Vec3::centre_of({31, 4, 2})};
    EXPECT_EQ(ground.raycast(east)->voxel, (Int3{20, 4, 2}));
    EXPECT_EQ(ground.raycast(east, VoxelFilter::filled)->voxel, (Int3{3, 4, 2}));
}

TEST(Sweep, ClimbsARampAndStopsAtAThinWallAtAnySpeed) {
    const Sandbox box = terrace();
    const Aabb start = Aabb::standing(Vec3::corner_of({5, 4, 0}), Vec3::corner_of({2, 2, 3}));
    for (const int distance : {15, 1000}) {
        const Sweep way = sweep(Ground(box.view()), start, Vec3::corner_of({distance, 0, 0}));
        EXPECT_EQ(way.end, Vec3::corner_of({19, 4, 1}));
        EXPECT_TRUE(way.is_supported);
        EXPECT_EQ(way.slide(Vec3::corner_of({1, 1, -1})), Vec3::corner_of({0, 1, 0}));
    }
}

TEST(Sweep, StepsOnToAnObstacleOnlyWithinItsStepHeight) {
    const Sandbox box = terrace();
    const Aabb start = Aabb::standing(Vec3::corner_of({23, 4, 0}), Vec3::corner_of({2, 2, 3}));
    const auto end_with = [&](int step) {
        return sweep(Ground(box.view()), start, Vec3::corner_of({5, 0, 0}), {.step_height = Fixed::whole(step)},
                     {{Aabb::of({{26, 0, 0}, {31, 7, 1}})}})
            .end;
    };
    EXPECT_EQ(end_with(1), Vec3::corner_of({25, 4, 0}));
    EXPECT_EQ(end_with(2), Vec3::corner_of({28, 4, 2}));
}

TEST(Falling, TakesTheTimeOfAFreeFall) {
    const Sandbox box = terrace();
    Vec3 position = Vec3::corner_of({15, 4, 31});
    Vec3 velocity;
    int ticks = 1;
    while (!fall(Ground(box.view()), position, velocity, gravity_per_tick(box.view().world())) && ticks < 99) ++ticks;
    // From 1.5 m, √(2h/g) is 33.2 ticks.
    EXPECT_NEAR(ticks, 33.2, 1);
    EXPECT_NEAR(position.z.raw, Fixed::unit, Fixed::ratio(1, 64).raw);
}

TEST(Heap, SpreadsWhatIsPouredOnOnePlace) {
    Sandbox box("world.size = [32, 32, 32]");
    box.build();
    Heap heap(box.view(), VoxelFilter::solid);
    for (int grain = 0; grain < 85; ++grain)
        heap.lay(heap.tumble({16, 16, 31}, Heap::unlimited, Random(1, "pour").with(grain)), {1});
    // At one in one, a cone of that volume is 4.3 high.
    EXPECT_EQ(heap.free_above({16, 16, 0}), (Int3{16, 16, 4}));
}

TEST(Heap, APouredConeStandsAtTheSlopeThatItIsGiven) {
    Sandbox box("world.size = [64, 64, 32]");
    box.build();
    for (const int tenths : {4, 7}) {
        Heap heap(box.view(), VoxelFilter::solid);
        for (int grain = 0; grain < 1000; ++grain) {
            const Random random = Random(1, "pour").with(grain);
            heap.lay(heap.tumble({32, 32, 31}, Heap::unlimited, random, Fixed::ratio(tenths, 10)), {1});
        }
        // A cone of volume V and slope s is (3Vs²/π)^⅓ high.
        EXPECT_NEAR(heap.free_above({32, 32, 0})->z, tenths == 4 ? 5.3 : 7.8, 1.5) << tenths;
    }
}

}  // namespace
}  // namespace retick::space
