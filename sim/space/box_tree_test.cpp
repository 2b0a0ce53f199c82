#include "sim/space/box_tree.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "sim/engine/math/random.hpp"

namespace retick::space {
namespace {

TEST(BoxTree, FindsWhatComparingWithEveryBoxFinds) {
    for (const int count : {0, 1, 8, 9, 64, 65, 700}) {
        const auto draw = [&](int index) {
            const auto part = [&](int key, int most) {
                return static_cast<int>(Random(count, "boxes").with(index).with(key).below(most));
            };
            const Int3 low{part(0, 60) - 10, part(1, 60) - 10, part(2, 20)};
            return Box{low, low + Int3{part(3, index % 16 == 0 ? 60 : 8), part(4, 8), part(5, 8)}};
        };
        std::vector<Box> boxes(count);
        for (int index = 0; index < count; ++index) boxes[index] = draw(index);
        const BoxTree tree(boxes);
        std::vector<std::uint32_t> found;
        for (int query = 0; query < 100; ++query) {
            const Box box = draw(query * 11);
            std::vector<std::uint32_t> expected;
            for (int index = 0; index < count; ++index) {
                if (overlap(box, boxes[index])) expected.push_back(index);
            }
            tree.find(box, found);
            std::ranges::sort(found);
            ASSERT_EQ(found, expected) << count << " " << query;
        }
        std::vector<BoxTree::Pair> overlapping;
        for (std::uint32_t first = 0; first < boxes.size(); ++first) {
            for (std::uint32_t second = first + 1; second < boxes.size(); ++second) {
                if (overlap(boxes[first], boxes[second])) overlapping.push_back({first, second});
            }
        }
        std::vector<BoxTree::Pair> pairs = tree.pairs();
        for (BoxTree::Pair& pair : pairs) std::ranges::sort(pair);
        std::ranges::sort(pairs);
        ASSERT_EQ(pairs, overlapping) << count;
    }
}

TEST(BoxTree, TenTimesTheBoxesCostAtMostTwentyTimesHoweverTheyLie) {
    const auto cost = [](Int3 counts) {
        std::vector<Box> boxes;
        Box::of_size(counts).for_each([&](Int3 at) { boxes.push_back({at * 4, at * 4 + Int3{4, 4, 4}}); });
        const BoxTree tree(boxes);
        std::vector<std::uint32_t> found;
        std::int64_t compared = 0;
        for (const Box& box : boxes) compared += tree.find(box, found);
        return compared;
    };
    EXPECT_LE(cost({1, 2000, 1}), 20 * cost({1, 200, 1}));
    EXPECT_LE(cost({1, 80, 50}), 20 * cost({1, 20, 20}));
    EXPECT_LE(cost({20, 20, 10}), 20 * cost({8, 5, 10}));
}

}  // namespace
}  // namespace retick::space
