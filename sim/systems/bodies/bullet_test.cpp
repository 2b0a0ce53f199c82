#include <gtest/gtest.h>

#include "sim/systems/bodies/testing/bullet_peer.hpp"
#include "sim/systems/bodies/testing/scenes.hpp"

namespace retick::bodies {
namespace {

/// The furthest that a body gets from Bullet's along an axis, in voxels.
double furthest_from_bullet(Sandbox& ours, RowId id, int axis, int ticks) {
    BulletPeer theirs(ours.view());
    double furthest = 0;
    for (int tick = 0; tick < ticks; ++tick) {
        ours.run(1);
        theirs.run(1);
        furthest = std::max(furthest, std::abs(of_body(ours, std::string(1, "xyz"[axis])) - theirs.position(id)[axis]));
    }
    ::testing::Test::RecordProperty("furthest", std::to_string(furthest));
    return furthest;
}

TEST(BodiesAndBullet, ADropAgrees) {
    Sandbox ours = yard();
    ours.build({block("a", {{10, 10, 20}, {13, 13, 23}}, "concrete")});
    EXPECT_LT(furthest_from_bullet(ours, 1, 2, 26), 0.001) << "in the air";
    // Bullet finds the floor only once it is in it, by up to the 0.74 voxel of one substep.
    EXPECT_LT(furthest_from_bullet(ours, 1, 2, 30), 0.74) << "landing";
    EXPECT_LT(furthest_from_bullet(ours, 1, 2, 60), 0.05) << "at rest";
}

TEST(BodiesAndBullet, ASlideAgrees) {
    Sandbox ours = yard();
    ours.build({block("a", {{2, 10, 0}, {7, 15, 1}}, "metal", ", velocity = [4, 0, 0]")});
    EXPECT_LT(furthest_from_bullet(ours, 1, 0, 90), 0.01) << "over a slide of 40 voxels";
}

TEST(BodiesAndBullet, AStackAgrees) {
    Sandbox ours = yard();
    std::vector<std::string> stack;
    for (int level = 0; level < 5; ++level) {
        stack.push_back(block(level == 4 ? "a" : std::to_string(level),
                              {{10 + level % 2, 10, 4 * level}, {15 + level % 2, 15, 4 * level + 3}}, "concrete"));
    }
    ours.build(stack);
    for (int axis = 0; axis < 3; ++axis) EXPECT_LT(furthest_from_bullet(ours, 5, axis, 120), 0.1) << axis;
}

}  // namespace
}  // namespace retick::bodies
