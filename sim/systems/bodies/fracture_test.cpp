#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/systems/bodies/predictor.hpp"
#include "sim/systems/bodies/rules.hpp"
#include "sim/systems/bodies/testing/scenes.hpp"

namespace retick::bodies {
namespace {

using ::testing::HasSubstr;

double ledger_error(Sandbox& box) {
    return box.measure("{of = 'ledger.error'}");
}

std::vector<std::string> cantilever(int length, int depth) {
    return {block("a", {{0, 10, 30}, {length, 11, 29 + depth}}, "concrete"),
            fmt::format("{{do = 'joint', box = [[0, 10, 30], [0, 11, {}]]}}", 29 + depth)};
}

TEST(BodiesStress, ACantileverIsStressedAsBeamTheorySays) {
    for (const int depth : {1, 2, 4}) {
        Sandbox box = yard();
        box.build(cantilever(18, depth));
        box.run(30);
        const double pascals = 3 * 1200 * 9.81 * 0.9 * 0.9 / (0.05 * depth);
        EXPECT_NEAR(of_body(box, "stress") / (pascals / (25 * 30000)), 1, 0.03) << depth;
    }
}

TEST(BodiesStress, AColumnBearsItsWeightAndAFallingBodyNothing) {
    Sandbox box = yard();
    box.build({block("a", {{5, 5, 0}, {8, 8, 39}}, "concrete"), block("b", {{20, 5, 60}, {40, 5, 60}}, "glass")});
    box.run(30);
    EXPECT_NEAR(of_body(box, "stress") / (1200 * 9.81 * 2 / (25 * 30000)), 1, 0.03);
    EXPECT_EQ(of_body(box, "stress", "b"), 0);
}

TEST(BodiesStress, TheFeetOfATowerAreNotSetAgainstEachOther) {
    for (const int iterations : {6, 10, 40}) {
        Sandbox box = yard(fmt::format("bodies.iterations = {}", iterations));
        box.build(
            {"{do = 'structure', template = 'tower', name = 'a', box = [[20, 9, 0], [29, 18, 39]], material = "
             "'concrete'}"});
        box.run(60);
        EXPECT_EQ(of_all(box, "broken"), 0) << iterations;
        EXPECT_LT(of_body(box, "stress"), 0.5) << iterations;
    }
}

TEST(BodiesFracture, ACantileverBreaksAtItsRoot) {
    Sandbox box = yard();
    box.build(cantilever(22, 1));
    box.run(2);
    const std::span<const Cell> cells = box.view().read(cell_lists).get(1);
    ASSERT_FALSE(cells.empty());
    EXPECT_THAT(cells.front().at().x, ::testing::AllOf(::testing::Ge(1), ::testing::Le(4)));
    EXPECT_EQ(cells.back().at().x, 22);
    EXPECT_EQ(of_all(box, "joints"), 0);
    EXPECT_EQ(ledger_error(box), 0);
}

/// A clamped pane that a metal block has hit.
Sandbox struck_pane(const std::string& material, const std::string& more = "") {
    Sandbox box = yard(more);
    box.build({block("pane", {{30, 8, 1}, {31, 23, 16}}, material), "{do = 'joint', box = [[30, 8, 1], [31, 8, 16]]}",
               "{do = 'joint', box = [[30, 23, 1], [31, 23, 16]]}",
               block("a", {{22, 14, 8}, {25, 17, 11}}, "metal", ", velocity = [7, 0, 0]")});
    box.run(20);
    return box;
}

TEST(BodiesFracture, GlassBreaksWhereMetalHolds) {
    Sandbox glass = struck_pane("glass");
    EXPECT_GT(of_all(glass, "broken"), 10);
    EXPECT_GT(of_body(glass, "x"), 34) << "the block goes on through";
    EXPECT_EQ(of_body(glass, "voxels"), 64);
    EXPECT_EQ(of_all(glass, "matter"), 512 + 64);
    Sandbox metal = struck_pane("metal");
    EXPECT_EQ(of_all(metal, "broken"), 0);
    EXPECT_LT(of_body(metal, "x"), 30);
}

TEST(BodiesFracture, BreakingConservesMomentum) {
    Sandbox box = yard("world.gravity = 0\nbodies.debris_max = 65536\ndata.bodies.materials.glass.density = 1.5");
    box.build({block("pane", {{30, 8, 20}, {30, 23, 35}}, "glass"),
               block("a", {{22, 14, 26}, {25, 17, 29}}, "metal", ", velocity = [8, 0, 0]")});
    while (of_all(box, "broken") == 0 && box.tick() < 10) box.run(1);
    const View view = box.view();
    double momentum = 0;
    const auto speed = [](const Vector& velocity) { return static_cast<double>(velocity.x.raw) / Real::unit * 6; };
    view.read(body_table).for_each([&](RowId id, const Body& body) {
        momentum += speed(body.velocity) * static_cast<double>(view.read(cell_lists).get(id).size());
    });
    view.read(debris_table).for_each([&](RowId /*id*/, const Piece& piece) {
        momentum += speed(piece.velocity) * static_cast<double>(piece.matter()) / matter_of(world_grade);
    });
    EXPECT_GT(of_all(box, "debris"), 0);
    EXPECT_NEAR(momentum / (64 * 8), 1, 0.01) << "only the debris's own burst is not balanced";
}

TEST(BodiesFracture, DebrisBeyondTheCapBecomesDust) {
    for (const int cap : {0, 5, 100}) {
        Sandbox box = struck_pane("glass", fmt::format("bodies.debris_max = {}", cap));
        EXPECT_LE(of_all(box, "debris"), cap);
        EXPECT_TRUE(cap == 100 || of_all(box, "dust") > 0);
        EXPECT_EQ(of_all(box, "matter"), 512 + 64);
        EXPECT_EQ(ledger_error(box), 0);
    }
}

TEST(BodiesFracture, DebrisSplitsDownToTheFractureDepth) {
    for (const auto& [material, depth] : {std::pair{"rubber", 0}, {"wood", 1}, {"concrete", 2}}) {
        Sandbox box = yard("bodies.debris_max = 4000");
        box.build(
            {block("a", {{30, 16, 30}, {30, 16, 30}}, material), "{do = 'explode', at = [29, 16, 30], power = 100}"});
        box.run(45);
        int deepest = -1;
        box.view().read(debris_table).for_each([&](RowId /*id*/, const Piece& piece) {
            deepest = std::max(deepest, piece.depth());
        });
        EXPECT_EQ(deepest, depth) << material;
        EXPECT_EQ(of_all(box, "matter"), 1);
    }
}

TEST(BodiesFracture, TheFiveReactionsApplyToTheirPairs) {
    Sandbox box = yard();
    const View view = box.view();
    const auto meeting = [&](const char* a, const char* b) {
        return view.shared<Rules>().meeting(view.shared<Materials>().named(a).id, view.shared<Materials>().named(b).id);
    };
    EXPECT_EQ(meeting("wood", "stone").transfer, one);
    EXPECT_GT(meeting("wood", "metal").transfer, one);
    EXPECT_GT(meeting("stone", "glass").transfer, one);
    EXPECT_LT(meeting("wood", "rubber").transfer, one);
    EXPECT_LT(meeting("metal", "concrete").transfer, one);
    EXPECT_EQ(meeting("explosive", "rubber").elasticity, zero);
}

TEST(BodiesFracture, ConcreteCracksSlowlyUnderMetal) {
    Sandbox box = yard();
    box.build(cantilever(16, 1));
    box.input({block("b", {{12, 10, 31}, {16, 11, 36}}, "metal")});
    int cracked_ticks = 0;
    for (; of_all(box, "broken") == 0 && box.tick() < 100; box.run(1))
        cracked_ticks += box.view().read(body_table).find(1)->breaks_at != 0 ? 1 : 0;
    EXPECT_GT(cracked_ticks, 0);
    EXPECT_GT(of_all(box, "broken"), 0);
}

TEST(BodiesBlast, ThePushFallsWithTheSquareOfTheDistance) {
    Sandbox box = yard("world.gravity = 0\nbodies.fracture = false");
    box.build({block("a", {{34, 16, 30}, {34, 16, 30}}, "metal"), block("b", {{22, 16, 30}, {22, 16, 30}}, "metal"),
               block("c", {{30, 16, 41}, {30, 16, 41}}, "metal")});
    box.input({"{do = 'explode', at = [30, 16, 30], power = 6, radius = 10}"});
    EXPECT_NEAR(of_body(box, "velocity_x"), 6.0 / 16 / 0.1875, 1e-4);
    EXPECT_NEAR(of_body(box, "velocity_x", "b"), -6.0 / 64 / 0.1875, 1e-4);
    EXPECT_EQ(of_body(box, "speed", "c"), 0);
}

TEST(BodiesBlast, AFixedBodyCoversWhatIsBehindIt) {
    Sandbox box = yard("bodies.fracture = false");
    box.build({block("wall", {{34, 4, 0}, {35, 27, 20}}, "concrete", ", fixed = true"),
               block("a", {{38, 14, 0}, {40, 16, 2}}, "wood"), block("open", {{20, 14, 0}, {22, 16, 2}}, "wood")});
    box.input({"{do = 'explode', at = [30, 15, 1], power = 20, radius = 16}"});
    box.run(2);
    EXPECT_GT(of_body(box, "speed", "open"), 1);
    EXPECT_LT(of_body(box, "speed"), 0.01);
}

TEST(BodiesBlast, ExplosionsChainThroughBodiesAndTerrain) {
    Sandbox box = yard();
    box.build({"{do = 'place', at = [9, 17, 1], material = 'explosive'}",
               "{do = 'place', at = [25, 17, 1], material = 'explosive'}",
               "{do = 'fill', box = [[40, 16, 0], [42, 18, 2]], material = 'explosive'}"});
    box.run(60);
    EXPECT_EQ(of_all(box, "blasts"), 0);
    box.input({"{do = 'explode', at = [7, 17, 1], power = 5, radius = 5}"});
    box.run(30);
    EXPECT_GE(of_all(box, "blasts"), 4);
    EXPECT_EQ(of_all(box, "matter") + box.measure("{of = 'voxels'}"), 0);
    EXPECT_EQ(ledger_error(box), 0);
}

TEST(BodiesTerrain, AFloatingChunkFallsAsABodyAndReturnsAndUndoRecallsIt) {
    for (const int ticks : {10, 400}) {
        Sandbox box("systems = ['bodies', 'collapse', 'undo']\nworld.size = [32, 32, 32]");
        box.build({"{do = 'fill', box = [[10, 10, 0], [10, 10, 7]], material = 'stone'}",
                   "{do = 'fill', box = [[8, 8, 8], [13, 12, 10]], material = 'stone'}"});
        box.input({"{do = 'dig', box = [[10, 10, 0], [10, 10, 7]]}"});
        box.run(ticks);
        EXPECT_EQ(of_all(box, "voxels"), ticks == 10 ? 90 : 0);
        EXPECT_EQ(box.measure("{of = 'voxels', box = [[8, 8, 0], [13, 12, 2]]}"), ticks == 10 ? 0 : 90);
        box.input({"{do = 'undo'}"});
        EXPECT_EQ(of_all(box, "matter"), 0);
        EXPECT_EQ(box.measure("{of = 'voxels'}"), 98);
        EXPECT_EQ(ledger_error(box), 0);
    }
}

TEST(BodiesTerrain, ACratersDebrisReturnsToTheTerrain) {
    Sandbox box = yard();
    box.build({"{do = 'fill', box = [[0, 0, 0], [63, 31, 7]], material = 'soil'}",
               "{do = 'explode', at = [32, 16, 8], power = 4}"});
    box.run(2);
    EXPECT_GT(of_all(box, "debris"), 20);
    box.run(600);
    EXPECT_EQ(of_all(box, "debris"), 0);
    EXPECT_EQ(box.measure("{of = 'voxels'}") + of_all(box, "dust"), 64 * 32 * 8);
    EXPECT_LT(of_all(box, "dust"), 5);
}

TEST(BodiesTerrain, MoreDebrisThanThereIsRoomForReturnsAllRoundItsCrater) {
    Sandbox box("systems = ['bodies']\nworld.size = [64, 64, 48]\nbodies.debris_max = 200");
    box.build({"{do = 'fill', box = [[0, 0, 0], [63, 63, 11]], material = 'soil'}"});
    box.input({"{do = 'explode', at = [32, 32, 11]}"});
    box.run(2);
    EXPECT_EQ(of_all(box, "debris"), 200);
    EXPECT_GT(of_all(box, "dust"), 500);
    box.run(480);
    EXPECT_EQ(box.measure("{of = 'voxels'}"), 64 * 64 * 12);
    EXPECT_NEAR(box.measure("{of = 'voxels', box = [[0, 0, 0], [31, 63, 47]]}"), 32 * 64 * 12, 100);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
}

TEST(BodiesTerrain, RubbleHeapsUpAroundABodyAndNotInIt) {
    Sandbox box("systems = ['bodies', 'collapse']\nworld.size = [48, 48, 64]\nbodies.bodies_max = 1");
    box.build({block("a", {{26, 20, 0}, {31, 27, 7}}, "metal"),
               "{do = 'fill', box = [[20, 20, 1], [25, 27, 24]], material = 'sand'}",
               "{do = 'fill', box = [[22, 22, 0], [22, 22, 0]], material = 'stone'}"});
    box.input({"{do = 'dig', box = [[22, 22, 0], [22, 22, 0]]}"});
    box.run(330);
    EXPECT_EQ(box.measure("{of = 'voxels'}"), 6 * 8 * 24);
    EXPECT_EQ(box.measure("{of = 'voxels', box = [[26, 20, 0], [31, 27, 7]]}"), 0);
    EXPECT_NEAR(of_body(box, "x"), 29, 0.02);
    EXPECT_NEAR(of_body(box, "z"), 4, 0.02);
    EXPECT_EQ(of_body(box, "voxels"), 6 * 8 * 8);
}

TEST(BodiesCommands, PushCrushGrabAndDeleteDoWhatTheySay) {
    Sandbox box = yard("world.gravity = 0");
    box.build({block("a", {{10, 10, 10}, {13, 13, 13}}, "metal"), block("b", {{40, 10, 0}, {42, 12, 7}}, "glass")});
    box.input({"{do = 'push', body = 'a', impulse = [6, 0, 0]}"});
    EXPECT_NEAR(of_body(box, "velocity_x"), 0.5, 1e-4);
    EXPECT_LT(of_body(box, "spin"), 1e-4);
    box.input({"{do = 'push', at = [10, 10, 13], impulse = [0, 3, 0]}"});
    EXPECT_GT(of_body(box, "spin"), 1);
    box.input({"{do = 'grab', body = 'a', to = [20, 20, 40]}"});
    box.run(90);
    EXPECT_NEAR(of_body(box, "z"), 40.5, 0.01);
    box.input({"{do = 'crush', at = [41, 11, 7], force = 1000}"});
    box.run(40);
    EXPECT_EQ(of_all(box, "broken"), 0);
    box.input({"{do = 'crush', at = [41, 11, 7], force = 6000}"});
    box.run(5);
    EXPECT_GT(of_all(box, "broken"), 0);
    box.input({"{do = 'delete', body = 'a'}"});
    EXPECT_EQ(of_all(box, "matter"), 72);
    EXPECT_EQ(ledger_error(box), 0);
}

TEST(BodiesCommands, EachTemplateStands) {
    for (const char* name : {"tower", "bridge", "wall"}) {
        Sandbox box = yard();
        box.build({fmt::format(
            "{{do = 'structure', template = '{}', box = [[4, 4, 0], [{}, 13, 15]], material = 'concrete'}}", name,
            name[0] == 't' ? 13 : 43)});
        box.run(120);
        EXPECT_GT(of_all(box, "voxels"), 300) << name;
        EXPECT_EQ(of_all(box, "broken") + of_all(box, "awake"), 0) << name;
    }
}

TEST(BodiesCommands, BadInputIsRefusedOrDeclined) {
    EXPECT_THAT(error_of([] { yard("data.bodies.materials.wood.density = 0"); }),
                HasSubstr("density: 0 is out of range"));
    EXPECT_THAT(error_of([] {
                    yard().build({block("a", {{}, {63, 31, 63}}, "wood", ", voxel_size = 0.25")});
                }),
                HasSubstr("too many"));
    EXPECT_THAT(error_of([] { yard().build({block("a", {{}, {1, 1, 1}}, "air")}); }), HasSubstr("material"));
    Sandbox box = yard("bodies.bodies_max = 2");
    box.build({"{do = 'fill', box = [[0, 0, 0], [9, 9, 9]], material = 'stone'}",
               block("a", {{20, 0, 0}, {23, 3, 3}}, "wood")});
    const auto declined = [&](const std::string& command) {
        const std::vector<Notice> notices = box.input({command});
        return notices.size() == 1 && notices[0].declined ? notices[0].message : "accepted";
    };
    EXPECT_THAT(declined(block("b", {{8, 8, 8}, {11, 11, 11}}, "wood")), HasSubstr("inside terrain at [8, 8, 8]"));
    EXPECT_THAT(declined(block("b", {{21, 1, 1}, {22, 2, 2}}, "wood")), HasSubstr("inside another body"));
    EXPECT_THAT(declined(block("a", {{40, 1, 1}, {42, 2, 2}}, "wood")), HasSubstr("already named"));
    EXPECT_THAT(declined("{do = 'structure', template = 'wall', box = [[30, 0, 0], [50, 1, 5]], material = 'wood'}"),
                HasSubstr("bodies_max"));
    EXPECT_THAT(declined("{do = 'delete', body = 'nobody'}"), HasSubstr("no body is named"));
    EXPECT_THAT(declined("{do = 'delete', id = 77}"), HasSubstr("no body has the id 77"));
    EXPECT_EQ(of_all(box, "matter"), 64);
}

TEST(BodiesCommands, TerrainHoldsABuriedBodyUntilItIsDugOut) {
    Sandbox box = yard();
    box.build({block("a", {{10, 10, 10}, {13, 13, 13}}, "wood"),
               "{do = 'fill', box = [[0, 0, 0], [30, 30, 30]], material = 'sand'}"});
    box.run(30);
    EXPECT_EQ(of_body(box, "z"), 12);
    box.input({"{do = 'dig', box = [[0, 0, 0], [30, 30, 30]]}"});
    box.run(90);
    EXPECT_NEAR(of_body(box, "z"), 2, 0.02);
}

/// Counts the samples that it is sent. When it drives, it says that nothing is ever stressed.
class Watcher final : public System, public Predictor {
public:
    static constexpr SystemInfo info{.name = "watcher"};

