#include <gmock/gmock.h>

#include "sim/space/model.hpp"
#include "sim/space/terrain_fields.hpp"
#include "sim/systems/plants/fields.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::plants {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* lawn = "{do = 'fill', box = [[0, 0, 0], [39, 39, 3]], material = 'turf'}";
constexpr const char* one_tree = "{do = 'plant', at = [20, 20], height = 30}";
constexpr int second = ticks_per_second;

Sandbox garden(const std::string& more = "", const std::string& systems = "'plants'", RunOptions options = {}) {
    options.threads = std::max(options.threads, 1);
    return Sandbox("systems = [" + systems + "]\n world.size = [40, 40, 40]\n" + more, std::move(options));
}

double of(Sandbox& box, const std::string& probe, const std::string& more = "") {
    return box.measure("{of = '" + probe + "'" + more + "}");
}

Tree first_tree(const Sandbox& box) {
    return *box.view().read(trees).find(1);
}

TEST(Plants, PlantsATreeOnTheGroundAndKnowsItsVoxels) {
    Sandbox box = garden();
    EXPECT_THAT(box.build({lawn, one_tree}), IsEmpty());
    const Tree tree = first_tree(box);
    EXPECT_EQ(tree.foot, (Int3{20, 20, 4}));
    EXPECT_EQ(of(box, "voxels", ", material = 'turf'"), 40 * 40 * 4);
    EXPECT_EQ(of(box, "voxels", ", material = 'leaves'"), tree.leaves);
    EXPECT_EQ(of(box, "voxels"), 40 * 40 * 4 + tree.leaves + tree.wood);
    EXPECT_DOUBLE_EQ(of(box, "plants.biomass"), 0.125 * (tree.leaves + tree.wood));
    EXPECT_NE(box.view().read(terrain::material).at(tree.top), air);
    EXPECT_EQ(of(box, "voxels", ", box = [[0, 0, " + std::to_string(tree.top.z + 1) + "], [39, 39, 39]]"), 0);
    EXPECT_EQ(of(box, "ledger.error"), 0);

    const auto systems = box.systems();
    const Reading& reading = systems.back().readings.front();
    EXPECT_EQ(reading.name, "biomass");
    EXPECT_EQ(reading.read(box.view(), tree.foot), Value(Decimal("0.125")));
    EXPECT_TRUE(reading.read(box.view(), {0, 0, 0}).is_none());
}

TEST(Plants, SowsOnlyOnDrySoilAndKeepsTheSpacing) {
    const auto sown = [](RunOptions options) {
        Sandbox box = garden("", "'plants', 'water'", std::move(options));
        const auto notices = box.build(
            {lawn, "{do = 'fill', box = [[0, 0, 3], [9, 39, 3]], material = 'stone'}",
             "{do = 'dig', box = [[30, 0, 2], [39, 39, 3]]}", "{do = 'pour', box = [[30, 0, 2], [39, 39, 3]]}",
             "{do = 'sow', box = [[0, 0, 0], [39, 39, 39]], count = 5, spacing = 9, height = 30}"});
        EXPECT_THAT(notices, IsEmpty());
        return box;
    };
    Sandbox box = sown({});
    EXPECT_EQ(of(box, "plants.trees"), 5);
    box.view().read(trees).for_each([&](RowId /*id*/, const Tree& tree) {
        EXPECT_TRUE((Box{{10, 0, 4}, {29, 39, 4}}.contains(tree.foot)));
        const Tree* next = nearest_tree(box.view(), tree.foot, [&](const Tree& other) { return &other != &tree; });
        EXPECT_GE(level_distance_squared(next->foot, tree.foot), 81);
    });
    // The crowns overlap, and each leaf is still counted once.
    EXPECT_EQ(of(box, "plants.leaves"),
              of(box, "voxels", ", material = 'leaves'") + of(box, "voxels", ", material = 'needles'"));
    EXPECT_EQ(of(box, "plants.health"), 1);
    EXPECT_EQ(box.state_hash(), sown({.threads = 3, .shuffle_seed = 7}).state_hash());
}

