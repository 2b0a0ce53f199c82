#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <set>

#include "sim/systems/plants/figure.hpp"
#include "sim/systems/plants/skeleton.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::plants {
namespace {

using testing::ElementsAre;

double real(Fixed number) {
    return static_cast<double>(number.raw) / Fixed::unit;
}

const Species& species_named(const char* name) {
    static const Sandbox box("systems = ['plants']\n world.size = [8, 8, 8]");
    return box.view().shared<Flora>().named(name);
}

Figure grown(const Species& species, int height, const Box& bounds = Box{}.grown(500)) {
    return grow_figure({&species, {}, height, species.palettes.front(), Random(1, "test")}, bounds);
}

/// How many of a figure's voxels cannot be reached from its foot through faces.
std::size_t count_loose(const Figure& figure) {
    std::set<Int3> left;
    for (const TreeVoxel& part : figure.voxels) left.insert(part.at);
    for (std::vector<Int3> open{figure.foot}; !open.empty();) {
        const Int3 at = open.back();
        open.pop_back();
        if (left.erase(at) == 0) continue;
        for (const Int3 axis : {Int3{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}) open.insert(open.end(), {at + axis, at - axis});
    }
    return left.size();
}

const Colonising plain_rule{.segment = Fixed::whole(2), .kill_radius = Fixed::whole(1)};

TEST(Colonising, GrowsStraightToAnAttractorAndUsesItUp) {
    Skeleton skeleton(1);
    colonise(skeleton, std::array{Vec3::corner_of({0, 0, 10})}, plain_rule, Random(0, ""));
    ASSERT_EQ(skeleton.size(), 6);
    EXPECT_EQ(skeleton[5].at, Vec3::corner_of({0, 0, 10}));
    EXPECT_EQ(skeleton[5].parent, 4);
}

TEST(Colonising, PullsTheNearestNodeAndTheLowestOnATie) {
    const auto first_parent = [](Int3 attractor) {
        Skeleton skeleton{{.at = Vec3::corner_of({-4, 0, 0})}, {.at = Vec3::corner_of({4, 0, 0})}};
        colonise(skeleton, std::array{Vec3::corner_of(attractor)}, plain_rule, Random(0, ""));
        return skeleton[2].parent;
    };
    EXPECT_EQ(first_parent({0, 0, 9}), 0);
    EXPECT_EQ(first_parent({1, 0, 9}), 1);
}

TEST(PipeModel, TipsOfThreeAndFourMakeFive) {
    Skeleton skeleton(3);
    for (int tip = 0; tip < 25; ++tip) skeleton.push_back({.parent = tip < 9 ? 1 : 2});
    thicken(skeleton, Fixed::whole(5));
    EXPECT_NEAR(real(skeleton[1].radius), 3, 0.001);
    EXPECT_NEAR(real(skeleton[2].radius), 4, 0.001);
    EXPECT_NEAR(real(skeleton.back().radius), 1, 0.001);
}

class EachSpecies : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Trees, EachSpecies, testing::Values("broadleaf", "birch", "conifer"));

TEST_P(EachSpecies, KeepsItsCrossSectionAtEveryFork) {
    const Species& species = species_named(GetParam());
    const Skeleton skeleton = grow_skeleton(species, Random(1, "test"));
    EXPECT_GT(skeleton.size(), 200);
    EXPECT_EQ(skeleton[0].radius, species.trunk_radius * skeleton_height);
    std::map<int, double> carried;
    for (const Node& node : std::span(skeleton).subspan(1)) carried[node.parent] += std::pow(real(node.radius), 2);
    for (const auto& [node, area] : carried) ASSERT_NEAR(area / std::pow(real(skeleton[node].radius), 2), 1, 0.002);
}

TEST_P(EachSpecies, IsJoinedByFacesAtAnySizeAndWhereAWallCutsIt) {
    const Species& species = species_named(GetParam());
    for (const int height : {1, 7, 48}) {
        const Figure figure = grown(species, height);
        EXPECT_EQ(count_loose(figure), 0) << height;
        EXPECT_NEAR(std::ranges::max(figure.voxels, {}, [](const TreeVoxel& part) { return part.at.z; }).at.z, height,
                    1 + height / 10.0);
    }
    const Box corner{{}, {99, 99, 35}};
    const Figure cut = grown(species, 48, corner);
    EXPECT_EQ(count_loose(cut), 0);
    EXPECT_TRUE(std::ranges::all_of(cut.voxels, [&](const TreeVoxel& part) { return corner.contains(part.at); }));
}

TEST_P(EachSpecies, HasAPorousCrownOfThreeShadesOverABareTrunk) {
    const Species& species = species_named(GetParam());
    const Figure figure = grown(species, 100);
    std::map<std::uint32_t, int> shades;
    std::map<MaterialId, int> materials;
    Box crown;
    for (const TreeVoxel& part : figure.voxels) {
        ++materials[part.voxel.material];
        if (!part.is_leaf) continue;
        ++shades[part.voxel.colour & ~terrain::painted];
        crown = crown.joined({part.at, part.at});
    }
    const int leaves = materials[species.foliage];
    EXPECT_EQ(shades.size(), 3);
    for (const std::uint32_t shade : species.palettes.front()) EXPECT_GT(shades[shade], leaves / 6);
    EXPECT_GT(materials[species.twig], 200);
    EXPECT_GT(crown.low.z, 4);
    // A solid egg would fill 52 % of its box, and a solid cone 26 %.
    EXPECT_LT(leaves, crown.volume() * 12 / 100);
    EXPECT_GT(leaves, crown.volume() * 2 / 100);
}

TEST(Conifer, HasBoughsThatDroopAndShortenTowardsTheTop) {
    const Species& species = species_named("conifer");
    const Skeleton skeleton = grow_skeleton(species, Random(1, "test"));
    // The trunk is the first chain of nodes, and each bough's nodes follow the one that leaves it.
    int trunk = 1;
    while (skeleton[trunk].parent == trunk - 1) ++trunk;
    std::map<int, double> reach;
    int tier = 0;
    for (const Node& node : std::span(skeleton).subspan(trunk)) {
        if (node.parent < trunk) tier = node.parent;
        const Vec3 way = node.at - skeleton[tier].at;
        ASSERT_LT(way.z.raw, 0);
        reach[tier] = std::max(reach[tier], std::hypot(real(way.x), real(way.y)));
    }
    ASSERT_EQ(reach.size(), species.tiers);
    for (auto lower = reach.begin(), upper = std::next(lower, 2); upper != reach.end(); ++lower, ++upper)
        EXPECT_LT(upper->second, lower->second);
}

TEST(ModelTree, IsSortedIntoWoodTwigsAndLeaves) {
    constexpr std::uint32_t brown = terrain::painted | 0x6b4a2e;
    std::vector<terrain::ModelVoxel> voxels{
        {{2, 0, 3}, brown}, {{3, 0, 3}, terrain::painted | 0x40a030}, {{4, 0, 3}, terrain::painted | 0xe08020}};
    Box{{0, 0, 0}, {1, 1, 3}}.for_each([&](Int3 at) { voxels.push_back({at, brown}); });
    const Species& species = species_named("broadleaf");
    const auto branch = [&](const std::optional<Swatches>& swatches) {
        std::vector<MaterialId> row;
        for (const TreeVoxel& part :
             figure_of_model(terrain::make_model(voxels), species, {5, 5, 5}, swatches).voxels) {
            if (part.at.y == 5 && part.at.z == 8 && part.at.x > 5) row.push_back(part.voxel.material);
        }
        return row;
    };
    EXPECT_THAT(branch({}), ElementsAre(species.wood, species.twig, species.foliage, species.twig));
    EXPECT_THAT(branch(Swatches{0x6b4a2e, 0xe08020}),
                ElementsAre(species.wood, species.twig, species.twig, species.foliage));
}

}  // namespace
}  // namespace retick::plants
