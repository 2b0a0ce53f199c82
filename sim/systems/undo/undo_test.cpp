#include "sim/systems/undo/undo.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "sim/testing/sandbox.hpp"

namespace retick {
namespace {

class UndoTest : public testing::Test {
protected:
    static constexpr double ground = 32 * 32 * 4;

    explicit UndoTest(const std::string& more = "")
        : box("systems = ['undo', 'water', 'bodies', 'fire']\n world.size = [32, 32, 24]\n" + more) {
        box.build({"{do = 'fill', box = [[0, 0, 0], [31, 31, 3]], material = 'soil'}"});
    }
    double of(const std::string& probe) { return box.measure("{of = '" + probe + "'}"); }
    static std::string dig(int x) { return fmt::format("{{do = 'dig', at = [{}, 2, 3], radius = 0}}", x); }
    void undo() {
        EXPECT_TRUE(box.input({"{do = 'undo'}"}).empty());
        EXPECT_EQ(of("ledger.error"), 0);
    }

    Sandbox box;
    const std::string crate = "{do = 'place', name = 'crate', at = [16, 16, 5], size = 3, material = 'wood'}";
    const std::string crate_x = "{of = 'body.x', body = 'crate'}";
};

TEST_F(UndoTest, JoinsTheCommandsOfAStrokeAcrossTicks) {
    box.input({dig(1)});
    // The first of the stroke finds only air, and so must not pass for its beginning.
    box.input({"{do = 'stroke', id = 7}", dig(1), "{do = 'stroke'}"});
    box.input({"{do = 'stroke', id = 7}", dig(2), dig(3)});
    box.input({"{do = 'stroke', id = 7}", dig(4), "{do = 'stroke'}", dig(5)});
    EXPECT_EQ(of("undo.strokes"), 3);
    for (const int left : {4, 1, 0}) {
        undo();
        EXPECT_EQ(of("voxels"), ground - left);
    }
}

TEST_F(UndoTest, AStrokeThatIsLeftOpenEndsWithItsTick) {
    box.input({"{do = 'stroke', id = 7}", dig(2)});
    box.input({dig(3)});
    EXPECT_EQ(of("undo.strokes"), 2);
}

TEST_F(UndoTest, TakesBackAPlacedAndADeletedBodyBeforeAnEarlierDig) {
    box.input({dig(1)});
    box.input({crate});
    box.run(10);
    box.input({"{do = 'delete', body = 'crate'}"});
    EXPECT_EQ(of("bodies.voxels"), 0);
    undo();
    EXPECT_EQ(of("bodies.voxels"), 27);
    EXPECT_NEAR(box.measure(crate_x), 16.5, 0.01);
    undo();
    EXPECT_EQ(of("bodies.voxels"), 0);
    EXPECT_EQ(of("voxels"), ground - 1);
}

TEST_F(UndoTest, PutsBackABodyThatWasCarriedOffOrBlownUp) {
    box.input({crate});
    box.input({"{do = 'grab', body = 'crate', to = [8, 16, 12]}"});
    box.input({"{do = 'grab', body = 'crate', to = [6, 16, 12]}"});
    box.run(30);
    EXPECT_LT(box.measure(crate_x), 12);
    undo();
    EXPECT_NEAR(box.measure(crate_x), 16.5, 0.01);
    box.input({"{do = 'explode', at = [16, 16, 4], power = 400, radius = 4}"});
    box.run(3);
    EXPECT_LT(of("bodies.voxels"), 27);
    undo();
    EXPECT_EQ(of("bodies.voxels"), 27);
    EXPECT_EQ(of("voxels"), ground);
    EXPECT_EQ(of("undo.strokes"), 1);
}

TEST_F(UndoTest, TakesBackAPourWhileItFallsAndAfterItHasSpread) {
    for (const int ticks : {0, 5, 60}) {
        box.input({"{do = 'pour', box = [[10, 10, 8], [13, 13, 11]]}"});
        box.run(ticks);
        undo();
        EXPECT_EQ(of("water.volume"), 0) << ticks;
    }
}

TEST_F(UndoTest, LeavesALakeWhatItHeldBeforeAPour) {
    box.input({"{do = 'pour', box = [[0, 0, 4], [31, 31, 5]]}"});
    const double lake = of("water.volume");
    box.input({"{do = 'pour', box = [[10, 10, 4], [13, 13, 9]]}"});
    box.run(20);
    undo();
    EXPECT_EQ(of("water.volume"), lake);
}

TEST_F(UndoTest, PutsOutWhatWasLit) {
    box.input({"{do = 'fill', box = [[4, 4, 4], [6, 6, 6]], material = 'wood'}"});
    box.input({"{do = 'ignite', at = [5, 5, 6], radius = 1}"});
    EXPECT_GT(of("fire.burning"), 0);
    undo();
    EXPECT_EQ(of("fire.burning"), 0);
    EXPECT_EQ(of("voxels"), ground + 27);
}

class ShortUndoTest : public UndoTest {
protected:
    ShortUndoTest() : UndoTest("undo.strokes = 1") {}
};

TEST_F(ShortUndoTest, KeepsNoBodyOfAStrokeThatIsForgotten) {
    const auto kept = [&] { return box.state().find("bodies.kept_cells")->stored_chunks().size(); };
    box.input({crate});
    box.input({"{do = 'delete', body = 'crate'}"});
    EXPECT_EQ(kept(), 1U);
    box.input({dig(1)});
    EXPECT_EQ(kept(), 0U);
}

}  // namespace
}  // namespace retick