TEST(Plants, DeclinesWhereThereIsNoPlace) {
    Sandbox box = garden();
    box.build({"{do = 'fill', box = [[0, 0, 0], [39, 39, 39]], material = 'soil'}"});
    const std::uint64_t before = box.state_hash();
    EXPECT_THAT(box.input({one_tree, "{do = 'sow', box = [[0, 0, 0], [39, 39, 39]], count = 1}"}), SizeIs(2));
    EXPECT_EQ(box.state_hash(), before);
}

TEST(Plants, GrowsInAWorldOfOneVoxel) {
    Sandbox box("systems = ['plants']\n world.size = [1, 1, 1]");
    box.build({"{do = 'plant', at = [0, 0], height = 384}"});
    box.run(second);
    EXPECT_EQ(of(box, "voxels"), 1);
}

TEST(Plants, PlantsAModelThatLosesLeavesLikeAGrownTree) {
    const terrain::Model model = terrain::make_model(
        {{{0, 0, 0}}, {{0, 0, 1}, terrain::painted | 0x208020}, {{0, 0, 2}, terrain::painted | 0x208020}});
    Sandbox box = garden("", "'plants'", {.load_file = [&](auto&&...) { return terrain::encode_model(model); }});
    EXPECT_THAT(box.build({lawn, "{do = 'plant_model', file = 'tree', at = [3, 3], species = 'conifer'}"}), IsEmpty());
    EXPECT_EQ(of(box, "voxels", ", material = 'needles'"), 2);
    EXPECT_EQ(first_tree(box).top, (Int3{3, 3, 6}));
    box.input({"{do = 'dig', at = [3, 3, 6], radius = 0}"});
    EXPECT_EQ(of(box, "plants.health"), 0.5);
    EXPECT_EQ(first_tree(box).top, (Int3{3, 3, 5}));
    box.input({"{do = 'fill', box = [[3, 3, 6], [3, 3, 6]], material = 'needles'}"});
    EXPECT_EQ(of(box, "plants.leaves"), 2);
    EXPECT_EQ(first_tree(box).top, (Int3{3, 3, 6}));
    box.input({"{do = 'dig', at = [3, 3, 5], radius = 1}"});
    EXPECT_EQ(of(box, "plants.trees"), 0);
    EXPECT_EQ(of(box, "plants.biomass"), 0);
}

TEST(Plants, TakesSpeciesFromAScenarioAndRefusesBadOnes) {
    const std::string cherry = "[data.plants.species.cherry]\n height = 1\n foliage = 'flowers'\n";
    const std::string pinks = "palettes = [['#d080a0', '#e8a0c0', '#ffd0e0']]\n";
    Sandbox box = garden(cherry + pinks + "id = 128");
    box.build({lawn, "{do = 'plant', at = [20, 20], species = 'Cherry'}"});
    EXPECT_TRUE(first_tree(box).gives_cover());
    EXPECT_EQ(of(box, "voxels", ", material = 'flowers'"), first_tree(box).leaves);
    EXPECT_NEAR(first_tree(box).top.z, 4 + 20, 5);

    EXPECT_THAT(error_of([&] { garden(cherry + pinks + "id = 1"); }), HasSubstr("both have id 1"));
    EXPECT_THAT(error_of([&] { garden(cherry + "id = 128\n palettes = [['#d080a0']]"); }), HasSubstr("three colours"));
    EXPECT_THAT(error_of([&] { garden("data.plants.species.birch.wood = 'air'"); }), HasSubstr("made of air"));
    EXPECT_THAT(error_of([&] { garden("data.plants.porosity.snad = 1"); }), HasSubstr("sand"));
}

