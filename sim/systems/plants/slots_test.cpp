#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/systems/plants/plants.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::plants {
namespace {

std::string sapling_at(int x, int y) {
    return fmt::format("{{do = 'plant', at = [{}, {}], height = 1, species = 'conifer', seed = 1}}", x, y);
}

/// A world in which every slot has had a tree: the first stands at (1, 1), and the others are felled or not.
Sandbox worn_out_world(bool do_all_stand) {
    Sandbox box("systems = ['plants']\nworld.size = [32, 32, 8]");
    box.build({sapling_at(1, 1)});
    const Table<Tree>::Writer rows(*box.state().find(trees));
    const Grid3<std::uint16_t>::Writer members(*box.state().find(member));
    while (rows.try_insert({.foot = {9, 9, 0}, .species = 1, .wood = do_all_stand ? 1 : 0}) != 0) {
    }
    members.set({9, 9, 0}, 2 | lost_bit);
    return box;
}

TEST(TreeSlots, ANewTreeTakesThatOfAFelledOneAndItsOldIdFindsNothing) {
    Sandbox box = worn_out_world(false);
    EXPECT_THAT(box.input({sapling_at(20, 20)}), testing::IsEmpty());
    EXPECT_EQ(box.measure("{of = 'plants.trees'}"), 2);
    EXPECT_EQ(tree_at(box.view(), {1, 1, 0}), 1);
    EXPECT_EQ(tree_at(box.view(), {20, 20, 0}), trees_max + 1 + 2);
    EXPECT_EQ(box.view().read(trees).find(2), nullptr);

    // Wood where the felled tree stood does not join the one that has its slot.
    const Tree before = *box.view().read(trees).find(trees_max + 3);
    box.input({"{do = 'fill', box = [[9, 9, 0], [9, 9, 0]], material = 'wood'}"});
    EXPECT_EQ(box.view().read(trees).find(trees_max + 3)->wood, before.wood);
    box.input({"{do = 'dig', box = [[16, 16, 0], [24, 24, 7]]}"});
    EXPECT_EQ(box.measure("{of = 'plants.trees'}"), 1);
}

TEST(TreeSlots, OneMoreThanCanStandIsDeclined) {
    Sandbox box = worn_out_world(true);
    const std::vector<Notice> notices = box.input({sapling_at(20, 20)});
    ASSERT_EQ(notices.size(), 1);
    EXPECT_THAT(notices[0].message, testing::HasSubstr("at most 16383 trees can stand at once"));
}

}  // namespace
}  // namespace retick::plants
