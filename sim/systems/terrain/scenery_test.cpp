#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numbers>
#include <set>

#include "sim/space/materials.hpp"
#include "sim/space/voxels.hpp"
#include "sim/systems/terrain/survey.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::terrain {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Int3 up{0, 0, 1};

Sandbox built(std::string_view config, const std::vector<std::string>& commands) {
    Sandbox box(config);
    box.build(commands);
    return box;
}

std::string material_at(const Sandbox& box, Int3 at) {
    return box.view().shared<Materials>()[box.view().read(material).at(at)].name;
}

double count(Sandbox& box, std::string_view name) {
    return box.measure(fmt::format("{{of = 'voxels', material = '{}'}}", name));
}

/// The materials of a column from the bottom up, each run once.
std::vector<std::string> layers_at(const Sandbox& box, int x, int y) {
    std::vector<std::string> layers;
    for (int z = 0; z < box.view().world().size.z; ++z) {
        const std::string name = material_at(box, {x, y, z});
        if (layers.empty() || layers.back() != name) layers.push_back(name);
    }
    return layers;
}

/// How many voxels that are not air are joined by their faces to one.
double joined_to(const Sandbox& box, Int3 seed) {
    const auto grid = box.view().read(material);
    const Int3 size = box.view().world().size;
    std::vector<char> seen(box.view().world().bounds().volume());
    double joined = 0;
    for (std::vector<Int3> open{seed}; !open.empty();) {
        const Int3 at = open.back();
        open.pop_back();
        if (grid.at(at) == air || std::exchange(seen[(at.x * size.y + at.y) * size.z + at.z], 1) != 0) continue;
        ++joined;
        for (const Int3 side : {Int3{1, 0, 0}, Int3{0, 1, 0}, up}) open.insert(open.end(), {at + side, at - side});
    }
    return joined;
}

TEST(Ramps, RiseToTheSideThatNamesThem) {
    const Fixed quarter = Fixed::ratio(1, 4);
    const Fixed eighth = Fixed::ratio(1, 8);
    const Fixed one = Fixed::whole(1);
    const auto height = [&](const char* name) {
        return ramp_height(static_cast<Ramp>(std::ranges::find(ramp_names(), name) - ramp_names().begin()), quarter,
                           eighth);
    };
    EXPECT_EQ(height("cube"), one);
    EXPECT_EQ(height("east"), quarter);
    EXPECT_EQ(height("west"), one - quarter);
    EXPECT_EQ(height("north"), eighth);
    EXPECT_EQ(height("south"), one - eighth);
    EXPECT_EQ(height("outer_north_east"), eighth);
    EXPECT_EQ(height("inner_north_east"), quarter);
    EXPECT_EQ(height("outer_south_east"), quarter);
    EXPECT_EQ(height("inner_north_west"), one - quarter);
    EXPECT_EQ(height("ridge_north_east"), one - eighth);
    for (Ramp shape = 0; shape < ramp_count; ++shape) {
        Box{{}, {1, 1, 0}}.for_each([&](Int3 corner) {
            EXPECT_EQ(ramp_height(shape, one * corner.x, one * corner.y),
                      one * corner_height(shape, corner.x, corner.y));
        });
    }
}

TEST(Ramps, GoWithTheirVoxels) {
    Sandbox box = built("world.size = [4, 1, 1]",
                        {"{do = 'ramp', box = [[0, 0, 0], [2, 0, 0]], uphill = 'East', material = 'wood'}"});
    const auto notices =
        box.input({"{do = 'dig', at = [0, 0, 0], radius = 0}", "{do = 'ramp', at = [3, 0, 0], uphill = 'west'}",
                   "{do = 'fill', box = [[1, 0, 0], [1, 0, 0]], material = 'wood'}"});
    EXPECT_EQ(notices.size(), 1);
    const auto ramps = box.view().read(ramp);
    EXPECT_THAT((std::array{ramps.at({0, 0, 0}), ramps.at({1, 0, 0}), ramps.at({2, 0, 0}), ramps.at({3, 0, 0})}),
                ElementsAre(cube, cube, ramp_east, cube));
}

TEST(Ramps, LeaveNoStepInGentleLand) {
    const Sandbox box =
        built("world.size = [48, 48, 24]", {"{do = 'terrain', relief = 4, wavelength = 64, ramps = true}"});
    const auto ramps = box.view().read(ramp);
    const auto corner = [&](int x, int y, int east, int north) {
        const int z = surface_height(box.view(), x, y) - 1;
        return z + corner_height(ramps.at({x, y, z}), east, north);
    };
    std::set<int> heights;
    int steps = 0;
    Box{{}, {46, 46, 0}}.for_each([&](Int3 at) {
        const int height = corner(at.x, at.y, 1, 1);
        heights.insert(height);
        steps += height != corner(at.x + 1, at.y, 0, 1) || height != corner(at.x, at.y + 1, 1, 0) ? 1 : 0;
    });
    EXPECT_GT(heights.size(), 2);
    EXPECT_EQ(steps, 0);
}

