#include "harness/report/changed_areas.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <tuple>
#include <utility>

namespace retick {
namespace {

using Places = std::set<std::pair<int, int>>;

/// The areas of a frame in which these pixels changed, each by more than the one before.
std::vector<ChangedArea> areas_after_changing(const Places& places, int width = 320, int height = 180) {
    const Image expected{width, height, std::vector<std::uint8_t>(std::size_t{3} * width * height, 100)};
    Image actual = expected;
    int by = 0;
    for (const auto& [x, y] : places) actual.rgb[3 * (y * width + x) + 2] = static_cast<std::uint8_t>(101 + by++ % 50);
    return changed_areas(compare_images(expected, actual).map);
}

TEST(ChangedAreas, JoinWhatIsNearAndPutTheLargestFirst) {
    EXPECT_TRUE(areas_after_changing({}).empty());
    const std::vector<ChangedArea> areas = areas_after_changing({{0, 0}, {199, 99}, {200, 100}, {203, 98}});
    ASSERT_EQ(areas.size(), 2);
    EXPECT_EQ(std::tuple(areas[0].left, areas[0].top, areas[0].width(), areas[0].height()), std::tuple(199, 98, 5, 3));
    EXPECT_EQ(areas[0].pixels, 3);
    EXPECT_EQ(std::pair(areas[0].peak_x, areas[0].peak_y), std::pair(203, 98));
    EXPECT_EQ(std::tuple(areas[1].left, areas[1].top, areas[1].width(), areas[1].height()), std::tuple(0, 0, 1, 1));
    EXPECT_EQ(areas_after_changing({{0, 0}}, 1, 1).size(), 1);
}

TEST(ChangedAreas, HoldEveryChangedPixelOnceHoweverManyThereAre) {
    std::mt19937 random(16);  // NOLINT(bugprone-random-generator-seed): every run tries the same
    for (const std::size_t count : {1, 10, 70, 120, 5000}) {
        Places places;
        while (places.size() < count) {
            const auto index = static_cast<int>(random() % std::mt19937::result_type{320 * 180});
            places.emplace(index % 320, index / 320);
        }
        const std::vector<ChangedArea> areas = areas_after_changing(places);
        EXPECT_LE(areas.size(), changed_areas_max);
        std::int64_t pixels = 0;
        for (const ChangedArea& area : areas) pixels += area.pixels;
        EXPECT_EQ(pixels, std::ssize(places));
        for (const std::pair<int, int>& place : places) {
            const auto holds = [&](const ChangedArea& area) {
                return place.first >= area.left && place.first <= area.right && place.second >= area.top &&
                       place.second <= area.bottom;
            };
            EXPECT_EQ(std::ranges::count_if(areas, holds), 1);
        }
    }
}

}  // namespace
}  // namespace retick
