// The built-in systems as another system meets them through the contract.

#include <gmock/gmock.h>

#include "sim/space/materials.hpp"
#include "sim/space/media.hpp"
#include "sim/space/occupants.hpp"
#include "sim/systems/plants/plants.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick {
namespace {

using testing::HasSubstr;

constexpr Grid2<std::uint8_t> gauges{"visitor.gauges"};

/// Sends requests, and has a gauge on each tile that sleeps while the tile is dry.
class Visitor final : public System {
public:
    static constexpr SystemInfo info{.name = "visitor", .phase = Phase::terrain, .always_on = true};

    explicit Visitor(Setup& setup)
        : wet_(setup.sleeps({.chunks_of = gauges, .watches = {space::WaterMedium::fields}})) {
        setup.owns(gauges, "");
        const std::vector<Parameter> keys{Parameter::box("box", ""), Parameter::number("amount", 0, 1, "", "")};
        setup.command({"heat", "", keys, [](Tick& tick, const Value& arguments) {
                           tick.send(space::Heat{arguments["box"].box(), arguments["amount"].fixed()});
                       }});
        setup.command({"wet", "", keys, [](Tick& tick, const Value& arguments) {
                           tick.send(space::Wet{arguments["box"].box(), arguments["amount"].fixed()});
                       }});
    }
    void step(Tick& tick) const override {
        const space::Media media(tick);
        const auto grid = tick.write(gauges);
        const auto is_wet = [&](ChunkId tile) { return media.water().share_of(grid.layout().origin(tile)).raw > 0; };
        for (const ChunkId tile : tick.awake(wet_, is_wet)) grid.edit(tile)[0] = 1;
    }

private:
    Sleep wet_;
};

Sandbox visited(const std::string& config, const std::vector<std::string>& build = {}) {
    SystemList systems = built_in_systems();
    systems.push_back(system_type<Visitor>());
    Sandbox box("world.size = [32, 32, 32]\n" + config, {.threads = 1}, systems);
    box.build(build);
    return box;
}

space::Medium medium_in(const Sandbox& box, Int3 voxel) {
    return space::Media(box.view()).at(Vec3::centre_of(voxel));
}

TEST(Media, APartThatIsOffIsStillDryAirInFullSun) {
    const space::Medium here = medium_in(visited("systems = []"), {3, 3, 3});
    EXPECT_EQ(here.water_share, Fixed{});
    EXPECT_EQ(here.wind, Vec3{});
    EXPECT_EQ(here.heat, Fixed{});
    EXPECT_EQ(here.light, Fixed::whole(1));
    EXPECT_FALSE(here.is_sheltered);
}

TEST(Media, WaterGivesItsDepthAndItsFlow) {
    Sandbox box = visited("systems = ['water']", {"{do = 'pour', box = [[0, 0, 0], [15, 31, 3]], level = 2.75}"});
    EXPECT_EQ(medium_in(box, {3, 3, 0}).water_depth, Fixed::ratio(9, 4));
    EXPECT_EQ(medium_in(box, {3, 3, 2}).water_share, Fixed::ratio(3, 4));
    EXPECT_EQ(medium_in(box, {3, 3, 3}).water_share, Fixed{});
    box.run(5);
    EXPECT_GT(medium_in(box, {15, 16, 0}).water_velocity.x, Fixed{});
    EXPECT_EQ(medium_in(box, {15, 16, 0}).water_velocity.y, Fixed{});
}

TEST(Media, APointOutsideTheWorldIsInOpenAir) {
    const Sandbox box =
        visited("systems = ['water', 'sky', 'fire']", {"{do = 'pour', box = [[0, 0, 0], [31, 31, 3]]}"});
    for (const Int3 voxel : {Int3{-1, 3, 1}, Int3{3, 32, 1}, Int3{3, 3, 9000}, Int3{-9000, -9000, 1}})
        EXPECT_EQ(medium_in(box, voxel).water_share, Fixed{});
}

TEST(Media, ARoofKeepsOffRainAndSun) {
    Sandbox box = visited("systems = ['sky']\nsky.mood = 'storm'",
                          {"{do = 'fill', box = [[0, 0, 9], [7, 7, 9]], material = 'stone'}"});
    box.run(1);
    EXPECT_EQ(medium_in(box, {3, 3, 3}).rain, Fixed{});
    EXPECT_EQ(medium_in(box, {3, 3, 3}).light, Fixed{});
    EXPECT_EQ(medium_in(box, {20, 3, 3}).rain, Fixed::whole(5));
    EXPECT_GT(length(medium_in(box, {20, 3, 3}).wind), Fixed::whole(1));
}

TEST(Media, WakeASystemThatWasSetUpBeforeTheirProvider) {
    Sandbox box = visited("systems = ['water']");
    box.run(2);
    EXPECT_EQ(box.view().read(gauges).at(0, 0), 0);
    box.input({"{do = 'pour', box = [[0, 0, 0], [31, 31, 0]]}"});
    EXPECT_EQ(box.view().read(gauges).at(0, 0), 1);
}

TEST(Requests, HeatAddsUpToAFireThatASoakingPutsOut) {
    Sandbox box = visited("systems = ['fire']", {"{do = 'fill', box = [[4, 4, 0], [5, 5, 0]], material = 'wood'}"});
    const std::string warm = "{do = 'heat', box = [[0, 0, 0], [9, 9, 9]], amount = 0.6}";
    box.input({warm});
    EXPECT_EQ(box.measure("{of = 'fire.burning'}"), 0);
    box.input({warm});
    EXPECT_EQ(box.measure("{of = 'fire.burning'}"), 4);
    EXPECT_GT(medium_in(box, {4, 4, 1}).heat, Fixed::ratio(1, 2));
    EXPECT_EQ(medium_in(box, {4, 4, 3}).heat, Fixed{});
    box.input({"{do = 'wet', box = [[0, 0, 0], [9, 9, 9]], amount = 1}"});
    box.run(60);
    EXPECT_EQ(box.measure("{of = 'fire.burning'}"), 0);
}

TEST(Requests, ASoakingWetsTheSurfacesInItsPlaceAndIsBooked) {
    Sandbox box = visited("systems = ['sky']", {"{do = 'fill', box = [[0, 0, 0], [31, 31, 1]], material = 'stone'}"});
    box.input({"{do = 'wet', box = [[0, 0, 0], [9, 9, 3]], amount = 1}",
               "{do = 'wet', box = [[20, 0, 9], [29, 9, 12]], amount = 1}"});
    const space::Media media(box.view());
    EXPECT_EQ(media.air().wetness_of({5, 5, 1}), Fixed::whole(1));
    EXPECT_EQ(media.air().wetness_of({25, 5, 1}), Fixed{});
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
}

TEST(Occupants, AnAnimalIsFoundWhereItStands) {
    const Sandbox box =
        visited("systems = ['animals']", {"{do = 'animals.release', species = 'fox', at = [16, 16, 0]}"});
    const space::Occupants occupants(box.view());
    const auto hit = occupants.raycast({Vec3::centre_of({16, 16, 30}), Vec3::centre_of({16, 16, 0})});
    ASSERT_TRUE(hit);
    EXPECT_EQ(occupants.noun_of(hit->occupant->id), "animal");
}

constexpr std::string_view own_materials = R"(
    systems = ['fire', 'plants']
    data.materials.petrified_wood = {id = 130, colour = '#808080'}
    data.materials.oak = {id = 131, like = 'wood'}
    data.materials.bog_oak = {id = 132, like = 'Oak', colour = '#101010'}
    data.materials.loam = {id = 133, like = 'soil'}
    data.fuels.bog_oak.burns = 0
    data.plants.species.oak = {id = 130, like = 'broadleaf', wood = 'oak'}
)";