TEST(Brushes, ARoughOneIsSeededBoundedAndInOnePiece) {
    const auto lump = [](int seed) {
        return built(
            "world.size = [33, 33, 33]",
            {fmt::format(
                "{{do = 'add', at = [16, 16, 16], radius = 10, roughness = 0.3, seed = {}, material = 'sand'}}",
                seed)});
    };
    Sandbox box = lump(1);
    EXPECT_EQ(box.state_hash(), lump(1).state_hash());
    EXPECT_NE(box.state_hash(), lump(2).state_hash());
    EXPECT_EQ(joined_to(box, {16, 16, 16}), count(box, "sand"));
    EXPECT_EQ(box.input({"{do = 'add', at = [16, 16, 16], radius = 7, material = 'wood'}"}).size(), 1);
    box.input({"{do = 'dig', at = [16, 16, 16], radius = 10}"});
    EXPECT_GT(count(box, "sand"), 100);
    box.input({"{do = 'dig', at = [16, 16, 16], radius = 13}"});
    EXPECT_EQ(count(box, "sand"), 0);
}

TEST(Brushes, SmoothTakes14Of27AndTheCommonestMaterial) {
    for (const int solids : {13, 14, 15}) {
        std::vector<std::string> commands;
        Box{{1, 1, 1}, {3, 3, 3}}.for_each([&](Int3 at) {
            if (at == Int3{2, 2, 2} || std::ssize(commands) == solids) return;
            commands.push_back(fmt::format("{{do = 'fill', box = {}, material = '{}'}}", Value(Box{at, at}).to_string(),
                                           commands.size() % 2 == 0 ? "wood" : "soil"));
        });
        commands.emplace_back("{do = 'smooth', box = [[0, 0, 0], [4, 4, 4]]}");
        const std::string expected = solids == 13 ? "air" : solids == 14 ? "soil" : "wood";
        EXPECT_EQ(material_at(built("world.size = [5, 5, 5]", commands), {2, 2, 2}), expected);
    }
}

TEST(Brushes, SmoothReadsASnapshotAndKeepsLevelGround) {
    Sandbox box =
        built("world.size = [20, 20, 20]", {"{do = 'fill', box = [[0, 0, 0], [19, 19, 0]], material = 'soil'}",
                                            "{do = 'fill', box = [[5, 5, 5], [10, 10, 10]], material = 'stone'}",
                                            "{do = 'smooth', box = [[0, 0, 0], [19, 19, 19]]}"});
    EXPECT_EQ(count(box, "soil"), 400);
    // Only the cube's 12 edges and 8 corners go.
    EXPECT_EQ(count(box, "stone"), 216 - 12 * 4 - 8);
}

TEST(Landscape, ACragOverhangsHasBandsAndChangesNothingElse) {
    for (const int seed : {1, 2}) {
        const std::string config = fmt::format("seed = {}\n world.size = [80, 72, 64]", seed);
        const Box region{{4, 6, 4}, {75, 67, 59}};
        Sandbox box = built(
            config, {"{do = 'terrain', height = 5, relief = 2, crag = [[4, 6, 4], [75, 67, 59]], undercut = 12}"});
        const Sandbox plain = built(config, {"{do = 'terrain', height = 5, relief = 2}"});
        EXPECT_THAT(layers_at(box, 40, 42),
                    ElementsAre("slate", "limestone", "shale", "sandstone", "granite", "turf", "air"));
        EXPECT_EQ(joined_to(box, {}), box.measure("{of = 'voxels'}"));
        int sheltered = 0;
        for (int y = 0; y < 36; ++y) {
            sheltered += material_at(box, {40, y, 36}) == "air" && surface_height(box.view(), 40, y) > 45 ? 1 : 0;
        }
        EXPECT_GE(sheltered, 8);
        Box{{}, {79, 71, 0}}.for_each([&](Int3 at) {
            if (region.contains(at + up * 4)) return;
            EXPECT_EQ(layers_at(box, at.x, at.y), layers_at(plain, at.x, at.y));
        });
    }
}

TEST(Landscape, PlantsStandOnTurfAndSteepFacesAreBare) {
    Sandbox box = built(
        "world.size = [80, 80, 40]",
        {"{do = 'terrain', grass = 0.5, flowers = 1, relief = 3, sand_level = 0, crag = [[0, 0, 12], [39, 39, 39]]}"});
    const Voxels voxels(box.view());
    const auto& materials = box.view().shared<Materials>();
    int rooted = 0;
    box.view().world().bounds().for_each([&](Int3 at) {
        const MaterialInfo& here = materials[voxels.materials.at(at)];
        if (here.id == air || here.solid || materials[voxels.materials.at(at - up)].name == "grass") return;
        ++rooted;
        EXPECT_EQ(material_at(box, at - up), "turf");
    });
    EXPECT_NEAR(rooted / count(box, "turf"), 0.5, 0.07);
    EXPECT_GT(count(box, "flowers"), 20);
    EXPECT_LT(box.measure("{of = 'voxels', material = 'turf', box = [[0, 0, 20], [39, 39, 39]]}"), 39 * 39 / 2);
}