    explicit Watcher(Setup& setup) : drives_(setup.setting(Parameter::flag("drives", "")).flag()) {
        setup.shared<PredictorSocket>().plug(*this);
        count<StressSamples>(setup, "stress");
        count<FractureSamples>(setup, "fracture");
        count<DebrisSamples>(setup, "debris");
    }

    bool wants_samples(const View& /*view*/, bool /*is_cracking*/) const override { return true; }
    bool drives(const View& /*view*/, Question /*question*/) const override { return drives_; }
    void predict_stress(const View& /*view*/, bool /*may_use_simd*/, std::span<const StressFeatures> /*cells*/,
                        std::span<Fixed> /*stresses*/) const override {}
    void predict_cracks(const View& /*view*/, bool /*may_use_simd*/, std::span<const FractureFeatures> /*cells*/,
                        std::span<std::uint8_t> /*cracks*/) const override {}
    void predict_debris(const View& /*view*/, bool /*may_use_simd*/, std::span<const DebrisFeatures> /*pieces*/,
                        std::span<Launch> /*launches*/) const override {}

private:
    template <class Event>
    static void count(Setup& setup, const char* name) {
        setup.on<Event>([name](Tick& tick, const Event& event) {
            tick.count(name, std::ssize(event.samples));
            for (const auto& sample : event.samples) {
                for (const Fixed feature : sample.features) ASSERT_LE(abs(feature), Fixed::whole(1));
            }
        });
    }

    bool drives_;
};

TEST(BodiesPredictor, WatchingChangesNothingAndDrivingReplacesTheSolver) {
    SystemList systems = built_in_systems();
    systems.push_back(system_type<Watcher>());
    Sandbox alone = yard();
    alone.build(cantilever(22, 1));
    alone.run(10);
    for (const bool drives : {false, true}) {
        Sandbox box(
            fmt::format("systems = ['bodies', 'watcher']\nworld.size = [64, 32, 64]\nwatcher.drives = {}", drives),
            {.threads = 1}, systems);
        box.build(cantilever(22, 1));
        box.run(10);
        EXPECT_GE(box.counter("watcher.stress"), 46);
        EXPECT_GE(box.counter("watcher.fracture"), 46);
        EXPECT_EQ(box.counter("watcher.debris") > 0, !drives);
        EXPECT_EQ(box.state_hash() == alone.state_hash(), !drives);
        EXPECT_EQ(of_all(box, "broken") > 0, !drives);
    }
}

}  // namespace
}  // namespace retick::bodies