TEST(Likeness, AMaterialBurnsAsTheOneThatItIsLikeWhateverItsName) {
    const auto burning = [](const std::string& material) {
        return visited(std::string(own_materials),
                       {"{do = 'fill', box = [[4, 4, 0], [4, 4, 0]], material = '" + material + "'}",
                        "{do = 'ignite', at = [4, 4, 0]}"})
            .measure("{of = 'fire.burning'}");
    };
    EXPECT_EQ(burning("petrified_wood"), 0);
    EXPECT_EQ(burning("oak"), 1);
    EXPECT_EQ(burning("bog_oak"), 0);
    EXPECT_EQ(burning("birch_bark"), 1);
    EXPECT_EQ(burning("charred_twig"), 0);
}

TEST(Likeness, MaterialsAndTreesStartFromAnothersKeys) {
    const Sandbox box = visited(std::string(own_materials));
    const auto& materials = box.view().shared<Materials>();
    EXPECT_EQ(materials.named("oak").colour, materials.named("wood").colour);
    EXPECT_EQ(materials.named("bog_oak").colour, 0x101010);
    EXPECT_EQ(materials.named("bog_oak").grain, materials.named("wood").grain);
    const auto& flora = box.view().shared<plants::Flora>();
    EXPECT_EQ(flora.porosity(133), Fixed::whole(1));
    EXPECT_EQ(flora.named("oak").wood, 131);
    EXPECT_EQ(flora.named("oak").crown_radius, flora.named("broadleaf").crown_radius);
}

TEST(Likeness, AnUnknownNameALoopAndAMissingIdAreRefused) {
    const auto error_with = [](const std::string& data) {
        return error_of([&] { visited("[data.materials]\n" + data); });
    };
    EXPECT_THAT(error_with("oak = {id = 130, like = 'wod'}"),
                HasSubstr("there is no material \"wod\"; did you mean \"wood\""));
    EXPECT_THAT(error_with("a = {id = 130, like = 'b'}\nb = {id = 131, like = 'a'}"), HasSubstr("in a loop"));
    EXPECT_THAT(error_with("oak = {like = 'wood'}"), HasSubstr("id"));
}

}  // namespace
}  // namespace retick