TEST(Landscape, APondHoldsItsWaterAndAClearingIsLevel) {
    Sandbox box =
        built("systems = ['water']\n world.size = [96, 48, 32]",
              {"{do = 'terrain', height = 8, pond = [[8, 12, 6], [31, 35, 13]], clearing = [[66, 10, 9], [90, 34, 9]]}",
               "{do = 'pour', box = [[8, 12, 6], [31, 35, 13]]}"});
    box.run(30);
    EXPECT_EQ(box.measure("{of = 'terrain.height', at = [20, 24]}"), 6);
    EXPECT_EQ(box.measure("{of = 'water.level', at = [20, 24]}"), 14);
    Box{{70, 14, 0}, {86, 30, 0}}.for_each([&](Int3 at) { EXPECT_EQ(surface_height(box.view(), at.x, at.y), 10); });
}

constexpr std::string_view own_data = R"(
    world = {size = [40, 40, 24], voxel = 0.1}
    [data]
    materials.marble = {id = 200, colour = "#f0f0f0"}
    materials.stone.colour = "#112233"
    palettes.meadow.colours = ["#0000ff"]
    palettes.poppies.colours = ["#ff0000"]
    strata.cake.bands = [{material = "marble"}, {material = "wood", thickness = 3}]
    strata.crag.bands = [{material = "glass"}]
    props.boulder = {variety = 0, parts = [{shape = "ellipsoid", size = [2, 2, 2], material = "metal"}]}
    props.plinth.parts = [{shape = "box", size = [0.5, 0.3, 0.2], at = [0, 0, 0.1], material = "rubber"}]
)";

TEST(Scenery, AScenarioAddsAndOverridesMaterialsPalettesAndStrata) {
    Sandbox box = built(own_data, {"{do = 'terrain', height = 16, relief = 0, sand_level = 0, strata = 'cake', grass = "
                                   "1, flowers = 1, flower_palette = 'poppies'}"});
    EXPECT_EQ(box.view().shared<Materials>().named("stone").colour, 0x112233);
    EXPECT_THAT(layers_at(box, 0, 0), ElementsAre("marble", "wood", "soil", "turf", "grass", "air"));
    EXPECT_NEAR(count(box, "marble") / (40 * 40), 4, 1);
    std::set<std::uint32_t> colours;
    box.view().world().bounds().for_each([&](Int3 at) { colours.insert(box.view().read(colour).at(at)); });
    EXPECT_THAT(colours, ElementsAre(0, painted | 0x0000ff, painted | 0xff0000));
    box.input({"{do = 'terrain', crag = [[4, 4, 4], [35, 35, 22]]}"});
    EXPECT_EQ(layers_at(box, 20, 22).front(), "glass");
}

TEST(Scenery, AScenarioAddsAndOverridesProps) {
    Sandbox box = built(own_data, {"{do = 'prop', kind = 'boulder', at = [20, 20, 12]}",
                                   "{do = 'prop', kind = 'plinth', on = [3, 3], turn = 90}"});
    EXPECT_NEAR(count(box, "metal") / (4 * std::numbers::pi * 1000 / 3), 1, 0.02);
    EXPECT_EQ(box.measure("{of = 'voxels', box = [[2, 1, 0], [4, 5, 1]]}"), 30);
    EXPECT_EQ(count(box, "rubber"), 30);
    EXPECT_TRUE(box.input({"{do = 'terrain', relief = 0, props = {plinth = 4}}"}).empty());
    EXPECT_NEAR(count(box, "rubber"), 4 * 30, 16);
    EXPECT_THAT(box.input({"{do = 'terrain', props = {boulder = 50}}"}).at(0).message, HasSubstr("ask for fewer"));
}

TEST(Scenery, RefusesBadData) {
    const auto error = [](std::string_view data, const std::string& command = "{do = 'terrain'}") {
        return error_of([&] { built(fmt::format("world.size = [4, 4, 4]\n {}", data), {command}); });
    };
    EXPECT_THAT(error("data.palettes.none.colours = []"), HasSubstr("[palettes.none]: colours: give a list"));
    EXPECT_THAT(error("data.strata.a.bands = [{material = 'slat'}]"), HasSubstr("slate"));
    EXPECT_THAT(error("", "{do = 'terrain', props = {bolder = 1}}"), HasSubstr("boulder"));
    EXPECT_THAT(error("", "{do = 'terrain', props = 3}"), HasSubstr("give a table"));
}

}  // namespace
}  // namespace retick::terrain
