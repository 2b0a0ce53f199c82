// What the wind, roofs and things do to rain and vapour.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>

#include "sim/systems/sky/fields.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::sky {
namespace {

std::string weather_of(std::string_view mood, int east) {
    return fmt::format("{{do = 'weather', mood = '{}', wind = [{}, 0]}}", mood, east);
}

double wetness_at(Sandbox& box, int x) {
    return box.measure(fmt::format("{{of = 'sky.wetness', at = [{}, 8, 1]}}", x));
}

constexpr const char* stone_floor = "{do = 'fill', box = [[0, 0, 0], [63, 15, 1]], material = 'stone'}";
const std::array<std::string, 2> stone_roofs{
    "{do = 'fill', box = [[16, 0, 22], [39, 15, 23]], material = 'stone'}",
    "{do = 'body', name = 'roof', box = [[16, 0, 22], [39, 15, 23]], material = 'stone', fixed = true}"};

TEST(SkyWind, ShiftsTheDryPatchUnderARoofByTheRainsDrift) {
    for (const std::string& roof_command : stone_roofs) {
        Sandbox box("systems = ['sky', 'bodies']\nworld.size = [64, 16, 32]");
        box.build({stone_floor, roof_command, weather_of("storm", 9)});
        box.run(180);
        // Half of 9 m/s across a fall of 9 m/s is 10 voxels in 20.
        EXPECT_EQ(wetness_at(box, 24), 1);
        EXPECT_EQ(wetness_at(box, 28), 0);
        EXPECT_EQ(wetness_at(box, 48), 0);
        EXPECT_EQ(wetness_at(box, 52), 1);
        EXPECT_EQ(box.measure("{of = 'sky.shelter', at = [20, 8]}"), 24);
    }
}

TEST(SkyRoofs, RainRunsOffABodyAndNoneIsLost) {
    const auto collected = [](const std::vector<std::string>& more) {
        Sandbox box("systems = ['sky', 'water', 'bodies']\nworld.size = [64, 16, 32]");
        std::vector<std::string> commands{stone_floor, weather_of("storm", 0)};
        commands.insert(commands.end(), more.begin(), more.end());
        box.build(commands);
        box.run(300);
        EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
        return box.measure("{of = 'water.volume'}");
    };
    const double in_the_open = collected({});
    EXPECT_GT(in_the_open, 0);
    EXPECT_EQ(collected({stone_roofs[1]}), in_the_open);
}

/// A still night with vapour in the cell (3, 0, 1).
Sandbox humid_night(const std::vector<std::string>& commands) {
    Sandbox box("systems = ['sky', 'bodies']\nworld.size = [128, 8, 48]\nsky = {hour = 0, diffusion = 0, venting = 0}");
    box.build(commands);
    Grid3<std::int32_t>::Writer(*box.state().find(vapour)).set({3, 0, 1}, 100'000);
    return box;
}

/// In cells.
std::array<double, 2> middle_of_vapour(const View& view) {
    const auto cells = view.read(vapour);
    std::array<double, 2> middle{};
    Box::of_size(cells.layout().extent()).for_each([&](Int3 at) {
        middle[0] += at.x * (cells.at(at) / 1e5);
        middle[1] += at.z * (cells.at(at) / 1e5);
    });
    return middle;
}

TEST(SkyWind, CarriesVapourAtItsOwnSpeed) {
    Sandbox box = humid_night({weather_of("clear", 1)});
    box.run(120);
    EXPECT_NEAR(middle_of_vapour(box.view())[0], 3 + 2 / 0.4, 0.01);
}

TEST(SkyRoofs, KeepVapourUnderThem) {
    for (const std::string& roof_command : stone_roofs) {
        std::string narrow = roof_command;
        narrow.replace(narrow.find("15"), 2, "7");
        Sandbox box = humid_night({narrow, weather_of("clear", 0)});
        box.run(600);
        EXPECT_NEAR(middle_of_vapour(box.view())[1], 2, 0.01);
    }
}

}  // namespace
}  // namespace retick::sky