TEST(Photosynthesis, AStepUsesATenthOfALitreForSixOfEnergy) {
    for (const char* voxel : {"0.05", "1"}) {
        Sandbox box = garden(std::string("world.voxel = ") + voxel);
        box.build({lawn, one_tree});
        const double water = of(box, "plants.soil_water");
        const double biomass = of(box, "plants.biomass");
        box.run(std::int64_t{50} * second);
        EXPECT_NEAR(water - of(box, "plants.soil_water"), 50 * 0.1, 0.008);
        EXPECT_EQ(of(box, "plants.energy"), 50 * 6);
        EXPECT_NEAR(of(box, "plants.biomass") - biomass, 50, 1e-6);
        EXPECT_EQ(of(box, "ledger.error"), 0);
    }
}

TEST(Photosynthesis, FollowsTheHealthThatLostLeavesLeave) {
    Sandbox box = garden();
    box.build({lawn, one_tree});
    const double full = of(box, "plants.leaves");
    box.input({"{do = 'dig', box = [[23, 0, 4], [39, 39, 39]]}"});
    const double share = of(box, "voxels", ", material = 'leaves'") / full;
    ASSERT_LT(share, 0.8);
    box.run(std::int64_t{10} * second);
    EXPECT_NEAR(of(box, "plants.health"), share, 1e-4);
    EXPECT_NEAR(of(box, "plants.energy"), 10 * 6 * share, 0.01);
}

TEST(Photosynthesis, DroughtHarmsATreeAndWaterHealsIt) {
    Sandbox box = garden("[plants]\n moisture = 0\n wilt_time = 16\n heal_time = 32", "'plants', 'water'");
    box.build({lawn, one_tree});
    box.run(std::int64_t{8} * second);
    EXPECT_EQ(of(box, "plants.health"), 0.5);
    EXPECT_EQ(of(box, "plants.energy"), 0);
    // The first water soaks in at the end of the first step.
    box.input({"{do = 'pour', box = [[0, 0, 4], [39, 39, 4]]}"});
    box.run(std::int64_t{9} * second);
    EXPECT_EQ(of(box, "plants.health"), 0.5 - 1.0 / 16 + 8.0 / 32);
    EXPECT_EQ(of(box, "ledger.error"), 0);
}

TEST(Soil, SoaksUpAPoolAtItsRateUntilItIsFull) {
    Sandbox box =
        garden("[plants]\n moisture = 0\n soil_capacity = 0.0125\n soak_rate = 0.003125", "'plants', 'water'");
    box.build({lawn});
    box.input({"{do = 'pour', box = [[0, 0, 4], [39, 39, 4]]}"});
    box.run(std::int64_t{2} * second);
    EXPECT_EQ(of(box, "plants.moisture", ", at = [5, 5]"), 0.5);
    EXPECT_EQ(of(box, "water.depth", ", at = [5, 5]"), 0.875);
    box.run(std::int64_t{5} * second);
    EXPECT_EQ(of(box, "plants.soil_water"), 2 * 2 * 12.5);
    EXPECT_EQ(of(box, "water.depth", ", at = [5, 5]"), 0.75);
    EXPECT_EQ(of(box, "ledger.error"), 0);
}

TEST(Soil, LeavesAPondThatWasBuiltAndWaterOnStoneAlone) {
    Sandbox box = garden("", "'plants', 'water'");
    box.build({lawn, "{do = 'fill', box = [[16, 0, 3], [39, 39, 3]], material = 'stone'}",
               "{do = 'pour', box = [[0, 0, 4], [39, 39, 4]]}"});
    // Water takes note of the pour in its first step.
    box.run(1);
    const std::uint64_t before = box.state_hash();
    box.run(std::int64_t{3} * second);
    EXPECT_EQ(of(box, "water.depth", ", at = [5, 5]"), 1);
    EXPECT_EQ(box.state_hash(), before);
    EXPECT_EQ(of(box, "plants.moisture", ", at = [5, 5]"), 1);
    EXPECT_EQ(of(box, "plants.moisture", ", at = [30, 5]"), 0);
}

}  // namespace
}  // namespace retick::plants
